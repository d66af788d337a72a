import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import lvqflow
from lvqflow.classifiers import CLASSIFIERS
from lvqflow.classifiers import trained as training_data
from lvqflow.classifiers.files import CLASSIFIER
from lvqflow.classifiers.trained import Vectors
from lvqflow.core.samples import Rows
from lvqflow.evaluation.tuning import tuned
from lvqflow.lvq import projection
from tests.support.numbers import features_of, number_frame

FRAME = number_frame(features=9)
X, LABELS, NEW = features_of(FRAME), FRAME.label.to_numpy(str), features_of(number_frame(200, 9, seed=1))


def fitted(**entry):
    return Vectors(X).fit(CLASSIFIERS.read(entry), LABELS, seed=0)


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize(
    ("entry", "last_step"),
    [
        ({"sklearn": "sklearn.tree.DecisionTreeClassifier"}, DecisionTreeClassifier(random_state=0)),
        ({"preset": "rslvq"}, lvqflow.RSLVQ(scale=False, random_state=0)),
        ({"preset": "lmrslvq"}, lvqflow.LMRSLVQ(scale=False, random_state=0)),
    ],
)
def test_it_is_a_pipeline_of_scaler_pca_and_classifier(entry, last_step, scale):
    theirs = make_pipeline(StandardScaler(with_std=scale), PCA(4), last_step).fit(X, LABELS)
    scores = fitted(**entry, scale=scale, reduce=4).answer(NEW).scores
    np.testing.assert_allclose(scores, theirs.predict_proba(NEW), atol=1e-5)


def test_a_large_table_gets_the_same_axes_without_a_copy(monkeypatch):
    monkeypatch.setattr(projection, "_MOST_WORK_FOR_EXACT", 0)
    monkeypatch.setattr(projection, "_BLOCK_VALUES", 50_000)
    rng = np.random.default_rng(0)
    wide = (100 + rng.normal(size=(6000, 900)) / np.arange(1, 901)).astype(np.float32)
    tracemalloc.start()
    ours = projection.fit_projection(wide, 5, standardise=False, seed=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    theirs = PCA(5, svd_solver="full").fit(wide.astype(float))
    np.testing.assert_allclose(ours.axes, theirs.components_, atol=1e-3)
    np.testing.assert_allclose(ours.variances, theirs.explained_variance_, rtol=1e-3)
    assert peak < wide.nbytes / 2


@pytest.mark.parametrize(("shape", "components"), [((5, 30), 4), ((30, 5), 5)])
def test_there_are_no_more_components_than_the_data_has(shape, components):
    assert len(projection.fit_projection(np.random.default_rng(0).random(shape), 400, True, 0).axes) == components


def test_tuning_projects_once_for_each_inner_fold_and_size(monkeypatch):
    rows_seen = []

    def counting(X, *settings):
        rows_seen.append(len(X))
        return projection.fit_projection(X, *settings)

    monkeypatch.setattr(training_data, "fit_projection", counting)
    classifier = CLASSIFIERS.read({"preset": "svm", "scale": True, "tune": {"reduce": [1, 5], "C": [1, 3, 10]}})
    assert tuned(classifier, Vectors(X), Rows(LABELS, FRAME.subject.to_numpy(str), LABELS), 0).reduce == 5
    assert rows_seen == [48] * 6


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("preset", ["glvq", "lmrslvq", "svm"])
def test_stored_model_takes_the_features_themselves(preset, scale):
    trained = replace(fitted(preset=preset, reduce=4, scale=scale), feature_names=list(FRAME.columns[4:]))
    new = number_frame(200, 9, seed=1).iloc[:, 4:]
    new.iloc[::3, 2] = np.nan
    CLASSIFIER.write("model.h5", trained)
    expected = trained.answer(new.to_numpy())
    np.testing.assert_array_equal(CLASSIFIER.read("model.h5").answer(new.to_numpy()).scores, expected.scores)
    assert lvqflow.load("model.h5").predict(new).tolist() == expected.predicted.tolist()


@pytest.mark.parametrize("preset", ["rslvq", "lmrslvq"])
def test_evidence_adds_up_to_the_lead_gained_since_the_mean(preset):
    model = fitted(preset=preset, reduce=4, scale=True).model
    distances = model.inner.distances(model.projection.apply(np.array([NEW[0], model.mean])))
    own, at_mean = distances[:, 2] - distances[:, 0]
    inner_share = model.inner.evidence(model.projection.apply(NEW[:1])[0], 0, 2).sum() / own
    assert model.evidence(NEW[0], 0, 2).sum() == pytest.approx(inner_share * (own - at_mean))
