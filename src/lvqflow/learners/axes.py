"""Where a matrix starts: on the differences between prototypes first, then on the data's main axes."""

from functools import cached_property

import numpy as np

_POWER_ROUNDS = 3
_MOST_SAMPLES = 2000
_BLOCK_ROWS = 4096
_ROUNDING = 1e-5  # of a singular value, as a share of the largest


def quick_projection(X: np.ndarray, prototypes: np.ndarray, rank: int, rng: np.random.Generator) -> np.ndarray:
    """Orthonormal rows, also from a single sample. For the on-line solver."""
    if rank >= X.shape[1]:
        return np.eye(X.shape[1], dtype=X.dtype)
    sample = X[rng.permutation(len(X))[:_MOST_SAMPLES]]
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

    def __init__(self, X: np.ndarray, weights: np.ndarray, rng: np.random.Generator) -> None:
        self._X, self._weights, self._rng = X, weights, rng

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
        if min(X.shape) > _MOST_SAMPLES:
            sampled = self._rng.permutation(len(X))[:_MOST_SAMPLES]
            X, weights = X[sampled], weights[sampled]
        roots = np.sqrt(weights / weights.sum())[:, None]
        if len(X) < X.shape[1]:
            X = X * roots
            return np.linalg.eigh(X @ X.T)[1].T[::-1] @ X
        covariance = np.zeros((X.shape[1], X.shape[1]))
        for first in range(0, len(X), _BLOCK_ROWS):
            block = X[first : first + _BLOCK_ROWS] * roots[first : first + _BLOCK_ROWS]
            covariance += block.T @ block
        variances, directions = np.linalg.eigh(covariance)
        return (directions * np.sqrt(np.maximum(variances, 0))).T[::-1]


def _leading_directions(rows: np.ndarray, size: float | np.floating) -> np.ndarray:
    """An orthonormal basis of the rows, without directions that are only rounding beside `size`."""
    _, lengths, directions = np.linalg.svd(rows, full_matrices=False)
    return with_fixed_signs(directions[lengths > _ROUNDING * size])
