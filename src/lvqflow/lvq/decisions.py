"""From the distances to the prototypes to a probability for each class, by a softmax."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist
from typing import ClassVar

import numpy as np

_MOST_SAMPLES, _AT_ONCE = 1000, 256
_LOG_RANGE = (-8.0, 8.0)  # in units of the typical lead
_MOST_LEAD = 20  # times the typical one, so that one wild row cannot make all answers unsure


class Decision(ABC):
    needs_inverse_temperature: ClassVar[bool]  # its exponents have the unit of the distances

    @abstractmethod
    def exponents(self, distances: np.ndarray, prototype_classes: np.ndarray, n_classes: int) -> np.ndarray:
        """Of a softmax, with shape (samples, classes), from squared distances of shape (samples, prototypes)."""


@dataclass(frozen=True)
class NearestPrototype(Decision):
    """Classes differ by their distances. GLVQ's relative margin would rank badly: it shrinks beyond the prototypes."""

    needs_inverse_temperature = True

    def exponents(self, distances: np.ndarray, prototype_classes: np.ndarray, n_classes: int) -> np.ndarray:
        return -_by_class(np.minimum, distances, prototype_classes, n_classes, np.inf)


@dataclass(frozen=True)
class Mixture(Decision):
    """RSLVQ's probabilities: eq. 3, summed over a class's prototypes."""

    needs_inverse_temperature = False

    variance: float  # the paper's v_soft

    def exponents(self, distances: np.ndarray, prototype_classes: np.ndarray, n_classes: int) -> np.ndarray:
        return _by_class(np.logaddexp, distances / (-2 * self.variance), prototype_classes, n_classes, -np.inf)


def _by_class(
    join: np.ufunc, values: np.ndarray, prototype_classes: np.ndarray, n_classes: int, without_prototypes: float
) -> np.ndarray:
    """Join the columns of each class, which stand together."""
    firsts = np.flatnonzero(np.diff(prototype_classes, prepend=-1))
    joined = np.full((len(values), n_classes), without_prototypes)
    joined[:, prototype_classes[firsts]] = join.reduceat(values, firsts, axis=1)
    return joined


def log_probabilities(exponents: np.ndarray) -> np.ndarray:
    logs = exponents - exponents.max(axis=1, keepdims=True)
    return logs - np.logaddexp.reduce(logs, axis=1, keepdims=True)


def fitted_inverse_temperature(
    exponents_of: Callable[[np.ndarray], np.ndarray], y: np.ndarray, weights: np.ndarray
) -> float:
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

    def slope(log_inverse_temperature: float) -> float:
        odds = np.exp(np.exp(log_inverse_temperature) * behind)
        return weights @ (np.einsum("ij,ij->i", odds, behind) / odds.sum(axis=1)) - observed

    return inverse_temperature_at_root(slope, _LOG_RANGE, tolerance=1e-6) / unit


def inverse_temperature_from_error(error: float, samples: float, separation: float) -> float:
    """Without the training rows: that of two Gaussians which overlap by the error, a squared `separation` apart."""
    overlap = min((error * samples + 1) / (samples + 2), 0.45)
    return 2 * NormalDist().inv_cdf(overlap) ** 2 / separation


def inverse_temperature_at_root(
    rising: Callable[[float], float], log_range: tuple[float, float], tolerance: float
) -> float:
    """`rising` is a function of its logarithm. If that has no root in the range, the nearer end is taken."""
    from scipy.optimize import brentq  # only here, since planning imports this file

    low, high = log_range
    if rising(low) >= 0:
        return float(np.exp(low))
    if rising(high) <= 0:
        return float(np.exp(high))
    return float(np.exp(brentq(rising, low, high, xtol=tolerance)))
