"""The data's main axes: as the start of a learned matrix, and as a fixed step before a classifier."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from lvqflow.core.blocks import SMALL_VALUES, Blocks, Table, by_blocks
from lvqflow.lvq.scaling import deviations, has_missing, present_moments

_POWER_ROUNDS = 3
MOST_SAMPLES_FOR_AXES = 2000  # they come from a Gram or covariance matrix of so many at most
_BLOCK_ROWS = 4096
_ROUNDING = 1e-5  # of a singular value, as a share of the largest
_MOST_FEATURES_FOR_COVARIANCE = 2000
_MOST_WORK_FOR_EXACT = 2e10  # rows x features x the smaller of the two; some seconds
_PROJECTION_ROUNDS, SPARE_AXES = 6, 100  # standardised features have many axes of nearly the same variance


def quick_projection(X: Table, prototypes: np.ndarray, rank: int, rng: np.random.Generator) -> np.ndarray:
    """Orthonormal rows, also from a single sample. For the on-line solver."""
    if rank >= X.shape[1]:
        return np.eye(X.shape[1], dtype=X.dtype)
    sample = X[rng.permutation(len(X))[:MOST_SAMPLES_FOR_AXES]]
    sample -= sample.mean(axis=0)
    axes = rng.standard_normal((X.shape[1], rank)).astype(X.dtype)
    for _ in range(_POWER_ROUNDS):
        axes = np.linalg.qr(sample.T @ (sample @ axes))[0]
    between = np.linalg.svd(prototypes - prototypes.mean(axis=0), full_matrices=False)[2][: len(prototypes) - 1]
    return np.ascontiguousarray(np.linalg.qr(np.hstack([between.T, axes]))[0][:, :rank].T)


def with_fixed_signs(rows: np.ndarray) -> np.ndarray:
    """An eigenvector's sign is arbitrary, so make each one's largest entry positive."""
    largest = rows[np.arange(len(rows)), np.abs(rows).argmax(axis=1)]
    return rows * np.sign(largest)[:, None]


class MainAxes:
    """The principal components of weighted, centred samples. Only a table that is large both ways is sampled."""

    def __init__(self, X: Table, weights: np.ndarray, rng: np.random.Generator) -> None:
        self._X, self._weights, self._rng = Blocks.of(X), weights, rng

    def dimension(self) -> float:
        """How many directions the data really fills: the participation ratio of the axes' variances."""
        variances = (self.axes**2).sum(axis=1)
        return float(variances.sum() ** 2 / (variances**2).sum())

    def between(self, prototypes: np.ndarray) -> np.ndarray:
        """Orthonormal rows that span the differences between the prototypes."""
        return _leading_directions(prototypes - prototypes.mean(axis=0), np.linalg.norm(self.axes[0]))

    def projection(self, prototypes: np.ndarray, rank: int) -> np.ndarray:
        """Orthogonal rows along which the data has a mean variance of 1. Rows that the data does not fill are 0."""
        n_features = self._X.shape[1]
        if rank >= n_features:
            rows = np.eye(n_features)
        else:
            between = self.between(prototypes)[:rank]
            others = self.axes[:rank] - self.axes[:rank] @ between.T @ between
            rows = np.vstack([between, _leading_directions(others, np.linalg.norm(self.axes[0]))])[:rank]
        variance = ((self.axes @ rows.T) ** 2).sum() / len(rows)
        return np.pad(rows, ((0, min(rank, n_features) - len(rows)), (0, 0))) / np.sqrt(variance or 1)

    @cached_property
    def axes(self) -> np.ndarray:
        """Rows by falling length, which is the data's deviation along them."""
        X, weights = self._X, self._weights
        if min(X.shape) > MOST_SAMPLES_FOR_AXES:
            sampled = self._rng.permutation(len(X))[:MOST_SAMPLES_FOR_AXES]
            X, weights = Blocks.of(X[sampled]), weights[sampled]
        roots = np.sqrt(weights / weights.sum())[:, None]
        if len(X) < X.shape[1]:
            rows = X[:] * roots
            return np.linalg.eigh(rows @ rows.T)[1].T[::-1] @ rows
        variances, directions = np.linalg.eigh(*X.sum(_scatter, roots))
        return (directions * np.sqrt(np.maximum(variances, 0))).T[::-1]


def _scatter(X: np.ndarray, factors: np.ndarray) -> tuple[np.ndarray]:
    """X^T X in float64, with each row times its factor."""
    scatter = np.zeros((X.shape[1], X.shape[1]))
    for first in range(0, len(X), _BLOCK_ROWS):
        rows = X[first : first + _BLOCK_ROWS] * factors[first : first + _BLOCK_ROWS]
        scatter += rows.T @ rows
    return (scatter,)


def _leading_directions(rows: np.ndarray, size: float | np.floating) -> np.ndarray:
    """An orthonormal basis of the rows, without directions that are only rounding beside `size`."""
    _, lengths, directions = np.linalg.svd(rows, full_matrices=False)
    return with_fixed_signs(directions[lengths > _ROUNDING * size])


@dataclass(frozen=True)
class Projection:
    """A missing value counts as its feature's mean."""

    mean: np.ndarray
    scales: np.ndarray  # all 1 unless the features are standardised first
    axes: np.ndarray  # (components, features), orthonormal
    variances: np.ndarray  # of the training rows along them

    def apply(self, X: np.ndarray) -> np.ndarray:
        return by_blocks(self.of_block, X)

    def of_block(self, X: np.ndarray) -> np.ndarray:
        return _standardised(self.mean, self.scales, X) @ self.axes.T


def fit_projection(X: Table, components: int, standardise: bool, seed: int) -> Projection:
    """There are at most as many components as features, and fewer than rows."""
    X = Blocks.of(X)
    mean, variances = present_moments(X)
    scales = deviations(mean, variances) if standardise else np.ones_like(mean)
    mean, scales = mean.astype(X.dtype), scales.astype(X.dtype)
    components, Z = max(1, min(components, len(X) - 1, X.shape[1])), X.mapped(partial(_standardised, mean, scales))
    if X.size <= SMALL_VALUES and X.size * min(X.shape) <= _MOST_WORK_FOR_EXACT:
        axes, variances = _exact_axes(Z[:], components)
    elif X.shape[1] <= min(len(X), _MOST_FEATURES_FOR_COVARIANCE):
        axes, variances = _leading_axes(Z, components)
    else:
        axes, variances = _randomised_axes(Z, components, np.random.default_rng(seed))
    return Projection(mean, scales, np.ascontiguousarray(with_fixed_signs(axes), X.dtype), variances)


def _exact_axes(Z: np.ndarray, components: int) -> tuple[np.ndarray, np.ndarray]:
    from sklearn.decomposition import PCA

    with np.errstate(invalid="ignore"):  # the shares of variance, if all rows are alike
        pca = PCA(components, svd_solver="full", copy=False).fit(Z)
    return pca.components_, pca.explained_variance_


def _leading_axes(Z: Blocks, components: int) -> tuple[np.ndarray, np.ndarray]:
    """Of the covariance matrix, which takes one pass."""
    [scatter] = Z.sum(_scatter, np.ones((len(Z), 1)))
    variances, axes = np.linalg.eigh(scatter / (len(Z) - 1))
    return axes.T[::-1][:components], np.maximum(variances[::-1][:components], 0)


def _randomised_axes(Z: Blocks, components: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Subspace iteration (Halko, Martinsson & Tropp), block by block. scikit-learn's needs a centred copy of X.

    Lowering all eigenvalues by half the last one's spreads their ratios, and so saves rounds (Feng et al. 2024).
    """
    from scipy.linalg import qr, svdvals  # NumPy's works in float64, at half the speed

    basis = rng.standard_normal((Z.shape[1], min(components + SPARE_AXES, *Z.shape))).astype(Z.dtype)
    shift = 0.0
    for number in range(_PROJECTION_ROUNDS):
        [product] = Z.sum(partial(_scatter_times, basis))
        basis, factor = qr(product - shift * basis, mode="economic", overwrite_a=True)
        if number:  # the first basis was not orthonormal
            shift = max(shift, float(svdvals(factor)[-1] + shift) / 2)
    turns, variances = _leading_axes(Z.mapped(partial(_along, basis)), components)
    return turns @ basis.T, variances


def _along(basis: np.ndarray, Z: np.ndarray) -> np.ndarray:
    return Z @ basis


def _scatter_times(basis: np.ndarray, Z: np.ndarray) -> tuple[np.ndarray]:
    return (Z.T @ (Z @ basis),)


def _standardised(mean: np.ndarray, scales: np.ndarray, X: np.ndarray) -> np.ndarray:
    Z = X - mean
    Z /= scales
    if has_missing(Z):
        Z[np.isnan(Z)] = 0
    return Z
