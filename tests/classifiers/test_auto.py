"""AutoLVQ: what it chooses, and that the result is an ordinary model."""

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.utils.estimator_checks import parametrize_with_checks

import lvqflow
from lvqflow import AutoLVQ
from lvqflow.classifiers import CLASSIFIERS
from lvqflow.classifiers.auto import Candidate, InnerResult, simplest_among_equals
from lvqflow.classifiers.glvq import GMLVQ, LGMLVQ
from lvqflow.classifiers.trained import Vectors
from lvqflow.config.resolve import resolve
from lvqflow.core.errors import InputError
from lvqflow.evaluation.tuning import Aim, tuned
from tests.support.numbers import cohort, features_of, rows_of


@parametrize_with_checks([AutoLVQ(max_prototypes=1, inner_folds=2)])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning", "ignore:Every value is missing")
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def points(shape, seed, rows=500):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-1.5, 1.5, (rows, 4))
    borders = {
        "plane": X[:, 0] + X[:, 1] + 0.5 * rng.normal(size=rows) > 0,
        "ring": np.hypot(X[:, 0], X[:, 1]) > 1.2,
        "chessboard": np.round(X[:, :2]).sum(axis=1) % 2 == 0,
    }
    return X * [1, 1000, 0.01, 5], borders[shape].astype(int)


@pytest.mark.parametrize(
    ("shape", "least", "is_simplest"), [("plane", 0.85, True), ("ring", 0.93, False), ("chessboard", 0.85, False)]
)
def test_it_grows_only_where_the_border_needs_it(shape, least, is_simplest):
    model = AutoLVQ(random_state=0).fit(*points(shape, 0))
    assert model.score(*points(shape, 1)) > least
    chosen = model.best_params_
    assert (chosen["variant"] in ("gmlvq", "mrslvq") and chosen["prototypes_per_class"] == 1) == is_simplest
    assert model.choice_.lower().startswith(f"{chosen['variant']} ")
    assert any(chosen.items() <= trial.items() for trial in model.trials_)


@pytest.mark.parametrize(("further_errors", "expected"), [(0, GMLVQ), (2, GMLVQ), (30, LGMLVQ)])
def test_the_simplest_wins_among_equals(further_errors, expected):
    """Of 400 answers, each has 40 wrong that the other has right. Half a standard error is then 4.5 answers."""
    place = np.arange(400)
    hits = {Candidate(LGMLVQ, 3, 5): place >= 40, Candidate(GMLVQ, 1, 5): place < 360 - further_errors}
    trials = {candidate: InnerResult(own.mean(), 0, own.astype(float)) for candidate, own in hits.items()}
    assert simplest_among_equals(trials).variant is expected


def test_for_the_balanced_accuracy_it_finds_a_rare_class():
    rng, y = np.random.default_rng(0), (np.arange(3300) % 10 == 0).astype(int)
    X = rng.normal(size=(3300, 3)) + 0.6 * y[:, None]
    models = [AutoLVQ(scoring=each, random_state=0).fit(X[:300], y[:300]) for each in ("accuracy", "balanced_accuracy")]
    plain, balanced = (model.predict(X[300:])[y[300:] == 1].mean() for model in models)
    assert plain < 0.3 and balanced > 0.55
    assert models[1].best_estimator_.class_weight == "balanced"


def test_inner_folds_keep_subjects_together():
    """Without signal, only a model that meets a subject again can score."""
    table = cohort(0, shift=0, subjects=30, visits=8, columns=8)[0]
    X, rows = features_of(table), rows_of(table)
    grouped, mixed = (AutoLVQ(random_state=0).fit(X, rows.label, groups) for groups in (rows.subject, None))
    best = [max(trial["score"] for trial in model.trials_) for model in (grouped, mixed)]
    assert best[0] < 0.6 < 0.7 < best[1]
    in_a_study = tuned(CLASSIFIERS.read("auto_lvq"), Vectors(X), rows, 0, Aim(metric="accuracy"))
    assert {"variant": in_a_study.preset, **in_a_study.parameters()}.items() >= grouped.best_params_.items()


def test_the_result_is_an_ordinary_model_that_can_be_stored_and_taught():
    X, y = load_iris(return_X_y=True, as_frame=True)
    model = AutoLVQ(random_state=0).fit(X, y)
    by_hand = type(model.best_estimator_)(**model.best_estimator_.get_params()).fit(X, y)
    lvqflow.save(model, "auto.h5")
    for other in (by_hand, loaded := lvqflow.load("auto.h5")):
        assert type(other).__name__.lower() == model.best_params_["variant"]
        np.testing.assert_array_equal(other.predict_proba(X), model.predict_proba(X))
        np.testing.assert_array_equal(other.feature_importances_, model.feature_importances_)
    assert loaded.feature_names_in_.tolist() == X.columns.tolist()
    assert 7 in model.partial_fit(X[:10] + 20, [7] * 10).predict(X[:10] + 20)


@pytest.mark.parametrize("y", [[0, 1], [0, 0, 0, 1], [0, 1, 2, 2, 2]])
def test_very_few_rows_give_a_model(y):
    X = 3.0 * np.array(y)[:, None] + np.random.default_rng(0).normal(0, 0.1, (len(y), 2))
    assert AutoLVQ().fit(X, y).predict(X).tolist() == y


def test_it_and_logistic_regression_are_the_default_for_a_tables_own_columns():
    datasets = {
        "own": {"layout": "table", "path": "a.csv"},
        "embedded": {"layout": "table", "path": "a.csv", "features": "a.npy"},
        "images": {"layout": "folders", "path": "a"},
    }
    study = resolve({"classification": {"datasets": datasets}}).comparisons()["classification"]
    found = [[each.preset for each in study.classifiers_for(own)] for own in study.datasets.values()]
    assert found == [["auto_lvq", "logistic_regression"], ["rslvq", "svm"], ["rslvq", "svm"]]


@pytest.mark.parametrize("tune", [True, {"max_prototypes": [1, 3]}])
def test_it_cannot_be_tuned(tune):
    with pytest.raises(InputError, match="tune"):
        resolve({"expression": {"classifiers": [{"preset": "auto_lvq", "tune": tune}]}})
