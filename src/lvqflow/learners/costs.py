"""The costs that the rules of rules.py descend, for many samples at once.

A cost gets the squared distances of shape (samples, prototypes), which prototypes carry each sample's label, and the
rule's parameter. It returns each sample's cost, and its slope in each distance.
"""

from collections.abc import Callable

import numpy as np

CostFunction = Callable[[np.ndarray, np.ndarray, float], tuple[np.ndarray, np.ndarray]]
_LEAST_EXPONENT = -40  # below it a term is lost in rounding, and its products would be slow subnormal numbers


def rslvq(distances: np.ndarray, correct: np.ndarray, variance: float) -> tuple[np.ndarray, np.ndarray]:
    """-log P(label | x): eq. 2 of de Vries & Biehl, with the shares of eq. 3."""
    exponents = distances / (-2 * variance)
    log_total, shares = _mixture(exponents)
    log_correct, correct_shares = _mixture(np.where(correct, exponents, -np.inf))
    return log_total - log_correct, (correct_shares - shares) / (2 * variance)


def glvq(distances: np.ndarray, correct: np.ndarray, steepness: float) -> tuple[np.ndarray, np.ndarray]:
    """sigmoid(steepness * mu), where mu = (d+ - d-) / (d+ + d-). It is scaled to a slope of 1 at the border."""
    rows = np.arange(len(distances))
    right = np.where(correct, distances, np.inf).argmin(axis=1)
    wrong = np.where(correct, np.inf, distances).argmin(axis=1)
    to_right, to_wrong = distances[rows, right], distances[rows, wrong]
    total = to_right + to_wrong
    total[total == 0] = np.inf  # a sample on both prototypes has no slope
    rise = np.tanh(steepness * (to_right - to_wrong) / total / 2)  # 2 sigmoid - 1, which cannot overflow
    slopes, steep = np.zeros_like(distances), 2 * (1 - rise**2) / total
    slopes[rows, right] = steep * to_wrong / total
    slopes[rows, wrong] = -steep * to_right / total
    return 2 * (1 + rise) / steepness, slopes


def _mixture(exponents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Per row, the log of the sum of the exponentials, and each one's share of that sum."""
    highest = exponents.max(axis=1, keepdims=True)
    below = exponents - highest
    terms = np.exp(below, where=below > _LEAST_EXPONENT, out=np.zeros_like(below))
    total = terms.sum(axis=1, keepdims=True)
    return (highest + np.log(total))[:, 0], terms / total
