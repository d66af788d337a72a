from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, load_iris
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV, StratifiedShuffleSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from lvqflow import CLVQ, GLVQ, GMLVQ, GRLVQ, LFM, LGMLVQ, LMRSLVQ, LVQ1, LVQ21, MRSLVQ, RSLVQ
from lvqflow.classifiers import CLASSIFIERS
from lvqflow.classifiers.lvq import BATCH_SETTINGS
from lvqflow.config.resolve import resolve
from lvqflow.core.errors import InputError
from lvqflow.lifelong import LEARNERS

KINDS = [RSLVQ, LVQ21, LVQ1, LFM, GLVQ, GRLVQ, GMLVQ, LGMLVQ, MRSLVQ, LMRSLVQ]
every_kind = pytest.mark.parametrize("kind", KINDS)
X, y = load_iris(return_X_y=True)


def expected_failures(estimator):
    failures = {}
    if not estimator._classifier().in_batch():
        for data in ("dense", "sparse"):
            failures[f"check_sample_weight_equivalence_on_{data}_data"] = (
                "on-line, a step of twice the size is not two steps"
            )
    if type(estimator) in (LVQ21, GLVQ, GMLVQ):
        failures["check_class_weight_classifiers"] = (
            "it wants one class to take all of pure noise, but these rules learn only from samples near the border"
        )
    return failures


@parametrize_with_checks([kind() for kind in KINDS], expected_failed_checks=expected_failures)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning", "ignore:Every value is missing")
def test_scikit_learn_checks(estimator, check):
    check(estimator)


ALL = {"prototypes_per_class": 1, "class_weight": None, "initial_prototypes": None, "random_state": None}
ON_LINE = ALL | {"scale": None, "epochs": 40, "schedule": "falling", "patience": 20}
WITH_COST = ON_LINE | {"solver": "online", "max_iter": 1000, "tol": 0.001}
WITH_METRIC = WITH_COST | {"scale": True, "solver": "auto"}
WITH_METRIC |= dict.fromkeys(["epochs", "learning_rate", "metric_learning_rate"])
DEFAULTS = {
    RSLVQ: WITH_COST | {"learning_rate": 0.05, "patience": None, "softness": 0.05},
    LVQ21: ON_LINE | {"learning_rate": 0.01, "patience": None, "window": 0.05},
    LVQ1: ON_LINE | {"learning_rate": 0.002},
    LFM: ON_LINE | {"learning_rate": 0.02},
    GLVQ: WITH_COST | {"learning_rate": 0.05, "epochs": 15, "steepness": 15},
    GRLVQ: WITH_METRIC | {"penalty": 1.5, "steepness": 15},
    GMLVQ: WITH_METRIC | {"penalty": 1.5, "steepness": 15, "rank": 16},
    LGMLVQ: WITH_METRIC | {"penalty": 5, "steepness": 5, "rank": 16, "matrix_per": "class"},
    MRSLVQ: WITH_METRIC | {"penalty": 5, "rank": 16},
    LMRSLVQ: WITH_METRIC | {"penalty": 5, "rank": 16, "matrix_per": "class"},
    CLVQ: {"window": 3, "epsilon": 0.01, "learning_rate": 0.01, "rate_halved_after": 200, "random_state": None},
}


@pytest.mark.parametrize("kind", DEFAULTS)
def test_public_parameters_and_defaults(kind):
    """Written out, since the estimators, the presets and the config's reference all come from one declaration."""
    assert kind().get_params() == DEFAULTS[kind]


def is_refused(attempt, error, key):
    try:
        attempt()
    except error as refusal:
        assert key in str(refusal)
        return True
    return False


@pytest.mark.parametrize("kind", [*KINDS, CLVQ])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_bounds_are_the_workflows(kind):
    name = kind.__name__.lower()
    study, key, targets = (
        ("expression", "classifiers", y) if kind is not CLVQ else ("lifelong", "learners", y[:, None] - 1)
    )
    for setting in kind().get_params().keys() & (LEARNERS if kind is CLVQ else CLASSIFIERS)[name].model_fields.keys():
        refused = []
        for value in (-1, 0, 0.5, 1, 2, np.nan, np.inf, None, True, "batch", "constant", "class"):
            if value is True and setting != "scale":  # in Python it is also the number 1
                continue
            config = {study: {key: [{"preset": name, setting: value}]}}
            refused.append(is_refused(partial(resolve, config), InputError, setting))
            fit = partial(kind(**{setting: value}).fit, X[::15], targets[::15])
            assert is_refused(fit, ValueError, setting) == refused[-1], (setting, value)
        assert set(refused) == {True, False} or setting in BATCH_SETTINGS  # on-line, those would have no effect


@pytest.mark.parametrize("kind", [RSLVQ, GMLVQ])
def test_defaults_learn_raw_digits(kind):
    splits = StratifiedShuffleSplit(5, test_size=0.25, random_state=0)
    assert cross_val_score(kind(random_state=0), *load_digits(return_X_y=True), cv=splits).mean() >= 0.95


@pytest.mark.parametrize("kind", [RSLVQ, LGMLVQ])
def test_pipeline_and_grid_search(kind):
    grid = {f"{kind.__name__.lower()}__prototypes_per_class": [1, 2]}
    assert GridSearchCV(make_pipeline(StandardScaler(), kind(random_state=0)), grid, cv=3).fit(X, y).best_score_ > 0.84


OPTIONS = [
    {"prototypes_per_class": 3},
    {"prototypes_per_class": [1, 2, 3]},
    {"prototypes_per_class": {0: 2, 1: 1, 2: 60}},
    {"initial_prototypes": X[[0, 60, 110]]},
    {"class_weight": "balanced"},
    {"class_weight": {0: 2}},
    {"random_state": np.random.RandomState(0), "epochs": 15},
    {"epochs": 0},
    {"epochs": np.int64(3)},
    {"learning_rate": np.float32(0.004)},
    {"rank": 1},
    {"softness": 1},
    {"window": 0.2},
    {"steepness": 2},
    {"metric_learning_rate": 0.05},
    {"penalty": 20},
    {"max_iter": 5, "solver": "batch"},
    {"tol": 0, "solver": "batch"},
    {"schedule": "constant", "epochs": 20},
    {"patience": 1, "epochs": 30},
    {"matrix_per": "prototype", "prototypes_per_class": 2},
]


@pytest.mark.parametrize(
    ("kind", "option"),
    [(kind, option) for kind in KINDS for option in OPTIONS if option.keys() <= kind().get_params().keys()],
    ids=lambda value: "-".join(value) if isinstance(value, dict) else None,
)
@pytest.mark.filterwarnings("ignore:.*had not converged")
def test_every_documented_option_takes_effect_and_fits_iris(kind, option):
    data, labels = X[5:], y[5:]  # unbalanced, or else "balanced" would change nothing
    first, *_ = option  # the one that has to take effect; the others let it
    plain = (
        kind(random_state=0).set_params(**{name: option[name] for name in option if name != first}).fit(data, labels)
    )
    model = kind(random_state=0).set_params(**option).fit(data, labels)
    assert model.score(X, y) > 0.8
    assert not np.array_equal(model.decision_function(X), plain.decision_function(X))


@every_kind
def test_every_parameter_is_among_the_options(kind):
    parameters = kind().get_params().keys() - {"scale"}  # which test_scales.py covers
    assert parameters == {key for option in OPTIONS if option.keys() <= parameters for key in option}


def test_one_update_from_given_prototypes():
    start = np.array([[0.0, 0], [4, 0]])
    model = LVQ21(initial_prototypes=start, learning_rate=0.5, window=1).partial_fit(
        [[1, 2]], ["a"], classes=["a", "b"]
    )
    assert model.prototypes_.tolist() == [[0.5, 1], [5.5, -1]]
    assert start.tolist() == [[0, 0], [4, 0]]
    weighted = LVQ1(initial_prototypes=start, learning_rate=0.5).partial_fit([[1, 2]], [0], [0, 1], sample_weight=[0.5])
    assert weighted.prototypes_.tolist() == [[0.25, 0.5], [4, 0]]


def test_class_missing_from_training_is_named():
    with pytest.raises(ValueError, match="'c'"):
        RSLVQ(prototypes_per_class={"a": 1, "b": 1, "c": 1}).fit(X[:100], ["a"] * 50 + ["b"] * 50)


@pytest.mark.parametrize("names", [[3, 7], ["joy", "surprise"]])
def test_probabilities_for_any_labels(names):
    labels = np.array(names)[y[50:] - 1]
    model = RSLVQ(prototypes_per_class=3, random_state=0).fit(X[50:], labels)
    probabilities = model.predict_proba(X)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    np.testing.assert_array_equal(model.classes_[probabilities.argmax(axis=1)], model.predict(X))
    assert set(model.predict(X)) == set(names)


@every_kind
def test_scale_does_not_matter(kind):
    expected = kind(random_state=0).fit(X, y).score(X, y)
    for data in (X * 0.001, X * 1000, (X * 10).round().astype(np.uint8), X + 1e6):
        assert kind(random_state=0).fit(data, y).score(data, y) == pytest.approx(expected, abs=0.015)
    shares = X / X.sum(axis=1, keepdims=True)
    assert kind(random_state=0).fit(shares, y).score(shares, y) > expected - 0.03


def test_reordered_columns_are_refused():
    frame = pd.DataFrame(X, columns=list("abcd"))
    with pytest.raises(ValueError, match="feature names"):
        RSLVQ().fit(frame, y).predict(frame[list("dcba")])


@every_kind
def test_classes_may_arrive_late_and_float32_stays(kind):
    model, data, labels = kind(random_state=0), X.astype(np.float32), np.array(["z", "m", "a"])[y]
    for rows in (slice(0, 50), slice(0, 100), *[slice(None)] * 10):
        model.partial_fit(data[rows], labels[rows])
    assert model.score(data, labels) > 0.88
    assert model.prototypes_.dtype == model.decision_function(data).dtype == np.float32


@pytest.mark.parametrize("kind", [GRLVQ, GMLVQ, MRSLVQ])
def test_metric_finds_the_informative_feature(kind):
    data = np.random.default_rng(0).normal(size=(400, 6))
    model = kind(random_state=0).fit(data, data[:, 2] > 0)
    assert model.relevances_.sum() == pytest.approx(1)
    assert model.relevances_[2] > 0.5
    distances = ((model.transform(data)[:, None] - model.transform(model.prototypes_)) ** 2).sum(axis=2)
    np.testing.assert_array_equal(model.prototype_labels_[distances.argmin(axis=1)], model.predict(data))


@pytest.mark.parametrize(("kind", "classes", "spread"), [(GLVQ, 5, 0.2), (LVQ21, 2, 0.1)])
def test_many_rows_of_overlapping_classes_are_learned_almost_as_well_as_possible(kind, classes, spread):
    rng = np.random.default_rng(0)
    means, mixing = spread * rng.normal(size=(classes, 30)), rng.normal(size=(30, 30))
    labels = rng.integers(classes, size=40_000)
    hidden = means[labels] + rng.normal(size=(len(labels), 30))
    bayes = np.mean(((hidden[:, None] - means) ** 2).sum(axis=2).argmin(axis=1) == labels)
    data = hidden @ (mixing / 30**0.5 + np.eye(30) / 2)
    model = kind(random_state=0).fit(data, labels)
    assert not model.diverged_
    assert model.score(data, labels) > bayes - 0.04


def test_divergence_is_reported_and_leaves_a_usable_model():
    with pytest.warns(ConvergenceWarning, match="diverged"):
        model = LVQ21(window=1, learning_rate=0.5, random_state=0).fit(X[40:100], y[40:100])
    assert model.diverged_
    assert np.isfinite(model.decision_function(X)).all()


def test_learning_curve_falls():
    curve = RSLVQ(epochs=10, random_state=0).fit(*load_digits(return_X_y=True)).learning_curve_
    assert len(curve) == 10
    assert curve[-1] < curve[0] / 2


@pytest.mark.parametrize(
    "wrong",
    [
        {"epochs": 1.5},
        {"prototypes_per_class": [1]},
        {"learning_rate": "a"},
        {"softness": np.array(2)},
    ],
)
def test_bad_parameter_is_named(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        RSLVQ(**wrong).fit(X, y)


@every_kind
def test_class_weight_moves_the_border(kind):
    labels = np.arange(1000) % 2
    data = np.random.default_rng(0).normal(size=(1000, 2)) + labels[:, None]
    shares = [
        kind(class_weight={1: weight}, random_state=0).fit(data, labels).predict(data).mean() for weight in (0.2, 5)
    ]
    assert shares[0] + 0.1 < shares[1]
