"""A setting that is given takes effect, or is an error."""

import numpy as np
import pytest
from sklearn.datasets import load_wine

from lvqflow import GLVQ, GMLVQ, RSLVQ
from lvqflow.classifiers import CLASSIFIERS
from lvqflow.classifiers.trained import fit_classifier
from lvqflow.core.errors import InputError
from tests.support.numbers import study_of

X, y = load_wine(return_X_y=True)


@pytest.mark.parametrize("setting", [{"schedule": "constant"}, {"epochs": 3}, {"learning_rate": 0.1}, {"penalty": 50}])
def test_it_changes_the_model(setting):
    usual, changed = (GMLVQ(random_state=0, **given).fit(X, y) for given in ({}, setting))
    assert not np.allclose(usual.relevance_matrix_, changed.relevance_matrix_)


@pytest.mark.parametrize(
    "model",
    [
        GMLVQ(epochs=30, penalty=5),
        GMLVQ(solver="batch", learning_rate=0.1),
        GLVQ(max_iter=5),
        RSLVQ(solver="batch", epochs=5),
    ],
    ids=repr,
)
def test_one_of_the_other_solver_is_refused(model):
    with pytest.raises(ValueError, match="no effect"):
        model.fit(X, y)


@pytest.mark.parametrize(
    "entry", [{"preset": "gmlvq", "epochs": 5}, {"preset": "lmrslvq", "epochs": 5}, {"preset": "svm"}]
)
def test_tuned_candidates_all_differ(entry):
    candidates = CLASSIFIERS.read(entry | {"tune": True, "scale": True}).candidates()
    scores = {fit_classifier(each, X[::2], y[::2].astype(str), 0).model.scores(X).tobytes() for each in candidates}
    assert len(candidates) > 1 and (len(scores) == len(candidates) or (entry["preset"] == "svm" and len(scores) > 1))


def test_inner_folds_need_tuning():
    with pytest.raises(InputError, match="inner_folds"):
        study_of(
            datasets={"t": {"layout": "table", "path": "t.csv"}}, classifiers=[{"preset": "svm", "inner_folds": 4}]
        )


def test_only_a_tables_columns_are_standardised_unasked():
    datasets = {
        "columns": {"layout": "table", "path": "t.csv"},
        "embeddings": {"layout": "table", "path": "t.csv", "features": "t.npy"},
        "pictures": {"layout": "folders", "path": "p", "no_subjects": True},
    }
    study = study_of(datasets=datasets, classifiers=["rslvq", "lvq21", "svm", {"preset": "lvq1", "scale": False}])
    scales = {name: [each.scale for each in study.classifiers_for(own)] for name, own in study.datasets.items()}
    assert scales == {"columns": [True, True, True, False], "embeddings": [False] * 4, "pictures": [False] * 4}
