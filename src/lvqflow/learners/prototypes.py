"""A trained set of labelled prototypes, and how it classifies."""

from dataclasses import dataclass, field

import numpy as np

from lvqflow.core.model import StorableModel
from lvqflow.learners.decisions import Decision, NearestPrototype
from lvqflow.learners.metrics import Euclidean, Metric


@dataclass
class PrototypeModel(StorableModel):
    n_classes: int
    prototypes: np.ndarray  # (prototypes, features)
    prototype_classes: np.ndarray  # (prototypes,)
    # Weighted moments of all training data so far. They set the scale of the softness.
    weight_seen: float
    mean: np.ndarray
    variances: np.ndarray
    metric: Metric = field(default_factory=Euclidean)
    decision: Decision = field(default_factory=NearestPrototype)
    samples_presented: int = 0
    learning_curve: list[float] = field(default_factory=list)
    diverged: bool = False

    def distances(self, X: np.ndarray) -> np.ndarray:
        """Squared distances of shape (samples, prototypes)."""
        return self.metric.distances(X, self.prototypes, self.mean)

    def scores(self, X: np.ndarray) -> np.ndarray:
        distances = self.distances(X)
        return self.decision.scores([distances[:, self.prototype_classes == c] for c in range(self.n_classes)])

    def confidences(self, X: np.ndarray) -> np.ndarray:
        return self.decision.confidences(self.scores(X))

    def class_centres(self) -> np.ndarray:
        return np.array([self.prototypes[self.prototype_classes == c].mean(axis=0) for c in range(self.n_classes)])

    def evidence(self, x: np.ndarray, winner: int, rival: int) -> np.ndarray:
        """Each feature's share of the distance to the rival's nearest prototype minus that to the winner's."""
        distances = self.distances(x[None])[0]
        near, far = self._nearest_of(winner, distances), self._nearest_of(rival, distances)
        return self.metric.weigh(near - far) * (2 * x - near - far)

    def _nearest_of(self, c: int, distances: np.ndarray) -> np.ndarray:
        return self.prototypes[np.argmin(np.where(self.prototype_classes == c, distances, np.inf))]
