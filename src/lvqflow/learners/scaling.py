"""The features' scales, and whether they differ too much for Euclidean distances."""

import numpy as np

_ROUNDING = 1e-12  # a deviation below this share of the mean is that of a constant
_DROWNED_BELOW = 0.1  # of the largest deviation
_FEW_FEATURES = 10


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
