"""The prototypes in a network's embedding, and how they decide."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lvqflow.classifiers.deep.recipe import BIASES, CENTRES, GLVQ_COST, LOG_SOFTNESS, OFFSETS
from lvqflow.lvq.decisions import Decision, Mixture, NearestPrototype


@dataclass(frozen=True)
class Head:
    prototypes: np.ndarray  # (classes, prototypes of a class, dimensions)
    # Added to a class's squared distances. They are 0 for LVQ, and make a softmax head of the same formulas.
    handicaps: np.ndarray
    softness: float | None  # the variance of RSLVQ's Gaussians; without one, the nearest prototype decides

    @classmethod
    def of(cls, weights: Mapping[str, np.ndarray], objective: str) -> Self:
        prototypes = weights[CENTRES][:, None].astype(float) + weights[OFFSETS]
        handicaps = np.zeros(len(prototypes))
        if BIASES in weights:  # w.z + b = -(|z - w|^2 - |w|^2 - 2b) / 2, but for a term that all classes share
            handicaps -= (prototypes[:, 0] ** 2).sum(axis=1) + 2 * weights[BIASES]
        return cls(prototypes, handicaps, None if objective == GLVQ_COST else np.exp(weights[LOG_SOFTNESS]).item())

    def distances(self, embedding: np.ndarray) -> np.ndarray:
        """Squared, of shape (samples, classes, prototypes of a class)."""
        Z, W = embedding.astype(float), self.prototypes
        return (Z**2).sum(axis=1)[:, None, None] + (W**2).sum(axis=2) - 2 * np.tensordot(Z, W, (1, 2))

    def with_handicaps(self, embedding: np.ndarray) -> np.ndarray:
        """The distances that decide, of shape (samples, all prototypes)."""
        classes, count, _ = self.prototypes.shape
        return (self.distances(embedding) + self.handicaps[:, None]).reshape(len(embedding), classes * count)

    def exponents(self, embedding: np.ndarray) -> np.ndarray:
        """Of a softmax over the classes."""
        classes, count, _ = self.prototypes.shape
        decision: Decision = Mixture(self.softness) if self.softness else NearestPrototype()
        return decision.exponents(self.with_handicaps(embedding), np.arange(classes).repeat(count), classes)

    def moved(self, offset: np.ndarray) -> Self:
        return replace(self, prototypes=self.prototypes + offset)

    def in_order(self, classes: np.ndarray) -> Self:
        return replace(self, prototypes=self.prototypes[classes], handicaps=self.handicaps[classes])
