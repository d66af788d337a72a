"""Which rows are unlike a table's training rows."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import mahalanobis
from sklearn.model_selection import KFold

from lvqflow.core.blocks import Blocks
from lvqflow.lvq.familiarity import Correlations, fit_familiarity
from tests.support.tables import read_table


def fitted(X, categorical=()):
    return fit_familiarity(Blocks.of(X), X, [np.arange(len(X)) % 5 == fold for fold in range(5)], categorical)


def people(count, seed):
    """Height, a weight that follows it, a marker with a long tail, a count, and a sex of 0 or 1."""
    rng = np.random.default_rng(seed)
    height = rng.normal(172, 10, count)
    others = np.exp(rng.normal(1, 0.4, count)), rng.poisson(1, count), rng.integers(2, size=count)
    return np.column_stack([height, height - 100 + rng.normal(0, 2, count), *others])


def test_the_distance_of_a_row_with_gaps_is_that_of_its_other_values():
    X = people(300, 0)
    joint = Correlations.of(X, np.arange(5))
    covariance = joint.loadings.T @ joint.loadings + joint.noise * np.eye(5)
    rows = np.where(np.random.default_rng(0).random((20, 5)) < 0.25, np.nan, people(20, 1))
    for row, found in zip(rows, joint.surprises(rows)[0], strict=True):
        has = ~np.isnan(row)
        z = ((row - joint.mean) / joint.scales)[has]
        squared = mahalanobis(z, 0 * z, np.linalg.inv(covariance[np.ix_(has, has)])) ** 2
        assert found == pytest.approx((squared - has.sum()) / np.sqrt(2 * has.sum()))


@pytest.mark.parametrize(
    ("row", "blamed"),
    [
        ([175, 75, 3, 1, 0], []),
        ([np.nan, 90, np.nan, 0, 1], []),
        ([1.75, 75, 3, 1, 0], [0]),
        ([175, 75, 0.03, 1, 0], [2]),
        ([175, 75, 3, -1, 2], [3, 4]),
        ([190, 58, 3, 1, 0], [0, 1]),
    ],
    ids=["usual", "with gaps", "in metres", "in a smaller unit", "past bounds", "each usual but not together"],
)
def test_the_columns_to_blame(row, blamed):
    assert np.flatnonzero(fitted(people(500, 0)).judge(np.array([row], float)).blamed).tolist() == blamed


def test_few_new_rows_are_unfamiliar_and_no_training_row_is_beyond():
    X = people(1000, 0)
    X[3, 0] = 1720  # a slip of the hand must not make the column accept anything
    familiarity = fitted(X)
    assert familiarity.judge(people(5000, 1)).blamed.any(axis=1).mean() < 0.02
    assert familiarity.judge(X).blamed[3, 0] and not familiarity.judge(X).is_beyond.any()


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(2, 40), st.integers(1, 4), st.sampled_from([0, 0.5, 1]), st.sampled_from([2.0**-20, 1024]))
@pytest.mark.filterwarnings("error")
def test_any_small_table_has_fences_that_follow_its_unit(rows, columns, gaps, unit):
    rng = np.random.default_rng(rows)
    X = rng.integers(-1, 4, (rows, columns)) * rng.choice([0, 1, 0.37], columns) + rng.choice([0, 5], columns)
    X[rng.random(rows) < gaps, 0] = np.nan
    own, scaled = fitted(X), fitted(unit * X)
    np.testing.assert_allclose(unit * own.fences, scaled.fences)
    assert not np.isnan(own.fences).any() and not own.judge(X).is_beyond.any()


@pytest.mark.realdata
def test_pimas_glucose_in_another_unit():
    X, untouched, converted = read_table("pima_missing")[0], [], []
    for train, test in KFold(5, shuffle=True, random_state=0).split(X):
        familiarity, rows = fitted(X[train]), X[test]
        untouched += familiarity.judge(rows).blamed.any(axis=1).tolist()
        rows[:, 1] /= 18
        converted += familiarity.judge(rows).blamed[~np.isnan(rows[:, 1]), 1].tolist()
    assert np.mean(converted) >= 0.9 and np.mean(untouched) <= 0.03
