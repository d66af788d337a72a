"""The learners that keep exact sums, against scikit-learn and against plain transcriptions of their papers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Ridge
from sklearn.neighbors import NearestCentroid
from sklearn.preprocessing import StandardScaler, normalize

from lvqflow.classifiers import CLASSIFIERS
from lvqflow.classifiers.incremental.ranpac import held_out_errors
from lvqflow.classifiers.trained import Vectors
from lvqflow.core.errors import InputError
from lvqflow.evaluation.incremental.learning import InSteps

X, y = load_digits(return_X_y=True)
X, QUERIES, y, ANSWERS = X[:600], X[600:800], y[:600], y[600:800]
EXACT = [
    {"preset": "nearest_mean"},
    {"preset": "streaming_lda"},
    {"preset": "fecam"},
    {"preset": "ranpac", "random_features": 0, "ridge": 100},
    {"preset": "ranpac", "random_features": 101, "ridge": 1e4},
]


def fitted(entry, X=X, y=y, in_own_units=False):
    return Vectors(X).fit(CLASSIFIERS.read(entry).for_features(in_own_units), y, 0)


def test_the_nearest_mean_goes_by_the_cosine():
    means = [X[y == c].mean(axis=0) for c in range(10)]
    np.testing.assert_allclose(fitted("nearest_mean").scores(QUERIES), 1 - cdist(QUERIES, means, "cosine"))


def test_among_a_tables_columns_it_goes_by_the_standardised_distance():
    wines, labels = load_wine(return_X_y=True)
    scaled = StandardScaler().fit_transform(wines)
    expected = NearestCentroid().fit(scaled, labels).predict(scaled)
    np.testing.assert_array_equal(fitted("nearest_mean", wines, labels, in_own_units=True).predict(wines), expected)


def test_streaming_lda_is_scikit_learns():
    rows = np.concatenate([np.flatnonzero(y == c)[:50] for c in range(10)])  # it has no priors
    theirs = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.3).fit(X[rows], y[rows])
    ours = fitted({"preset": "streaming_lda", "shrinkage": 0.3}, X[rows], y[rows])
    np.testing.assert_allclose(ours.answer(QUERIES).scores, theirs.predict_proba(QUERIES), atol=1e-9)


@pytest.mark.parametrize(("given", "shrinkage"), [(1, 1), (None, 2 * 64 / 60)])
def test_fecam_is_the_mahalanobis_distance_by_shrunk_correlations(given, shrinkage):
    rows, queries, distances = normalize(X), normalize(QUERIES), []
    for c in range(10):
        covariance = np.cov(rows[y == c].T)
        covariance += shrinkage * covariance.diagonal().mean() * np.eye(64)
        correlations = covariance / np.sqrt(np.outer(covariance.diagonal(), covariance.diagonal()))
        mean = rows[y == c].mean(axis=0, keepdims=True)
        distances.append(cdist(queries, mean, "mahalanobis", VI=np.linalg.inv(correlations))[:, 0] ** 2)
    expected = 1 - np.transpose(distances / np.mean(distances, axis=0))
    np.testing.assert_allclose(fitted({"preset": "fecam", "shrinkage": given}).scores(QUERIES), expected, atol=1e-4)


@pytest.mark.parametrize("hidden", [0, 1, 2, 200, 201])
def test_ranpac_is_ridge_regression_on_rectified_random_features(hidden):
    layer = np.random.default_rng(0).standard_normal((64, hidden), np.float32)
    rows, queries = (np.maximum(each @ layer, 0) if hidden else each for each in (X, QUERIES))
    expected = Ridge(1e4, fit_intercept=False).fit(rows, np.eye(10)[y]).predict(queries)
    found = fitted({"preset": "ranpac", "random_features": hidden, "ridge": 1e4}).scores(QUERIES)
    np.testing.assert_allclose(found, expected, atol=1e-8)


@pytest.mark.parametrize("rows", [50, 600], ids=["fewer rows than features", "more"])
def test_each_ridge_is_judged_on_the_last_fifth(rows):
    ridges, cut, targets = np.array([1.0, 1e3]), rows * 4 // 5, np.eye(10)[y[:rows]]
    answers = [Ridge(each, fit_intercept=False).fit(X[:cut], targets[:cut]).predict(X[cut:rows]) for each in ridges]
    expected = [((each - targets[cut:]) ** 2).sum() for each in answers]
    np.testing.assert_allclose(held_out_errors(X[:rows], y[:rows], ridges), expected)


@pytest.mark.parametrize("unit", [1e-4, 1, 1e6])
def test_the_chosen_ridge_suits_any_unit(unit):
    found = fitted({"preset": "ranpac", "random_features": 600}, unit * X).predict(unit * QUERIES)
    assert np.mean(found == ANSWERS) > 0.93  # with as many features as rows, a wrong ridge is ruinous


@pytest.mark.parametrize("entry", EXACT, ids=str)
@given(order=st.permutations(range(10)), size=st.integers(1, 9), by_class=st.booleans(), in_own_units=st.booleans())
def test_any_order_ends_with_the_answers_of_one_fit(entry, order, size, by_class, in_own_units):
    in_own_units &= entry["preset"] != "ranpac"  # whose scaling is that of its first step
    classifier = CLASSIFIERS.read(entry).for_features(in_own_units)
    step = np.array(order)[y if by_class else np.arange(len(y)) % 10] // size
    stepwise, at_once = InSteps(Vectors(X), step).fit(classifier, y, 0), Vectors(X).fit(classifier, y, 0)
    found, expected = (each.answer(QUERIES, np.arange(10)) for each in (stepwise, at_once))
    np.testing.assert_array_equal(found.predicted, expected.predicted)
    np.testing.assert_allclose(found.scores, expected.scores, atol=1e-4)


@pytest.mark.parametrize("entry", [*EXACT[:3], {"preset": "ranpac", "random_features": 50}, "subspace_lvq"], ids=str)
@pytest.mark.parametrize("in_own_units", [False, True])
@pytest.mark.filterwarnings("error")
def test_single_rows_constant_columns_and_gaps_do_no_harm(entry, in_own_units):
    rows, labels = np.array([[9.0, 0, 3, np.nan], [0, 9, 3, np.nan]]), np.array(["a", "b"])
    trained = fitted(entry, rows, labels, in_own_units)
    assert trained.predict(np.array([[8, 1, np.nan, np.nan], [1, 8, 3, 0]])).tolist() == ["a", "b"]


@pytest.mark.parametrize("entry", ["streaming_lda", "fecam", "subspace_lvq", EXACT[3]], ids=str)
def test_too_many_features_for_a_covariance_are_refused(entry):
    with pytest.raises(InputError, match="reduce"):
        fitted(entry, np.eye(2, 10_001), np.arange(2))
