"""The distances that prototypes can have. Each is Euclidean after a linear map, Omega.

Training works on features that are divided by their scales.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lvqflow.lvq.distances import Block, Distances, Grouped, Mapped, Plain, Projected, Weighted
from lvqflow.lvq.online_loops import Epoch, present, present_matrices, present_relevances


@dataclass(frozen=True)
class Outset:
    """What a solver offers a metric to start from."""

    feature_scales: np.ndarray
    standardise: bool  # else only a learned metric uses the scales
    prototype_classes: np.ndarray
    projection: Callable[[int], np.ndarray]  # from a rank to a first map


class Metric(ABC):
    omega: np.ndarray  # what is learned; it acts on the scaled features
    feature_scales: np.ndarray | None

    @abstractmethod
    def measure(self, block: Block, W: np.ndarray) -> Distances:
        """In scaled units, and in the precision of W."""

    @abstractmethod
    def weigh(self, direction: np.ndarray, prototype: int) -> np.ndarray:
        """That prototype's Omega^T Omega times one vector, or times each row, in the data's own units."""

    @abstractmethod
    def learn(self, W: np.ndarray, epoch: Epoch, metric_share: float, missing: bool) -> tuple[Self, int]:
        """Move the scaled prototypes W in place. Returns the metric after the epoch, and the number of mistakes.

        The metric learns at `metric_share` times the prototypes' rate.
        """

    def with_omega(self, omega: np.ndarray) -> Self:
        return self

    def normalised(self) -> Self:
        return self.with_omega(self.omega / np.linalg.norm(self.omega))

    @abstractmethod
    def with_scales(self, feature_scales: np.ndarray) -> Self: ...

    def extended_to(self, prototype_classes: np.ndarray) -> Self:
        """After prototypes were appended."""
        return self

    def gain(self) -> float:
        """The distances of `measure` are this many times those that users see."""
        return 1

    def values_per_distance(self) -> int:
        """How many numbers `measure` may hold for one sample and prototype."""
        return 1

    def scaled(self, X: np.ndarray) -> np.ndarray:
        return X if self.feature_scales is None else X / self.feature_scales

    def unscaled(self, W: np.ndarray) -> np.ndarray:
        """A copy of W in the data's own units."""
        return W.copy() if self.feature_scales is None else W * self.feature_scales

    def scaled_variances(self, variances: np.ndarray) -> np.ndarray:
        return self.scaled(self.scaled(variances))


MetricStart = Callable[[Outset], Metric]


@dataclass(frozen=True)
class Euclidean(Metric):
    feature_scales: np.ndarray | None = None
    omega = np.empty(0)

    @classmethod
    def start(cls, outset: Outset) -> Self:
        return cls(outset.feature_scales if outset.standardise else None)

    def measure(self, block: Block, W: np.ndarray) -> Distances:
        return Plain(block, W)

    def weigh(self, direction: np.ndarray, prototype: int) -> np.ndarray:
        return self.scaled(self.scaled(direction))

    def learn(self, W: np.ndarray, epoch: Epoch, metric_share: float, missing: bool) -> tuple[Self, int]:
        return self, present(W, *epoch, missing or None)

    def with_scales(self, feature_scales: np.ndarray) -> Self:
        return replace(self, feature_scales=feature_scales)


@dataclass(frozen=True)
class LearnedMetric(Metric):
    omega: np.ndarray
    feature_scales: np.ndarray

    def unscaled_omega(self) -> np.ndarray:
        """Omega for features in their own units, with a sum of squares of 1."""
        return self.omega / self.feature_scales / self.gain() ** 0.5

    def relevances(self) -> np.ndarray:
        """The diagonal of Omega^T Omega, in the features' own units."""
        return (np.atleast_2d(self.pooled_omega()) ** 2).sum(axis=0)

    def pooled_omega(self) -> np.ndarray:
        """One unscaled map for the whole model."""
        return self.unscaled_omega()

    @abstractmethod
    def _present(
        self, W: np.ndarray, epoch: Epoch, omega: np.ndarray, metric_share: float, missing: bool | None
    ) -> int:
        """Move W and omega in place."""

    def learn(self, W: np.ndarray, epoch: Epoch, metric_share: float, missing: bool) -> tuple[Self, int]:
        omega = self.omega.copy()
        mistakes = self._present(W, epoch, omega, metric_share, missing or None)
        return self.with_omega(omega), mistakes

    def with_omega(self, omega: np.ndarray) -> Self:
        return replace(self, omega=omega)

    def with_scales(self, feature_scales: np.ndarray) -> Self:
        return replace(self, feature_scales=feature_scales)

    def gain(self) -> float:
        return float(((self.omega / self.feature_scales.astype(float)) ** 2).sum())


class Diagonal(LearnedMetric):
    """A weight for each feature. `omega` is the diagonal, of shape (features,)."""

    @classmethod
    def start(cls, outset: Outset) -> Self:
        return cls(np.ones_like(outset.feature_scales), outset.feature_scales)

    def measure(self, block: Block, W: np.ndarray) -> Distances:
        return Weighted(block, W, self.omega.astype(W.dtype, copy=False))

    def weigh(self, direction: np.ndarray, prototype: int) -> np.ndarray:
        return self.relevances() * direction

    def _present(
        self, W: np.ndarray, epoch: Epoch, omega: np.ndarray, metric_share: float, missing: bool | None
    ) -> int:
        return present_relevances(W, *epoch, omega, metric_share, missing)


class Matrix(LearnedMetric):
    """One linear map for all prototypes. `omega` has shape (rank, features)."""

    @classmethod
    def start(cls, outset: Outset, *, rank: int) -> Self:
        return cls(outset.projection(rank), outset.feature_scales)

    def measure(self, block: Block, W: np.ndarray) -> Distances:
        omega = self.omega.astype(W.dtype, copy=False)
        if block.present is None:
            return Projected(block.X, W, omega)
        return Mapped(block, W, omega[None], np.zeros(len(W), np.int64))

    def weigh(self, direction: np.ndarray, prototype: int) -> np.ndarray:
        omega = self.unscaled_omega()
        return direction @ omega.T @ omega

    def values_per_distance(self) -> int:
        return len(self.omega)

    def _present(
        self, W: np.ndarray, epoch: Epoch, omega: np.ndarray, metric_share: float, missing: bool | None
    ) -> int:
        return present_matrices(W, *epoch, omega[None], np.zeros(len(W), np.int64), metric_share, missing)


@dataclass(frozen=True)
class LocalMatrices(LearnedMetric):
    """A linear map for each class, or for each prototype. `omega` has shape (maps, rank, features)."""

    owners: np.ndarray  # each prototype's map
    per_class: bool

    @classmethod
    def start(cls, outset: Outset, *, rank: int, per_class: bool) -> Self:
        first = cls(outset.projection(rank)[None], outset.feature_scales, np.zeros(1, np.int64), per_class)
        return first.extended_to(outset.prototype_classes)

    def extended_to(self, prototype_classes: np.ndarray) -> Self:
        """A new map starts as the mean of those so far. They began alike, so their rows correspond."""
        owners, count = self.owners.tolist(), len(self.omega)
        for k in range(len(owners), len(prototype_classes)):
            if self.per_class and prototype_classes[k] == prototype_classes[k - 1]:
                owners.append(owners[-1])
            else:
                owners.append(count)
                count += 1
        if count == len(self.omega):
            return replace(self, owners=np.array(owners))
        added = np.repeat(self.omega.mean(axis=0, keepdims=True), count - len(self.omega), axis=0)
        return replace(self, omega=np.concatenate([self.omega, added]), owners=np.array(owners))

    def measure(self, block: Block, W: np.ndarray) -> Distances:
        omega, each = self.omega.astype(W.dtype, copy=False), len(W) // len(self.omega)
        if block.present is None and each > 1 and np.array_equal(self.owners, np.arange(len(omega)).repeat(each)):
            return Grouped(block.X, W, omega)
        return Mapped(block, W, omega, self.owners)

    def weigh(self, direction: np.ndarray, prototype: int) -> np.ndarray:
        omega = self.unscaled_omega()[self.owners[prototype]]
        return direction @ omega.T @ omega

    def gain(self) -> float:
        """So the maps keep their sizes relative to each other, and have a sum of squares of 1 on average."""
        return super().gain() / len(self.omega)

    def pooled_omega(self) -> np.ndarray:
        """Its Omega^T Omega is the mean of the maps'."""
        return np.concatenate(self.unscaled_omega()) / len(self.omega) ** 0.5

    def values_per_distance(self) -> int:
        return self.omega.shape[1]

    def _present(
        self, W: np.ndarray, epoch: Epoch, omega: np.ndarray, metric_share: float, missing: bool | None
    ) -> int:
        return present_matrices(W, *epoch, omega, self.owners, metric_share, missing)
