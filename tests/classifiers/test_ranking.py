"""Scores rank soundly, and little evidence gives little confidence."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict

import lvqflow
from lvqflow.storage.feature_table import FEATURE_TABLE
from tests.support.data import ROOT
from tests.support.tables import read_table

NEAREST = ["GLVQ", "GRLVQ", "GMLVQ", "LGMLVQ", "LVQ1", "LVQ21"]
FIXTURES = ROOT / "tests/fixtures"


def patients(seed, rows=600):
    """One marker raises the risk without bound. The classes overlap, and a third are ill."""
    rng = np.random.default_rng(seed)
    ill = rng.random(rows) < 0.35
    return rng.normal(size=(rows, 4)) + np.outer(ill, [1.3, 0.4, 0, 0]), ill


@pytest.mark.parametrize("name", [*NEAREST, "RSLVQ", "MRSLVQ", "LMRSLVQ"])
def test_it_ranks_about_as_well_as_logistic_regression(name):
    (X, y), (new, truth) = patients(0), patients(1, 3000)
    model, rival = getattr(lvqflow, name)(random_state=0).fit(X, y), LogisticRegression().fit(X, y)
    assert (
        roc_auc_score(truth, model.predict_proba(new)[:, 1]) > roc_auc_score(truth, rival.decision_function(new)) - 0.02
    )
    hits = (model.predict(new) == truth)[np.argsort(model.confidence(new))]
    assert hits[1500:].mean() > hits[:1500].mean() + 0.15
    assert abs(model.confidence(new).mean() - hits.mean()) < 0.05


@pytest.mark.parametrize("name", ["GLVQ", "GRLVQ", "GMLVQ", "LVQ1", "LVQ21", "LFM"])
def test_the_risk_does_not_fall_again_beyond_the_prototypes(name):
    model = getattr(lvqflow, name)(random_state=0).fit(*patients(0))
    assert (np.diff(model.decision_function(np.outer(np.linspace(-20, 20, 41), [1, 0, 0, 0]))) > 0).all()


@pytest.mark.parametrize("name", ["GMLVQ", "LGMLVQ", "MRSLVQ", "GRLVQ"])
def test_a_weak_marker_alone_gives_little_confidence(name):
    model = getattr(lvqflow, name)(random_state=0).fit(*patients(0))
    alone = np.full((5, 4), np.nan)
    alone[:, 1] = np.linspace(-1, 1, 5)
    assert model.confidence(alone).max() < 0.75


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("name", ["glvq", "lvq21", "lfm"])
def test_a_stored_models_log_odds_are_differences_of_distances(name, version):
    model = lvqflow.load(FIXTURES / f"format-{version}/models/{name}.h5")
    X = FEATURE_TABLE.read(FIXTURES / "format-1/faces.h5").X.astype(float)
    to_prototypes = ((X[:, None] - model.prototypes_) ** 2).sum(axis=2)
    d = np.column_stack([to_prototypes[:, model.prototype_labels_ == c].min(axis=1) for c in model.classes_])
    logs = model.decision_function(X)
    slopes = (logs[:, 1:] - logs[:, :1]) / (d[:, :1] - d[:, 1:])
    assert slopes.min() > 0 and slopes == pytest.approx(np.full_like(slopes, np.median(slopes)), rel=1e-2)


@pytest.mark.realdata
@pytest.mark.parametrize("name", ["GMLVQ", "GRLVQ", "LGMLVQ"])
def test_diabetes(name):
    X, y = read_table("pima_missing")
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    risk = cross_val_predict(getattr(lvqflow, name)(random_state=0), X, y, cv=folds, method="predict_proba")[:, 1]
    assert roc_auc_score(y, risk) >= 0.82
