"""Reading a learned metric."""

import numpy as np
import pytest
from sklearn.datasets import load_iris, load_wine
from sklearn.feature_selection import RFE, SelectFromModel
from sklearn.preprocessing import scale

from lvqflow import GMLVQ, GRLVQ, LGMLVQ, LMRSLVQ, MRSLVQ, RSLVQ

every_kind = pytest.mark.parametrize("kind", [GRLVQ, GMLVQ, LGMLVQ, MRSLVQ, LMRSLVQ])
X, y = load_wine(return_X_y=True)
IRIS, SPECIES = load_iris(return_X_y=True)


def noisy_iris(seed):
    return np.column_stack([IRIS, np.random.default_rng(seed).normal(size=(150, 16))])


@every_kind
def test_nothing_that_is_read_depends_on_units(kind):
    other = X * np.logspace(-4, 4, 13) + 7
    model, converted = kind().fit(X, y), kind().fit(other, y)
    for name in ("feature_importances_", "relevance_matrix_", "eigenvalues_"):
        np.testing.assert_allclose(getattr(converted, name), getattr(model, name), atol=1e-3)
    np.testing.assert_allclose(converted.project(other, 2), model.project(X, 2), atol=1e-2)


@every_kind
def test_matrix_eigenvalues_and_projection_agree_with_numpy(kind):
    model = kind().fit(X, y)
    matrix, Z = model.relevance_matrix_, scale(X)
    values, vectors = np.linalg.eigh(matrix)
    assert np.trace(matrix) == pytest.approx(1)
    np.testing.assert_allclose(np.diag(matrix), model.feature_importances_)
    np.testing.assert_allclose(model.eigenvalues_, values[::-1], atol=1e-12)
    np.testing.assert_allclose(
        np.abs(model.project(X, 2)), np.abs(Z @ vectors * np.sqrt(np.abs(values)))[:, :-3:-1], atol=1e-8
    )
    np.testing.assert_allclose((model.project(X) ** 2).sum(axis=1), np.einsum("ij,jk,ik->i", Z, matrix, Z))
    with pytest.raises(ValueError, match="from 1 to 13"):
        model.project(X, 14)


@pytest.mark.parametrize("kind", [LGMLVQ, LMRSLVQ])
def test_local_matrices_give_the_models_answers(kind):
    model = kind(prototypes_per_class=2, matrix_per="prototype", rank=3, random_state=0).fit(X, y)
    offsets = (X[:, None] - model.prototypes_) / X.std(axis=0)
    distances = np.einsum("ikf,kfg,ikg->ik", offsets, model.local_relevance_matrices_, offsets)
    np.testing.assert_array_equal(model.matrix_labels_[distances.argmin(axis=1)], model.predict(X))
    np.testing.assert_allclose(model.local_relevance_matrices_.mean(axis=0), model.relevance_matrix_, atol=1e-12)
    assert model.omega_.shape == (6, 3, 13)


@pytest.mark.parametrize("kind", [RSLVQ, GRLVQ, GMLVQ, LGMLVQ])
def test_evidence_sums_to_the_difference_of_the_distances(kind):
    model = kind(scale=kind is not RSLVQ).fit(X, y)._model
    distances = model.distances(X[:1])[0]
    assert model.evidence(X[0], 0, 2).sum() == pytest.approx(distances[2] - distances[0])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", [GRLVQ, GMLVQ])
def test_noise_gets_under_a_tenth_of_the_relevance(kind, seed):
    assert kind().fit(scale(noisy_iris(seed)), SPECIES).relevances_[4:].sum() < 0.1


@every_kind
def test_feature_selectors_find_the_petals_whatever_their_unit(kind):
    data = noisy_iris(0) * np.repeat([1000, 0.001], [4, 16])
    assert RFE(kind(), n_features_to_select=2, step=6).fit(data, SPECIES).get_support(True).tolist() == [2, 3]
    assert {2, 3} <= set(SelectFromModel(kind()).fit(data, SPECIES).get_support(True)) <= {0, 1, 2, 3}


@pytest.mark.parametrize("kind", [LGMLVQ, LMRSLVQ])
def test_features_that_matter_only_together_are_found(kind):
    data = np.random.default_rng(0).normal(size=(1200, 6))
    labels = data[:, 0] * data[:, 1] > 0
    model = kind().fit(data[::2], labels[::2])
    assert model.score(data[1::2], labels[1::2]) > 0.9
    assert model.feature_importances_[:2].min() > 4 * model.feature_importances_[2:].max()
