"""Principal components, as a fixed step before a classifier."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lvqflow.learners.axes import with_fixed_signs
from lvqflow.learners.gaps import present_moments
from lvqflow.learners.scaling import deviations

_BLOCK_VALUES = 1 << 23
_MOST_WORK_FOR_EXACT = 2e10  # rows x features x the smaller of the two; some seconds
_POWER_ROUNDS, _SPARE_AXES = 8, 100  # standardised features have many axes of nearly the same variance


@dataclass(frozen=True)
class Projection:
    """A missing value counts as its feature's mean."""

    mean: np.ndarray
    scales: np.ndarray  # all 1 unless the features are standardised first
    axes: np.ndarray  # (components, features), orthonormal
    variances: np.ndarray  # of the training rows along them

    def apply(self, X: np.ndarray) -> np.ndarray:
        return np.concatenate([block @ self.axes.T for block in _standardised(X, self.mean, self.scales)])


def fit_projection(X: np.ndarray, components: int, standardise: bool, seed: int) -> Projection:
    """There are at most as many components as features, and fewer than rows."""
    mean, variances = present_moments(X)
    scales = deviations(mean, variances) if standardise else np.ones_like(mean)
    mean, scales = mean.astype(X.dtype), scales.astype(X.dtype)
    components = max(1, min(components, len(X) - 1, X.shape[1]))
    if X.size * min(X.shape) <= _MOST_WORK_FOR_EXACT:
        axes, variances = _exact_axes(np.concatenate(list(_standardised(X, mean, scales))), components)
    else:
        axes, variances = _randomised_axes(X, mean, scales, components, np.random.default_rng(seed))
    return Projection(mean, scales, np.ascontiguousarray(axes, X.dtype), variances)


def _exact_axes(Z: np.ndarray, components: int) -> tuple[np.ndarray, np.ndarray]:
    from sklearn.decomposition import PCA

    with np.errstate(invalid="ignore"):  # the shares of variance, if all rows are alike
        pca = PCA(components, svd_solver="full", copy=False).fit(Z)
    return pca.components_, pca.explained_variance_


def _randomised_axes(
    X: np.ndarray, mean: np.ndarray, scales: np.ndarray, components: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Subspace iteration (Halko, Martinsson & Tropp), block by block. scikit-learn's needs a centred copy of X."""
    basis = rng.standard_normal((X.shape[1], min(components + _SPARE_AXES, *X.shape))).astype(X.dtype)
    for _ in range(_POWER_ROUNDS):
        basis = np.linalg.qr(sum(block.T @ (block @ basis) for block in _standardised(X, mean, scales)))[0]
    within = np.concatenate([block @ basis for block in _standardised(X, mean, scales)], dtype=float)
    variances, turns = np.linalg.eigh(within.T @ within / (len(X) - 1))
    return with_fixed_signs((basis @ turns).T[::-1][:components]), variances[::-1][:components]


def _standardised(X: np.ndarray, mean: np.ndarray, scales: np.ndarray) -> Iterator[np.ndarray]:
    size = max(1, _BLOCK_VALUES // X.shape[1])
    for first in range(0, max(len(X), 1), size):
        block = X[first : first + size] - mean
        block /= scales
        block[np.isnan(block)] = 0
        yield block
