"""The update rules, and the costs that they descend. A rule is the function f of eq. 1 in de Vries & Biehl:

    w_l <- w_l + rate * f_l * (x - w_l)

It gets the squared distance from a sample to each prototype, which prototypes carry the sample's label, and
its one parameter. It writes the strengths f, which arrive as zeros. Estimators, the workflow and the simulations
all use these same functions.

A cost serves the batch solver. It gets the squared distances of shape (samples, prototypes), which prototypes carry
each sample's label, and the rule's parameter. It returns each sample's cost, and its slope in each distance.
"""

import math
from collections.abc import Callable

import numpy as np

from lvqflow.core.compiled import callback, inlined

rule = callback("void(float64[::1], boolean[::1], float64, float64[::1])")
PHI_SLOPE = 4 / math.sqrt(2 * math.pi)  # the paper's c
_TRACKING_PULL = 0.05

CostFunction = Callable[[np.ndarray, np.ndarray, float], tuple[np.ndarray, np.ndarray]]
_LEAST_EXPONENT = -40  # below it a term is lost in rounding, and its products would be slow subnormal numbers


@inlined
def nearest_pair(distances: np.ndarray, correct: np.ndarray) -> tuple[int, int]:
    """The nearest prototype with the sample's label, and the nearest with another."""
    right = wrong = 0
    to_right = to_wrong = math.inf
    for k in range(len(distances)):  # without branches, which the processor could not predict
        if_right = distances[k] if correct[k] else math.inf
        if_wrong = math.inf if correct[k] else distances[k]
        right, to_right = k if if_right < to_right else right, min(to_right, if_right)
        wrong, to_wrong = k if if_wrong < to_wrong else wrong, min(to_wrong, if_wrong)
    return right, wrong


@rule
def rslvq(distances: np.ndarray, correct: np.ndarray, softness: float, strengths: np.ndarray) -> None:
    """Robust soft LVQ, eqs. 2 and 3, with Gaussians of variance `softness`."""
    right, wrong = nearest_pair(distances, correct)
    # Measuring from the nearest prototype leaves the ratios of eq. 3 alone, and no sum can underflow.
    least, least_correct = min(distances[right], distances[wrong]), distances[right]
    total = total_correct = 0.0
    for k in range(len(distances)):
        strengths[k] = math.exp((least - distances[k]) / (2 * softness))  # its density, until the total is known
        total += strengths[k]
        if correct[k]:
            total_correct += math.exp((least_correct - distances[k]) / (2 * softness))
    for k in range(len(distances)):
        p = strengths[k] / total
        p_correct = math.exp((least_correct - distances[k]) / (2 * softness)) / total_correct if correct[k] else 0
        strengths[k] = (p_correct - p) / softness


@rule
def rslvq_phi(distances: np.ndarray, correct: np.ndarray, softness: float, strengths: np.ndarray) -> None:
    """Eq. 4 for two prototypes, with the normal distribution function in place of the logistic (section 3)."""
    right, wrong = nearest_pair(distances, correct)
    z = (distances[right] - distances[wrong]) / (2 * PHI_SLOPE * softness)
    strengths[right] = math.erfc(-z / math.sqrt(2)) / 2 / softness
    strengths[wrong] = -strengths[right]


@rule
def lvq1(distances: np.ndarray, correct: np.ndarray, _: float, strengths: np.ndarray) -> None:
    """Kohonen's LVQ1: the winner is attracted if its label is right, and else repelled."""
    winner = np.argmin(distances)
    strengths[winner] = 1.0 if correct[winner] else -1.0


@rule
def lvq21(distances: np.ndarray, correct: np.ndarray, window: float, strengths: np.ndarray) -> None:
    """LVQ2.1: the nearest right and wrong prototypes move if the sample lies near their border.

    Near means that the ratio of the two distances is at least (1 - window) / (1 + window), so 1 is no window.
    """
    right, wrong = nearest_pair(distances, correct)
    near, far = min(distances[right], distances[wrong]), max(distances[right], distances[wrong])
    if near >= far * ((1 - window) / (1 + window)) ** 2:
        strengths[right], strengths[wrong] = 1.0, -1.0


@rule
def lfm(distances: np.ndarray, correct: np.ndarray, _: float, strengths: np.ndarray) -> None:
    """Learning from mistakes: LVQ2.1's move, for misclassified samples only."""
    right, wrong = nearest_pair(distances, correct)
    if distances[wrong] < distances[right]:
        strengths[right], strengths[wrong] = 1.0, -1.0


@inlined
def _descend_mu(distances: np.ndarray, right: int, wrong: int, steepness: float, strengths: np.ndarray) -> None:
    total = distances[right] + distances[wrong]
    if total > 0:
        mu = (distances[right] - distances[wrong]) / total
        odds = math.exp(-steepness * abs(mu))
        slope = 4 * odds / (1 + odds) ** 2
        strengths[right] = 2 * slope * distances[wrong] / total
        strengths[wrong] = -2 * slope * distances[right] / total


@rule
def glvq(distances: np.ndarray, correct: np.ndarray, steepness: float, strengths: np.ndarray) -> None:
    """Generalised LVQ: descend sigmoid(steepness * mu), where mu = (d+ - d-) / (d+ + d-).

    The gradient is multiplied by 2 (d+ + d-) / steepness, so that the step is at most 2 on any scale.
    """
    right, wrong = nearest_pair(distances, correct)
    _descend_mu(distances, right, wrong, steepness, strengths)


@rule
def glvq_tracking(distances: np.ndarray, correct: np.ndarray, steepness: float, strengths: np.ndarray) -> None:
    """GLVQ for a constant rate. The nearest right prototype is also drawn a little to every sample.

    The sigmoid gives up on samples far past the border, so without that it would never follow a class that has moved.
    """
    right, wrong = nearest_pair(distances, correct)
    _descend_mu(distances, right, wrong, steepness, strengths)
    strengths[right] += _TRACKING_PULL


def rslvq_cost(distances: np.ndarray, correct: np.ndarray, variance: float) -> tuple[np.ndarray, np.ndarray]:
    """-log P(label | x): eq. 2 of de Vries & Biehl, with the shares of eq. 3."""
    exponents = distances / (-2 * variance)
    log_total, shares = _mixture(exponents)
    log_correct, correct_shares = _mixture(np.where(correct, exponents, -np.inf))
    return log_total - log_correct, (correct_shares - shares) / (2 * variance)


def glvq_cost(distances: np.ndarray, correct: np.ndarray, steepness: float) -> tuple[np.ndarray, np.ndarray]:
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
