"""From the distances to the prototypes to a score for each class."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


class Decision(ABC):
    @abstractmethod
    def scores(self, by_class: Sequence[np.ndarray]) -> np.ndarray:
        """Shape (samples, classes), from each class's squared distances of shape (samples, its prototypes)."""

    def confidences(self, scores: np.ndarray) -> np.ndarray:
        return scores


@dataclass(frozen=True)
class NearestPrototype(Decision):
    """The margin (d_other - d_class) / (d_other + d_class), from the nearest prototypes of the class and another."""

    def scores(self, by_class: Sequence[np.ndarray]) -> np.ndarray:
        own = np.column_stack([distances.min(axis=1, initial=np.inf) for distances in by_class])
        ranked = np.sort(np.column_stack([own, np.full(len(own), np.inf)]), axis=1)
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

    def scores(self, by_class: Sequence[np.ndarray]) -> np.ndarray:
        logs = np.column_stack([np.logaddexp.reduce(d / (-2 * self.variance), axis=1) for d in by_class])
        logs -= logs.max(axis=1, keepdims=True)
        return logs - np.logaddexp.reduce(logs, axis=1, keepdims=True)

    def confidences(self, scores: np.ndarray) -> np.ndarray:
        return np.exp(scores)
