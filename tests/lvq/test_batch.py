"""The batch solver's objective, against a plain transcription and finite differences."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, logsumexp
from sklearn.feature_selection import f_classif

from lvqflow.classifiers import CLASSIFIERS
from lvqflow.core.blocks import Blocks
from lvqflow.lvq import prototypes, start
from lvqflow.lvq.batch import ClassMoments, objective_of
from lvqflow.lvq.distances import Block, Grouped, Mapped

SEEDS = st.integers(0, 10**6)
ENTRIES = [
    {"preset": "glvq"},
    {"preset": "rslvq"},
    {"preset": "rslvq", "scale": True},
    {"preset": "grlvq"},
    {"preset": "gmlvq", "rank": 2},
    {"preset": "mrslvq", "rank": 2, "scale": False},
    {"preset": "lgmlvq", "rank": 2},
    {"preset": "lgmlvq", "rank": 2, "matrix_per": "prototype"},
    {"preset": "lmrslvq"},
    {"preset": "lmrslvq", "rank": 1, "matrix_per": "prototype"},
]
every_entry = pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: "-".join(map(str, entry.values())))


def problem(entry, seed, missing):
    """An objective of three blocks of rows, and a point near its start."""
    rng, y = np.random.default_rng(seed), np.arange(20) % 3
    X, weights = (rng.normal(size=(20, 3)) + y[:, None] / 2) * [1, 2, 3] + 5, rng.uniform(0.5, 2, 20)
    if missing:
        X[8:][rng.random((12, 3)) < 0.25] = np.nan
    variant, counts = CLASSIFIERS.read(entry).variant(), np.array([2, 1, 2])
    model = start.begin(Blocks.of(X), counts, None)
    training = start.Training(Blocks.of(X), y, weights, counts, rng)
    start.take_in(model, training, variant.standardise)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(prototypes, "_BLOCK_VALUES", 0)
        patch.setattr(prototypes, "_LEAST_BLOCK_ROWS", 8)
        objective = objective_of(model, variant, 0.7, training)
    point = objective.start() + 0.2 * rng.normal(size=len(objective.start()))
    return objective, point, (model.standardised(X), y, weights)


def plain_distance(metric, omega, k, difference):
    if omega.size == 0:
        return difference @ difference
    if omega.ndim == 1:
        return np.sum((omega * difference) ** 2)
    own = omega if omega.ndim == 2 else omega[metric.owners[k]]
    return np.sum((own @ difference) ** 2)


@every_entry
@settings(max_examples=5)
@given(SEEDS, st.booleans())
def test_value_is_the_papers_cost_plus_the_penalties(entry, seed, missing):
    objective, point, (Z, y, weights) = problem(entry, seed, missing)
    (W, omega), parameter, total = objective.unpacked(point), objective.rule.parameter, 0
    for x, label, weight in zip(Z, y, weights, strict=True):
        d = np.array([plain_distance(objective.metric, omega, k, np.nan_to_num(x - w)) for k, w in enumerate(W)])
        own = objective.prototype_classes == label
        if "rslvq" in entry["preset"]:
            total += weight * (logsumexp(-d / (2 * parameter)) - logsumexp(-d[own] / (2 * parameter)))
        else:
            right, wrong = d[own].min(), d[~own].min()
            total += weight * 4 / parameter * expit(parameter * (right - wrong) / ((right + wrong) or 1))
    total += objective.prototype_penalty / 2 * np.sum(((W - objective.prototypes) / objective.unit) ** 2)
    total += 0.7 / 2 * np.sum((omega - objective.pull.target) ** 2)
    assert objective(point)[0] == pytest.approx(total / weights.sum())


@every_entry
@pytest.mark.parametrize("missing", [False, True])
@settings(max_examples=3)
@given(SEEDS)
def test_gradient_equals_finite_differences(entry, missing, seed):
    objective, point, _ = problem(entry, seed, missing)
    nudges = 1e-6 * np.eye(len(point))
    expected = [(objective(point + nudge)[0] - objective(point - nudge)[0]) / 2e-6 for nudge in nudges]
    np.testing.assert_allclose(objective(point)[1], expected, atol=1e-6)


@given(SEEDS, st.integers(2, 4))
def test_prototypes_that_share_a_map_get_the_distances_and_gradients_of_the_general_case(seed, each):
    rng = np.random.default_rng(seed)
    X, W, omega, slopes = (rng.normal(size=shape) for shape in [(9, 5), (3 * each, 5), (3, 2, 5), (9, 3 * each)])
    grouped, general = Grouped(X, W, omega), Mapped(Block(X, None), W, omega, np.arange(3).repeat(each))
    for found, expected in zip(*([own.values, *own.gradients(slopes)] for own in (grouped, general)), strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-9)


@given(SEEDS)
def test_f_statistics_are_scikit_learns_but_for_the_degrees_of_freedom(seed):
    X, y = np.random.default_rng(seed).normal(size=(30, 4)), np.arange(30) % 4
    ours = ClassMoments(Blocks.of(X - X.mean(axis=0)), y, np.ones(30)).f_statistics()
    np.testing.assert_allclose(ours * (30 - 4) / 30, f_classif(X, y)[0])
