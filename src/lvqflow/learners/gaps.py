"""Missing values. For a method that cannot pass over them, each counts as its feature's mean."""

import numpy as np

_BLOCK_ROWS = 256


def has_gaps(X: np.ndarray) -> bool:
    return bool(X.size and np.isnan(X.min()))


def present_mean(X: np.ndarray) -> np.ndarray:
    """Each feature's mean over the values that are present, or 0 without any. X is not copied."""
    return _present_sums(X) / _present_counts(X)


def present_moments(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """That mean, and the variance about it."""
    counts = _present_counts(X)
    mean = _present_sums(X) / counts
    return mean, sum(np.nansum((block - mean) ** 2, axis=0) for block in _blocks(X)) / counts


def with_mean_in_gaps(X: np.ndarray, mean: np.ndarray | None = None) -> np.ndarray:
    """By default, its own mean."""
    if not has_gaps(X):
        return X
    if mean is None:
        mean = present_mean(X)
    return np.where(np.isnan(X), mean.astype(X.dtype), X)


def _present_sums(X: np.ndarray) -> np.ndarray:
    return np.asarray(sum(np.nansum(block, axis=0, dtype=float) for block in _blocks(X)))


def _present_counts(X: np.ndarray) -> np.ndarray:
    """At least 1, since they divide."""
    return np.maximum(sum((~np.isnan(block)).sum(axis=0) for block in _blocks(X)), 1)


def _blocks(X: np.ndarray) -> list[np.ndarray]:
    return [X[first : first + _BLOCK_ROWS] for first in range(0, len(X), _BLOCK_ROWS)]
