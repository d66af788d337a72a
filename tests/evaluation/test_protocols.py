"""The protocols, and that no fit depends on a test row. The jobs' functions run here without Snakemake."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import LeaveOneGroupOut
from sklearn.svm import SVC

from lvqflow.classifiers import CLASSIFIERS
from lvqflow.classifiers import trained as training_data
from lvqflow.classifiers.svm import SVM
from lvqflow.classifiers.trained import Products, Vectors, fit_classifier
from lvqflow.core.errors import InputError
from lvqflow.core.samples import FeatureTable, Rows
from lvqflow.evaluation import tuning
from lvqflow.evaluation.comparison import compare
from lvqflow.evaluation.predictions import SplitResult, TransferResult
from lvqflow.evaluation.protocols import PROTOCOLS, subject_folds
from lvqflow.evaluation.tuning import Aim, Sweeps
from lvqflow.storage import work_files
from lvqflow.storage.feature_table import FEATURE_TABLE
from lvqflow.workflow.classification.final_model import fit_final
from lvqflow.workflow.classification.split import make_gram, make_splits
from lvqflow.workflow.classification.train import classify_split
from lvqflow.workflow.classification.transfer import classify_other
from tests.support.blocks import own_threads
from tests.support.numbers import blobs, features_of, number_frame

FRAME = number_frame(features=80)
ROWS = Rows(*(FRAME[column].to_numpy(str) for column in ("id", "subject", "label", "split")))
TABLE = FeatureTable(features_of(FRAME), ROWS, None)
AIM = Aim(positive="a", specificity=0.8)
ENTRIES = {
    "on the Gram matrix": {"preset": "rslvq", "tune": {"softness": [0.01, 0.5]}},
    "scaled and reduced": {"preset": "lmrslvq", "reduce": 5},
    "scikit-learn": {"sklearn": "sklearn.svm.SVC", "scale": True, "tune": {"reduce": [3, None]}},
}


@given(st.integers(0, 2**32 - 1))
def test_each_repeat_deals_anew_and_the_first_is_the_plain_folds(seed):
    def tests(**settings):
        return [split.test.tolist() for split in PROTOCOLS["folds"](folds=3, **settings).checked_splits(ROWS, seed)]

    first, second = tests(repeats=2)[:3], tests(repeats=2)[3:]
    assert first == tests() != second
    assert sorted(np.concatenate(second)) == list(range(len(ROWS)))


def test_loso_is_scikit_learns_leave_one_group_out():
    ours = [(split.train, split.test) for split in PROTOCOLS.read("loso").checked_splits(ROWS, 0)]
    np.testing.assert_equal(ours, list(LeaveOneGroupOut().split(TABLE.X, groups=ROWS.subject)))


def test_too_many_splits_are_refused_before_they_are_made():
    many = np.arange(100_000).astype(str)
    with pytest.raises(InputError, match=r"100,000 splits .* limit of 1,000"):
        PROTOCOLS.read("loso").plan("set", Rows(many, many, np.array(["a", "b"] * 50_000)), 0)


def classified(table, protocol, classifier, number, planned=None):
    FEATURE_TABLE.write("table.h5", table)
    make_splits("table.h5", "splits.h5", protocol, planned or protocol.count(table.rows, 0), seed=0)
    make_gram("table.h5", "gram.h5")
    gram, sweeps = "gram.h5" if classifier.uses_gram() else "", Sweeps.none()
    files, names = ("table.h5", "splits.h5", "result.h5"), ("set", "f")
    classify_split(*files, *names, classifier, number, sweeps, [], 0, False, own_threads(), AIM, gram=gram)
    return work_files.read("result.h5", SplitResult)


def test_loso_goes_on_when_a_whole_subject_was_rejected():
    loso, svm = PROTOCOLS.read("loso"), CLASSIFIERS.read("svm")
    results = [classified(TABLE, loso, svm, number, planned=13) for number in (0, 12)]
    assert compare(results, {"f": ROWS}, ["svm"], 0).splits == 1


@pytest.fixture
def fits(monkeypatch):
    """Every fitted model, also those for tuning and the threshold, whole and as bytes."""
    found = []
    for kind in (Vectors, Products):

        def recording(self, *arguments, fit=kind.fit):
            trained = fit(self, *arguments)
            found.append(pickle.dumps(trained.model))
            return trained

        monkeypatch.setattr(kind, "fit", recording)

    def during(job, *arguments):
        found.clear()
        job(*arguments)
        return list(found)

    return during


def changed(table, rows, labels_too=False):
    X, labels = table.X.copy(), table.rows.label.copy()
    X[rows] = 3 * X[rows] + 40
    if labels_too:
        labels[rows] = np.roll(labels[rows], 7)
    return replace(table, X=X, rows=replace(table.rows, label=labels))


@pytest.mark.parametrize("entry", ENTRIES.values(), ids=ENTRIES)
@pytest.mark.parametrize(
    ("protocol", "number"),
    [({"preset": "folds", "folds": 3}, 1), ({"preset": "folds", "repeats": 2}, 14), ("loso", 5), ("holdout", 0)],
)
def test_test_rows_change_no_model_scaling_or_projection(protocol, number, entry, fits):
    protocol, classifier = PROTOCOLS.read(protocol), CLASSIFIERS.read(entry)
    split = list(protocol.checked_splits(ROWS, 0))[number]
    before = fits(classified, TABLE, protocol, classifier, number)
    assert fits(classified, changed(TABLE, split.test), protocol, classifier, number) == before
    assert fits(classified, changed(TABLE, split.train[:1]), protocol, classifier, number) != before


@pytest.mark.parametrize("entry", list(ENTRIES.values())[:2])
def test_holdouts_stored_model_never_sees_a_test_row(entry, fits):
    def final(table):
        FEATURE_TABLE.write("table.h5", table)
        make_gram("table.h5", "gram.h5")
        gram = "gram.h5" if classifier.uses_gram() else ""
        make_splits("table.h5", "splits.h5", PROTOCOLS.read("holdout"), 1, 0)
        fit_final("table.h5", "splits.h5", "model.h5", classifier, 0, own_threads(), AIM, gram)

    classifier = CLASSIFIERS.read(entry)
    assert fits(final, changed(TABLE, ROWS.split == "test", labels_too=True)) == fits(final, TABLE)
    assert fits(final, changed(TABLE, [0])) != fits(final, TABLE)


def test_without_subjects_removing_test_rows_changes_no_inner_fold(fits):
    def numbered(kept):
        names = np.arange(kept.sum()).astype(str)
        return FeatureTable(TABLE.X[kept], replace(ROWS.take(kept), subject=names, has_subjects=False), None)

    arguments = PROTOCOLS.read("holdout"), CLASSIFIERS.read(ENTRIES["scikit-learn"]), 0
    whole, fewer = numbered(ROWS.split != ""), numbered(ROWS.subject != "s02")
    assert fits(classified, fewer, *arguments) == fits(classified, whole, *arguments)


def transferred(train, test, classifier):
    FEATURE_TABLE.write("train.h5", train)
    FEATURE_TABLE.write("test.h5", test)
    classify_other("train.h5", "test.h5", "result.h5", "other", "f", classifier, 0, own_threads(), Aim())
    return work_files.read("result.h5", TransferResult)


@pytest.mark.parametrize("entry", ENTRIES.values(), ids=ENTRIES)
def test_the_other_data_set_changes_no_model(entry, fits):
    classifier, other = CLASSIFIERS.read(entry), changed(TABLE, slice(None), labels_too=True)
    assert fits(transferred, TABLE, other, classifier) == fits(transferred, TABLE, TABLE, classifier)
    assert fits(transferred, other, TABLE, classifier) != fits(transferred, TABLE, TABLE, classifier)


def test_transfer_uses_the_shared_classes_and_matches_columns_by_name():
    names, shifted = list(FRAME.columns[4:]), features_of(number_frame(features=80, seed=1)) + 150
    other_rows = replace(ROWS, label=np.where(ROWS.label == "c", "d", ROWS.label))
    other = FeatureTable(shifted[:, ::-1], other_rows, None, [name.upper() for name in names[::-1]])
    result = transferred(replace(TABLE, feature_names=names), other, CLASSIFIERS.read({"sklearn": "sklearn.svm.SVC"}))
    shared = ROWS.label != "c"
    X, new, y = TABLE.X[shared], shifted[shared], ROWS.label[shared]
    for adaptation, (train, test) in {"none": (X, new), "centre": (X - X.mean(0), new - new.mean(0))}.items():
        scores = result.by_adaptation[adaptation].scores
        np.testing.assert_allclose(scores[:, 1], SVC().fit(train, y).decision_function(test), atol=1e-6)
    assert (result.training_rows, result.shared_subjects) == (48, 12)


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


def test_tuning_picks_the_better_value_on_folds_disjoint_by_subject(monkeypatch):
    X, y = blobs(2)
    y, subjects = (y == 0) & (np.arange(90) % 3 > 0), np.arange(90) // 6
    X[:, 0], seen = subjects, []

    def recording(classifier, X, *rest):
        seen.append(np.bincount(X[:, 0].astype(int)))
        return fit_classifier(classifier, X, *rest)

    monkeypatch.setattr(training_data, "fit_classifier", recording)
    X[:, 1] += 60 * y
    assert (
        tuning.tuned(SVM(tune={"C": [1e-6, 10]}), training_data.Vectors(X), Rows(subjects, subjects, y), 0, Aim()).C
        == 10
    )
    assert [counts.sum() for counts in seen] == [60] * 6
    assert all(set(counts) <= {0, 6} for counts in seen)
