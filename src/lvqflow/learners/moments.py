"""The training data's running mean and variances, over the values that are present."""

import numpy as np

from lvqflow.learners.gaps import has_gaps, with_mean_in_gaps
from lvqflow.learners.prototypes import PrototypeModel

_BLOCK_ROWS = 256


def update_moments(model: PrototypeModel, X: np.ndarray, weights: np.ndarray) -> None:
    for first in range(0, len(X), _BLOCK_ROWS):
        rows = slice(first, first + _BLOCK_ROWS)
        _add_block(model, X[rows], weights[rows])


def filled(X: np.ndarray, weights: np.ndarray, fallback: np.ndarray) -> np.ndarray:
    """With each feature's mean in its gaps, or the fallback's entry if it has no value. Only starts use this."""
    if not has_gaps(X):
        return X
    missing = np.isnan(X)
    weight = weights @ ~missing
    mean = np.divide(weights @ np.where(missing, 0, X), weight, out=fallback.copy(), where=weight > 0)
    return with_mean_in_gaps(X, mean)


def _add_block(model: PrototypeModel, X: np.ndarray, weights: np.ndarray) -> None:
    if model.weight_present is None and not has_gaps(X):
        mean = weights @ X / weights.sum()
        variances = weights @ (X - mean) ** 2 / weights.sum()
        share = weights.sum() / (model.weight_seen + weights.sum())
    else:
        mean, variances, share = _moments_with_gaps(model, X, weights)
    model.weight_seen += float(weights.sum())
    shift = mean - model.mean
    model.variances = (1 - share) * model.variances + share * variances + share * (1 - share) * shift**2
    model.mean = model.mean + share * shift


def _moments_with_gaps(
    model: PrototypeModel, X: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Per feature: the block's mean and variance, and its share of all the weight so far."""
    missing = np.isnan(X)
    if model.weight_present is None:
        model.weight_present = np.full(X.shape[1], model.weight_seen)
    weight = weights @ ~missing
    model.weight_present = model.weight_present + weight
    divisor = np.where(weight > 0, weight, 1)
    mean = weights @ np.where(missing, 0, X) / divisor
    variances = weights @ np.where(missing, 0, X - mean) ** 2 / divisor
    return mean, variances, weight / np.where(weight > 0, model.weight_present, 1)
