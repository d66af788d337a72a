"""What the batch solver minimises, with its gradient."""

from dataclasses import dataclass

import numpy as np

from lvqflow.learners.distances import Block
from lvqflow.learners.method import Rule
from lvqflow.learners.metrics import Metric
from lvqflow.learners.penalty import Pull
from lvqflow.learners.preconditioner import Preconditioner


@dataclass(frozen=True)
class Part:
    """Some of the training rows, centred and scaled."""

    block: Block
    y: np.ndarray
    weights: np.ndarray


@dataclass
class Objective:
    """The samples' weighted costs plus two squared penalties, divided by the total weight.

    Its argument holds the prototypes' moves from their start, and then omega's change. The moves are measured in
    `unit`, so that neither the penalty on them nor the solver depends on the data's scale.
    """

    parts: list[Part]
    rule: Rule
    prototypes: np.ndarray  # their start
    prototype_classes: np.ndarray
    unit: float
    prototype_penalty: float
    metric: Metric  # its start
    pull: Pull
    preconditioner: Preconditioner | None
    error: float = 1  # the share of samples whose nearest prototype was wrong, at the latest call

    def start(self) -> np.ndarray:
        return np.zeros(self.prototypes.size + self.metric.omega.size)

    def unpacked(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The prototypes and omega."""
        moves, change = np.split(parameters, [self.prototypes.size])
        W = self.prototypes + self.unit * moves.reshape(self.prototypes.shape)
        return W, self.metric.omega + self._preconditioned(change.reshape(self.metric.omega.shape))

    def __call__(self, parameters: np.ndarray) -> tuple[float, np.ndarray]:
        moves, (W, omega) = parameters[: self.prototypes.size], self.unpacked(parameters)
        cost, by_prototypes, by_omega = self._of_samples(W, omega)
        strayed = omega - self.pull.target
        cost += (self.prototype_penalty * np.vdot(moves, moves) + self.pull.strength * np.vdot(strayed, strayed)) / 2
        by_moves = self.unit * by_prototypes.ravel() + self.prototype_penalty * moves
        gradient = np.concatenate([by_moves, self._preconditioned(by_omega + self.pull.strength * strayed).ravel()])
        total_weight = sum(part.weights.sum() for part in self.parts)
        return cost / total_weight, gradient / total_weight

    def _preconditioned(self, omega: np.ndarray) -> np.ndarray:
        return self.preconditioner(omega) if self.preconditioner else omega

    def _of_samples(self, W: np.ndarray, omega: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        assert self.rule.cost
        cost, by_prototypes, by_omega, mistakes = 0.0, np.zeros(W.shape), np.zeros(omega.shape), 0
        precision = self.parts[0].block.X.dtype
        W, metric = W.astype(precision), self.metric.with_omega(omega.astype(precision))
        for part in self.parts:
            distances, correct = metric.measure(part.block, W), part.y[:, None] == self.prototype_classes
            costs, slopes = self.rule.cost(distances.values.astype(float), correct, self.rule.parameter)
            of_prototypes, of_omega = distances.gradients((slopes * part.weights[:, None]).astype(precision))
            cost += part.weights @ costs
            by_prototypes += of_prototypes
            by_omega += of_omega.reshape(omega.shape)
            mistakes += np.sum(self.prototype_classes[distances.values.argmin(axis=1)] != part.y)
        self.error = float(mistakes / sum(len(part.y) for part in self.parts))
        return cost, by_prototypes, by_omega
