"""The features' means and scales, over the values that are present."""

import numpy as np

_BLOCK_ROWS = 256
_ROUNDING = 1e-12  # a deviation below this share of the mean is that of a constant
_DROWNED_BELOW = 0.1  # of the largest deviation
_FEW_FEATURES = 10


def has_missing(X: np.ndarray) -> bool:
    return bool(X.size and np.isnan(X.min()))


def present_mean(X: np.ndarray) -> np.ndarray:
    """Each feature's mean over the values that are present, or 0 without any. X is not copied."""
    return _present_sums(X) / _present_counts(X)


def present_moments(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """That mean, and the variance about it."""
    counts = _present_counts(X)
    mean = _present_sums(X) / counts
    return mean, sum(np.nansum((block - mean) ** 2, axis=0) for block in _blocks(X)) / counts


def mean_imputed(X: np.ndarray, mean: np.ndarray | None = None) -> np.ndarray:
    """By default, its own mean."""
    if not has_missing(X):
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


def varies(mean: np.ndarray, variances: np.ndarray) -> np.ndarray:
    return np.sqrt(variances) > _ROUNDING * np.abs(mean)


def deviations(mean: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Standard deviations, and 1 for constant features."""
    return np.where(varies(mean, variances), np.sqrt(variances), 1)


def softened_deviations(variances: np.ndarray) -> np.ndarray:
    """Softened by the median, so that almost constant features are not blown up."""
    varying = variances[variances > 0]
    return np.sqrt(variances + np.median(varying)) if len(varying) else np.ones_like(variances)


def few_features_dominate(mean: np.ndarray, variances: np.ndarray) -> bool:
    """Whether many features hardly count in a distance. Rare pixels or bins among many of one unit are no such case."""
    varying = variances[varies(mean, variances)]
    if len(varying) < 2:
        return False
    shares = varying / varying.max()
    if shares.sum() ** 2 / (shares**2).sum() < _FEW_FEATURES:  # how many features really count
        return bool(np.mean(shares < _DROWNED_BELOW**2) >= 1 / 4)
    return bool(np.mean(shares < _DROWNED_BELOW**4) >= 1 / 2)
