import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import balanced_accuracy_score
from sklearn.svm import SVC

from lvqflow.classifiers import svm
from lvqflow.classifiers import trained as training_data
from lvqflow.classifiers.svm import SVM
from lvqflow.classifiers.trained import fit_classifier
from lvqflow.core.samples import Rows
from lvqflow.evaluation import metrics, tuning
from lvqflow.evaluation.protocols import subject_folds
from lvqflow.lifelong.base import category_accuracies


def blobs(classes, samples=90, features=12):
    rng = np.random.default_rng(0)
    y = np.arange(samples) % classes
    return 50 + 7 * (rng.normal(size=(samples, features)) + 0.6 * rng.normal(size=(classes, features))[y]), y


@given(st.integers(0, 10**6), st.integers(2, 10))
def test_folds_keep_subjects_whole_and_none_is_empty(seed, count):
    rng = np.random.default_rng(seed)
    subjects = np.repeat(np.arange(count + seed % 7), rng.integers(1, 30, count + seed % 7))
    folds = subject_folds(subjects, rng.choice(4, len(subjects), p=[0.7, 0.2, 0.07, 0.03]), count, seed)
    assert len(set(zip(subjects, folds, strict=True))) == len(set(subjects))
    assert set(folds) == set(range(count))


def test_folds_balance_classes_and_follow_the_seed():
    subjects = np.arange(60).repeat(2)
    labels = (subjects >= 50).astype(int)
    folds = subject_folds(subjects, labels, 10, 0)
    assert np.bincount(folds[labels == 1]).tolist() == [2] * 10
    assert np.bincount(folds).tolist() == [12] * 10
    assert (folds != subject_folds(subjects, labels, 10, 1)).any()


def test_balanced_accuracies():
    labels, predicted = np.random.default_rng(0).integers(0, 4, (2, 50))
    assert metrics.balanced_accuracy(labels, predicted) == pytest.approx(balanced_accuracy_score(labels, predicted))
    T = np.array([[1, -1], [1, -1], [-1, -1], [0, 0]])
    np.testing.assert_equal(category_accuracies(T, np.array([[1, 0], [0, 0], [0, 0], [1, 1]]) > 0), [0.75, np.nan])


@pytest.mark.parametrize("groups", [400, 90_000])
def test_interval_has_the_width_of_the_groups_not_of_their_samples(groups):
    totals = 100 * np.random.default_rng(0).integers(0, 2, groups)
    low, high = metrics.interval(metrics.resampled_means(totals, np.full(groups, 100), np.random.default_rng(0)))
    assert high - low == pytest.approx(2 * 1.96 * 0.5 / groups**0.5, rel=0.1)


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("gram_limit", [10, 1000])
def test_svm_equals_scikit_learns_linear_kernel(classes, gram_limit, monkeypatch):
    monkeypatch.setattr(svm, "MOST_SAMPLES_FOR_GRAM", gram_limit)
    monkeypatch.setattr(svm, "_BLOCK_ROWS", 32)
    X, y = blobs(classes, 200)
    scaled = (X - X[:90].mean(axis=0)) / np.sqrt(X[:90].var(axis=0).sum())
    theirs = SVC(kernel="linear", C=3, break_ties=True).fit(scaled[:90], y[:90])
    ours = svm.fit_svm(X[:90], y[:90], 3, np.ones(90), False)
    np.testing.assert_array_equal(ours.scores(X).argmax(axis=1), theirs.predict(scaled))
    np.testing.assert_allclose(
        np.abs(ours.weights * np.sqrt(X[:90].var(axis=0).sum())), np.abs(theirs.coef_), atol=0.01
    )


def test_tuning_picks_the_better_value_on_folds_disjoint_by_subject(monkeypatch):
    X, y = blobs(2)
    y, subjects = (y == 0) & (np.arange(90) % 3 > 0), np.arange(90) // 6
    X[:, 0], seen = subjects, []

    def recording(classifier, X, *rest):
        seen.append(np.bincount(X[:, 0].astype(int)))
        return fit_classifier(classifier, X, *rest)

    monkeypatch.setattr(training_data, "fit_classifier", recording)
    X[:, 1] += 60 * y
    assert tuning.tuned(SVM(tune={"C": [1e-6, 10]}), training_data.Vectors(X), Rows(subjects, subjects, y), 0).C == 10
    assert [counts.sum() for counts in seen] == [60] * 6
    assert all(set(counts) <= {0, 6} for counts in seen)
