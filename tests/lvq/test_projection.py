"""The main axes of a table, against scikit-learn's PCA."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA

from lvqflow.lvq import projection
from lvqflow.lvq.projection import MainAxes
from tests.support.blocks import shrink_blocks


@pytest.mark.parametrize("most_for_covariance", [0, 2000])
def test_a_large_table_gets_the_same_axes_without_a_copy(monkeypatch, most_for_covariance):
    shrink_blocks(monkeypatch, 200_000)
    monkeypatch.setattr(projection, "_MOST_FEATURES_FOR_COVARIANCE", most_for_covariance)
    rng = np.random.default_rng(0)
    wide = (100 + rng.normal(size=(20_000, 250)) / np.arange(1, 251)).astype(np.float32)
    projection.fit_projection(wide[:4000], 5, standardise=False, seed=0)  # loads its libraries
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


@given(st.integers(0, 10**6), st.sampled_from([(30, 6), (6, 30)]))
def test_main_axes_are_the_principal_components(seed, shape):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=shape) * rng.uniform(1, 3, shape[1])
    X -= X.mean(axis=0)
    axes, pca = MainAxes(X, np.ones(len(X)), rng), PCA().fit(X)
    assert axes.dimension() == pytest.approx(1 / np.sum(pca.explained_variance_ratio_**2))
    rows = axes.projection(np.zeros((2, shape[1])), 3)
    assert (X @ rows.T).var(axis=0).mean() == pytest.approx(1)
    np.testing.assert_allclose(np.abs(rows @ pca.components_[:3].T) / np.linalg.norm(rows[0]), np.eye(3), atol=1e-6)
