"""From the distances to the prototypes to a score for each class."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np


class Decision(ABC):
    needs_sharpness: ClassVar[bool]  # its exponents have the unit of the distances

    @abstractmethod
    def exponents(self, distances: np.ndarray, prototype_classes: np.ndarray, n_classes: int) -> np.ndarray:
        """Of a softmax, with shape (samples, classes), from squared distances of shape (samples, prototypes)."""


@dataclass(frozen=True)
class NearestPrototype(Decision):
    """Classes differ by their distances. GLVQ's relative margin would rank badly: it shrinks beyond the prototypes."""

    needs_sharpness = True

    def exponents(self, distances: np.ndarray, prototype_classes: np.ndarray, n_classes: int) -> np.ndarray:
        return -_by_class(np.minimum, distances, prototype_classes, n_classes, np.inf)


@dataclass(frozen=True)
class Mixture(Decision):
    """RSLVQ's probabilities: eq. 3, summed over a class's prototypes."""

    needs_sharpness = False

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
