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
from lvqflow.evaluation.tuning import Aim, tuned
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


def test_tuning_projects_once_for_each_inner_fold_and_size(monkeypatch):
    rows_seen = []

    def counting(X, *settings):
        rows_seen.append(len(X))
        return projection.fit_projection(X, *settings)

    monkeypatch.setattr(training_data, "fit_projection", counting)
    classifier = CLASSIFIERS.read({"preset": "svm", "scale": True, "tune": {"reduce": [1, 5], "C": [1, 3, 10]}})
    assert tuned(classifier, Vectors(X), Rows(LABELS, FRAME.subject.to_numpy(str), LABELS), 0, Aim()).reduce == 5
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
