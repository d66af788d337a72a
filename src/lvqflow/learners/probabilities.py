"""Probabilities for the learners that have none of their own: a softmax, whose sharpness is an inverse temperature."""

from collections.abc import Callable
from statistics import NormalDist

import numpy as np

_MOST_SAMPLES, _AT_ONCE = 1000, 256
_LOG_RANGE = (-8.0, 8.0)  # in units of the typical lead
_MOST_LEAD = 20  # times the typical one, so that one wild row cannot make all answers unsure


def log_probabilities(exponents: np.ndarray) -> np.ndarray:
    logs = exponents - exponents.max(axis=1, keepdims=True)
    return logs - np.logaddexp.reduce(logs, axis=1, keepdims=True)


def fitted_sharpness(exponents_of: Callable[[np.ndarray], np.ndarray], y: np.ndarray, weights: np.ndarray) -> float:
    """The most likely for the training labels. Platt's doubt in each label keeps it finite where all are right.

    `exponents_of` takes the numbers of training rows.
    """
    rows = np.random.default_rng(0).permutation(len(y))[:_MOST_SAMPLES]
    exponents = np.concatenate([exponents_of(part) for part in np.array_split(rows, len(rows) // _AT_ONCE + 1)])
    y, weights = y[rows], weights[rows]
    placed = np.isfinite(exponents).all(axis=0)  # a class may have no prototypes
    behind = exponents[:, placed] - exponents.max(axis=1, keepdims=True)
    leads = -np.sort(behind, axis=1)[:, -2:-1]
    if not (leads > 0).any():
        return 1.0
    unit = float(np.median(leads[leads > 0]))
    behind = np.asfortranarray(behind / np.maximum(unit, leads / _MOST_LEAD))  # so that rows sum quickly
    own, doubt = behind[np.arange(len(y)), np.cumsum(placed)[y] - 1], 1 / (weights.sum() + 2)
    observed = weights @ ((1 - doubt) * own + doubt * (behind.sum(axis=1) - own) / (placed.sum() - 1))

    def slope(log_sharpness: float) -> float:
        odds = np.exp(np.exp(log_sharpness) * behind)
        return weights @ (np.einsum("ij,ij->i", odds, behind) / odds.sum(axis=1)) - observed

    return sharpness_at_root(slope, _LOG_RANGE, tolerance=1e-6) / unit


def sharpness_from_error(error: float, samples: float, separation: float) -> float:
    """Without the training rows: that of two Gaussians which overlap by the error, a squared `separation` apart."""
    overlap = min((error * samples + 1) / (samples + 2), 0.45)
    return 2 * NormalDist().inv_cdf(overlap) ** 2 / separation


def sharpness_at_root(rising: Callable[[float], float], log_range: tuple[float, float], tolerance: float) -> float:
    """`rising` is a function of the sharpness's logarithm. If it has no root in the range, the nearer end is taken."""
    from scipy.optimize import brentq  # only here, since planning imports this file

    low, high = log_range
    if rising(low) >= 0:
        return float(np.exp(low))
    if rising(high) <= 0:
        return float(np.exp(high))
    return float(np.exp(brentq(rising, low, high, xtol=tolerance)))
