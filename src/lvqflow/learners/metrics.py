"""The distances that prototypes can have. Each is Euclidean after a linear map, Omega."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lvqflow.learners import start
from lvqflow.learners.lesson import Lesson

_BLOCK_VALUES = 1 << 22


class Metric(ABC):
    """Its training loop is imported on first use, so that a model can answer without loading Numba."""

    @abstractmethod
    def project(self, X: np.ndarray) -> np.ndarray:
        """Omega x."""

    @abstractmethod
    def weigh(self, direction: np.ndarray) -> np.ndarray:
        """Omega^T Omega times one vector."""

    @abstractmethod
    def scaled(self, X: np.ndarray) -> np.ndarray:
        """X in the units in which training works."""

    @abstractmethod
    def unscaled(self, W: np.ndarray) -> np.ndarray:
        """A copy of W in the data's own units."""

    @abstractmethod
    def learn(self, W: np.ndarray, lesson: Lesson, metric_share: float) -> tuple[Self, int]:
        """Move the scaled prototypes W in place. Returns the metric after the lesson, and the number of mistakes.

        The metric learns at `metric_share` times the prototypes' rate.
        """

    def distances(self, X: np.ndarray, prototypes: np.ndarray, centre: np.ndarray) -> np.ndarray:
        """Squared distances of shape (samples, prototypes)."""
        # Centred and in float64, since the expansion of |x - w|^2 cancels badly far from the origin.
        W = self.project(prototypes - centre)
        distances = np.empty((len(X), len(W)))
        rows = max(1, _BLOCK_VALUES // X.shape[1])
        for first in range(0, len(X), rows):
            block = self.project(X[first : first + rows] - centre)
            lengths = np.einsum("ij,ij->i", block, block)[:, None]
            distances[first : first + rows] = lengths - 2 * block @ W.T + (W**2).sum(axis=1)
        return np.maximum(distances, 0)


# From the samples, the prototypes and each feature's variance to the metric that training begins with.
MetricStart = Callable[[np.ndarray, np.ndarray, np.ndarray, np.random.Generator], Metric]


@dataclass(frozen=True)
class Euclidean(Metric):
    @classmethod
    def start(cls, X: np.ndarray, prototypes: np.ndarray, variances: np.ndarray, rng: np.random.Generator) -> Self:
        return cls()

    def project(self, X: np.ndarray) -> np.ndarray:
        return X

    def weigh(self, direction: np.ndarray) -> np.ndarray:
        return direction

    def scaled(self, X: np.ndarray) -> np.ndarray:
        return X

    def unscaled(self, W: np.ndarray) -> np.ndarray:
        return W.copy()

    def learn(self, W: np.ndarray, lesson: Lesson, metric_share: float) -> tuple[Self, int]:
        from lvqflow.learners.online import present

        return self, present(W, *lesson)


@dataclass(frozen=True)
class LearnedMetric(Metric):
    omega: np.ndarray  # acts on features that are divided by their scales
    feature_scales: np.ndarray

    def unscaled_omega(self) -> np.ndarray:
        """Omega for features in their own units, with a sum of squares of 1."""
        omega = self.omega / self.feature_scales
        return omega / np.linalg.norm(omega)

    @abstractmethod
    def relevances(self) -> np.ndarray:
        """The diagonal of Omega^T Omega."""

    @abstractmethod
    def _present(self, W: np.ndarray, lesson: Lesson, omega: np.ndarray, metric_share: float) -> int:
        """Move W and omega in place."""

    def scaled(self, X: np.ndarray) -> np.ndarray:
        return X / self.feature_scales

    def unscaled(self, W: np.ndarray) -> np.ndarray:
        return W * self.feature_scales

    def learn(self, W: np.ndarray, lesson: Lesson, metric_share: float) -> tuple[Self, int]:
        omega = self.omega.copy()
        mistakes = self._present(W, lesson, omega, metric_share)
        return replace(self, omega=omega / np.linalg.norm(omega)), mistakes


class Diagonal(LearnedMetric):
    """A weight for each feature. `omega` is the diagonal, of shape (features,)."""

    @classmethod
    def start(cls, X: np.ndarray, prototypes: np.ndarray, variances: np.ndarray, rng: np.random.Generator) -> Self:
        return cls(np.ones(X.shape[1], X.dtype), start.feature_scales(variances).astype(X.dtype))

    def project(self, X: np.ndarray) -> np.ndarray:
        return X * self.unscaled_omega()

    def weigh(self, direction: np.ndarray) -> np.ndarray:
        return self.relevances() * direction

    def relevances(self) -> np.ndarray:
        return self.unscaled_omega() ** 2

    def _present(self, W: np.ndarray, lesson: Lesson, omega: np.ndarray, metric_share: float) -> int:
        from lvqflow.learners.online_metric import present_relevances

        return present_relevances(W, *lesson, omega, metric_share)


class Matrix(LearnedMetric):
    """One linear map for all prototypes. `omega` has shape (rank, features)."""

    @classmethod
    def start(
        cls, X: np.ndarray, prototypes: np.ndarray, variances: np.ndarray, rng: np.random.Generator, *, rank: int
    ) -> Self:
        scales = start.feature_scales(variances).astype(X.dtype)
        return cls(start.projection(X / scales, prototypes / scales, rank, rng), scales)

    def project(self, X: np.ndarray) -> np.ndarray:
        return X @ self.unscaled_omega().T

    def weigh(self, direction: np.ndarray) -> np.ndarray:
        omega = self.unscaled_omega()
        return omega.T @ (omega @ direction)

    def relevances(self) -> np.ndarray:
        return (self.unscaled_omega() ** 2).sum(axis=0)

    def _present(self, W: np.ndarray, lesson: Lesson, omega: np.ndarray, metric_share: float) -> int:
        from lvqflow.learners.online_metric import present_matrix

        return present_matrix(W, *lesson, omega, metric_share)
