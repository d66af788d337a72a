"""A trained set of labelled prototypes, and how it classifies."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self, TypeVar

import numpy as np

from lvqflow.core.blocks import Table
from lvqflow.core.model import StorableModel, to_nearest
from lvqflow.lvq.decisions import (
    Decision,
    Mixture,
    NearestPrototype,
    fitted_inverse_temperature,
    inverse_temperature_from_error,
    log_probabilities,
)
from lvqflow.lvq.distances import Block
from lvqflow.lvq.metrics import Euclidean, Metric
from lvqflow.lvq.scaling import has_missing

_BLOCK_VALUES = 1 << 18  # which fit a processor's cache
_LEAST_BLOCK_ROWS = 128  # with fewer, preparing the prototypes for each block would outweigh the products
_MOST_PASSES_JUDGED = 1000

Which = TypeVar("Which", int, np.ndarray)  # one prototype, or one for each row


class LabelledPrototypes(StorableModel):
    """A model that answers by its distances to prototypes, and so can say why."""

    prototypes: np.ndarray
    prototype_classes: np.ndarray
    variances: np.ndarray  # of the training data

    @abstractmethod
    def standardised(self, X: np.ndarray) -> np.ndarray:
        """Centred, in the metric's scaled units, and in float64."""

    @abstractmethod
    def rows_at_once(self) -> int:
        """So many rows' distances take a bounded amount of memory."""

    @abstractmethod
    def distances(self, X: np.ndarray) -> np.ndarray:
        """Squared distances of shape (samples, prototypes)."""

    @abstractmethod
    def weigh(self, offsets: np.ndarray, prototype: int) -> np.ndarray:
        """Offsets from a prototype, times its relevance matrix."""

    def as_measured(self, X: np.ndarray) -> np.ndarray:
        """With the gaps filled, unless its distances leave them out."""
        return X

    def blocks(self, rows: int) -> list[slice]:
        size = self.rows_at_once()
        return [slice(first, first + size) for first in range(0, rows, size)]

    def class_centres(self) -> np.ndarray:
        return np.array([self.prototypes[self.prototype_classes == c].mean(axis=0) for c in range(self.n_classes)])

    def anchors(self) -> np.ndarray:
        return self.prototypes

    def novelty(self, X: np.ndarray) -> np.ndarray:
        """Without a learned metric: it ignores most directions, and a strange input may differ in just those."""
        return to_nearest(self.standardised(X), self.standardised(self.prototypes))

    def evidence(self, x: np.ndarray, winner: int, rival: int) -> np.ndarray:
        """Each feature's share of the distance to the rival's nearest prototype minus that to the winner's."""
        near, far = self.nearest_of(np.array([winner, rival]), self.distances(x[None])).tolist()
        return shares_of_lead(self.as_measured(x), self.prototypes, near, far, self.weigh)

    def nearest_of(self, classes: np.ndarray, distances: np.ndarray) -> np.ndarray:
        """The nearest prototype of each given class. There is a row of distances for each, or one for all."""
        return np.where(self.prototype_classes == classes[:, None], distances, np.inf).argmin(axis=1)


@dataclass
class PrototypeModel(LabelledPrototypes):
    n_classes: int
    prototypes: np.ndarray  # (prototypes, features); those of a class stand together
    prototype_classes: np.ndarray  # (prototypes,)
    # Weighted moments of all training data so far. They set the features' scales, and that of the softness.
    weight_seen: float
    mean: np.ndarray
    variances: np.ndarray
    weight_present: np.ndarray | None = None  # per feature, once a value has been missing
    metric: Metric = field(default_factory=Euclidean)
    decision: Decision = field(default_factory=NearestPrototype)
    inverse_temperature: float | None = None  # turns distances into log odds, if the decision needs that
    founders: np.ndarray | None = None  # see start.py
    samples_presented: int = 0
    learning_curve: list[float] = field(default_factory=list)
    diverged: bool = False
    converged: bool = True

    def rows_at_once(self) -> int:
        width = max(len(self.mean), len(self.prototypes) * self.metric.values_per_distance())
        return max(_LEAST_BLOCK_ROWS, _BLOCK_VALUES // width)

    def standardised(self, X: np.ndarray) -> np.ndarray:
        return self.metric.scaled(X - self.mean)

    def distances(self, X: np.ndarray) -> np.ndarray:
        block = Block.taking(self.standardised(X))
        return self.metric.measure(block, self.standardised(self.prototypes)).values / self.metric.gain()

    def weigh(self, offsets: np.ndarray, prototype: int) -> np.ndarray:
        return self.metric.weigh(offsets, prototype)

    def scores(self, X: np.ndarray) -> np.ndarray:
        exponents = self.inverse_temperature_in_use() * self._exponents(X)
        if self.metric.omega.ndim > 1 and has_missing(X):
            exponents /= np.sqrt(1 + np.isnan(X) @ self.doubt_by_gap())[:, None]
        return log_probabilities(exponents)

    def fit_inverse_temperature(self, X: Table, y: np.ndarray, weights: np.ndarray) -> None:
        if self.decision.needs_inverse_temperature:
            self.inverse_temperature = fitted_inverse_temperature(lambda rows: self._exponents(X[rows]), y, weights)

    def inverse_temperature_in_use(self) -> float:
        """A stream keeps no rows to fit it on, and nor does a file."""
        if not self.decision.needs_inverse_temperature:
            return 1
        if self.inverse_temperature is not None:
            return self.inverse_temperature
        later_errors = self.learning_curve[-min((len(self.learning_curve) + 1) // 2, _MOST_PASSES_JUDGED) :]
        return inverse_temperature_from_error(float(np.mean(later_errors or 0.5)), self.weight_seen, self.separation())

    def separation(self) -> float:
        """The mean squared distance from a prototype to the nearest of another class, or 1 without any."""
        is_rival = self.prototype_classes[:, None] != self.prototype_classes
        mean = float(np.where(is_rival, self.distances(self.prototypes), np.inf).min(axis=1).mean())
        return mean if 0 < mean < np.inf else 1

    def _exponents(self, X: np.ndarray) -> np.ndarray:
        exponents = np.empty((len(X), self.n_classes))
        for rows in self.blocks(len(X)):
            exponents[rows] = self.decision.exponents(self.distances(X[rows]), self.prototype_classes, self.n_classes)
        return exponents

    def log_odds_per_distance(self) -> float:
        if isinstance(self.decision, Mixture):
            return 1 / (2 * self.decision.variance)
        return self.inverse_temperature_in_use()

    def doubt_by_gap(self) -> np.ndarray:
        """By feature. A row's log odds are divided by the root of 1 plus that of its gaps (MacKay 1992).

        A matrix may weigh two features so that they nearly cancel. Either of them alone would seem decisive.
        """
        slopes = np.array([2 * self.metric.weigh(w - self.mean, k) for k, w in enumerate(self.prototypes)])
        variances = 2 * self.log_odds_per_distance() ** 2 * slopes.var(axis=0, ddof=len(slopes) > 1) * self.variances
        return np.pi / 8 * variances

    def renumbered(self, numbers: np.ndarray) -> Self:
        return replace(self, prototype_classes=numbers[self.prototype_classes])


def shares_of_lead(
    X: np.ndarray, W: np.ndarray, near: Which, far: Which, weigh: Callable[[np.ndarray, Which], np.ndarray]
) -> np.ndarray:
    """Each feature's share of the distance to prototype `far` minus that to prototype `near`. A gap has none.

    `weigh` multiplies offsets by a prototype's relevance matrix.
    """
    to_near, to_far = np.nan_to_num(X - W[near]), np.nan_to_num(X - W[far])
    by_own_matrix = to_far * (weigh(to_far, far) - weigh(to_far, near))  # 0 where the prototypes share one
    return weigh(to_far - to_near, near) * (to_far + to_near) + by_own_matrix + 0.0  # no -0
