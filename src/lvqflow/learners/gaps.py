"""Missing values, for the methods that cannot pass over them: each counts as its feature's mean."""

import numpy as np

_BLOCK_ROWS = 256


def present_moments(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each feature's mean and variance over the values that are present, or 0 without any. X is not copied."""
    blocks = [X[first : first + _BLOCK_ROWS] for first in range(0, len(X), _BLOCK_ROWS)]
    counts = np.maximum(sum((~np.isnan(block)).sum(axis=0) for block in blocks), 1)
    mean = sum(np.nansum(block, axis=0, dtype=float) for block in blocks) / counts
    return mean, sum(np.nansum((block - mean) ** 2, axis=0) for block in blocks) / counts


def with_mean_in_gaps(X: np.ndarray, mean: np.ndarray | None = None) -> np.ndarray:
    """By default, its own mean."""
    if not X.size or not np.isnan(X.min()):
        return X
    if mean is None:
        mean, _ = present_moments(X)
    return np.where(np.isnan(X), mean.astype(X.dtype), X)
