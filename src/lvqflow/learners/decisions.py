"""From the distances to the prototypes to a score for each class."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np


class Decision(ABC):
    @abstractmethod
    def scores(self, distances: np.ndarray, prototype_classes: np.ndarray, n_classes: int) -> np.ndarray:
        """Shape (samples, classes), from squared distances of shape (samples, prototypes)."""

    def confidences(self, scores: np.ndarray) -> np.ndarray:
        return scores


@dataclass(frozen=True)
class NearestPrototype(Decision):
    """The margin (d_other - d_class) / (d_other + d_class), from the nearest prototypes of the class and another."""

    def scores(self, distances: np.ndarray, prototype_classes: np.ndarray, n_classes: int) -> np.ndarray:
        own = _by_class(np.minimum, distances, prototype_classes, n_classes, np.inf)
        ranked = np.partition(np.column_stack([own, np.full(len(own), np.inf)]), 1, axis=1)
        nearest, second_nearest = ranked[:, :1], ranked[:, 1:2]
        other = np.where(own == nearest, second_nearest, nearest)
        with np.errstate(invalid="ignore"):
            margins = (other - own) / (other + own)
        # The quotient is undefined if both distances are 0, or if a class has no prototypes and so is infinitely far.
        limits = np.select([other > own, other < own], [1.0, -1.0], default=0.0)
        return np.where(np.isnan(margins), limits, margins)


@dataclass(frozen=True)
class Mixture(Decision):
    """RSLVQ's log probabilities: eq. 3, summed over a class's prototypes."""

    variance: float  # the paper's v_soft

    def scores(self, distances: np.ndarray, prototype_classes: np.ndarray, n_classes: int) -> np.ndarray:
        logs = _by_class(np.logaddexp, distances / (-2 * self.variance), prototype_classes, n_classes, -np.inf)
        logs -= logs.max(axis=1, keepdims=True)
        return logs - np.logaddexp.reduce(logs, axis=1, keepdims=True)

    def confidences(self, scores: np.ndarray) -> np.ndarray:
        return np.exp(scores)


def _by_class(
    join: np.ufunc, values: np.ndarray, prototype_classes: np.ndarray, n_classes: int, without_prototypes: float
) -> np.ndarray:
    """Join the columns of each class, which stand together."""
    firsts = np.flatnonzero(np.diff(prototype_classes, prepend=-1))
    joined = np.full((len(values), n_classes), without_prototypes)
    joined[:, prototype_classes[firsts]] = join.reduceat(values, firsts, axis=1)
    return joined
