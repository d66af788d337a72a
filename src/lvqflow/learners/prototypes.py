"""A trained set of labelled prototypes, and how it classifies."""

from dataclasses import dataclass, field

import numpy as np

from lvqflow.core.model import StorableModel, to_nearest
from lvqflow.learners.decisions import Decision, NearestPrototype
from lvqflow.learners.distances import Block
from lvqflow.learners.metrics import Euclidean, Metric

_BLOCK_VALUES = 1 << 18  # which fit a processor's cache
_LEAST_BLOCK_ROWS = 128  # with fewer, preparing the prototypes for each block would outweigh the products


@dataclass
class PrototypeModel(StorableModel):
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
    sharpness: float | None = None  # turns margins into probabilities
    founders: np.ndarray | None = None  # see founding.py
    samples_presented: int = 0
    learning_curve: list[float] = field(default_factory=list)
    diverged: bool = False
    unfinished: bool = False

    def blocks(self, rows: int) -> list[slice]:
        """Runs of rows whose distances take a bounded amount of memory."""
        width = max(len(self.mean), len(self.prototypes) * self.metric.values_per_distance())
        size = max(_LEAST_BLOCK_ROWS, _BLOCK_VALUES // width)
        return [slice(first, first + size) for first in range(0, rows, size)]

    def standardised(self, X: np.ndarray) -> np.ndarray:
        """Centred, in the metric's scaled units, and in float64."""
        return self.metric.scaled(X - self.mean)

    def distances(self, X: np.ndarray) -> np.ndarray:
        """Squared distances of shape (samples, prototypes)."""
        block = Block.taking(self.standardised(X))
        return self.metric.measure(block, self.standardised(self.prototypes)).values / self.metric.gain()

    def scores(self, X: np.ndarray) -> np.ndarray:
        scores = np.empty((len(X), self.n_classes))
        for rows in self.blocks(len(X)):
            scores[rows] = self.decision.scores(self.distances(X[rows]), self.prototype_classes, self.n_classes)
        return scores

    def confidences(self, X: np.ndarray) -> np.ndarray:
        return self.decision.confidences(self.scores(X))

    def scores_and_confidences(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scores = self.scores(X)
        return scores, self.decision.confidences(scores)

    def class_centres(self) -> np.ndarray:
        return np.array([self.prototypes[self.prototype_classes == c].mean(axis=0) for c in range(self.n_classes)])

    def anchors(self) -> np.ndarray:
        return self.prototypes

    def remoteness(self, X: np.ndarray) -> np.ndarray:
        """Without a learned metric: it ignores most directions, and a strange input may differ in just those."""
        return to_nearest(self.standardised(X), self.standardised(self.prototypes))

    def evidence(self, x: np.ndarray, winner: int, rival: int) -> np.ndarray:
        """Each feature's share of the distance to the rival's nearest prototype minus that to the winner's."""
        distances = self.distances(x[None])[0]
        near, far = self._nearest_of(winner, distances), self._nearest_of(rival, distances)
        return self.metric.evidence(x, self.prototypes, near, far)

    def _nearest_of(self, c: int, distances: np.ndarray) -> int:
        return int(np.argmin(np.where(self.prototype_classes == c, distances, np.inf)))
