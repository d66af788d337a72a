"""What the batch solver minimises, with its gradient: a rule's cost, and penalties on the prototypes and the metric.

The metric's penalty draws it to its start, less those parts that show no difference between the classes. So a feature
or a direction keeps its relevance only on evidence: its own, or that of the cost.

The preconditioner changes the way to the minimum, and not the cost. Without it the solver crawls on spectra.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from lvqflow.core.blocks import Pieces
from lvqflow.lvq.distances import Block
from lvqflow.lvq.metrics import Diagonal, LocalMatrices, Metric
from lvqflow.lvq.projection import MainAxes
from lvqflow.lvq.rules import CostFunction
from lvqflow.lvq.variant import Rule

_CHANCE_F = 5  # the F statistic up to which a feature counts as noise
_PLAIN_DIMENSIONS = 16
# What is kept of directions in which the prototypes do not differ. Local matrices can still tell classes apart there.
_KEPT_ACROSS, _KEPT_ACROSS_IF_LOCAL = 0.25, 0.5
_MOST_AXES = 64
_LEAST_VARIANCE = 0.1  # of standardised features; along weaker axes the penalty sets the curvature


class Pull(NamedTuple):
    """The penalty is strength / 2 * |Omega - target|^2."""

    target: np.ndarray
    strength: float


def pull_on(start: Metric, penalty: float, features_kept: np.ndarray, W: np.ndarray, axes: MainAxes) -> Pull:
    if isinstance(start, Diagonal):
        return Pull(start.omega * features_kept, penalty)
    between = axes.between(W)
    along = start.omega @ between.T @ between
    kept = _KEPT_ACROSS_IF_LOCAL if isinstance(start, LocalMatrices) else _KEPT_ACROSS
    # A matrix overfits the more, the more directions the data fills.
    strength = penalty * max(1, axes.dimension() / _PLAIN_DIMENSIONS) ** 1.5
    return Pull((along + kept * (start.omega - along)) * features_kept, strength)


def features_kept(f_statistics: np.ndarray, samples: float) -> np.ndarray:
    """Per feature, a share up to 1."""
    trust = samples**2 / (samples**2 + len(f_statistics) ** 2)  # among more features than samples, F picks noise
    kept = 1 - trust * _CHANCE_F / np.maximum(f_statistics, _CHANCE_F)
    return kept / kept.max() if kept.any() else np.ones_like(kept)


@dataclass(frozen=True)
class Preconditioner:
    """Omega's rows times (covariance + floor)^(-1/2). Past the leading axes, the variances are taken as 0."""

    directions: np.ndarray  # orthonormal rows
    factors: np.ndarray  # along them
    factor_elsewhere: float

    @classmethod
    def of(cls, axes: np.ndarray, stretches: np.ndarray) -> Self:
        """From the main axes of stretched features. The stretches are taken out, or it would undo them."""
        _, deviations, directions = np.linalg.svd(axes[: _MOST_AXES + 1] / stretches, full_matrices=False)
        variances = deviations[:_MOST_AXES] ** 2
        floor = _LEAST_VARIANCE + np.sum(deviations[_MOST_AXES:] ** 2)
        return cls(directions[:_MOST_AXES], (variances + floor) ** -0.5, floor**-0.5)

    def __call__(self, omega: np.ndarray) -> np.ndarray:
        """It is symmetric, so it serves for steps and for gradients."""
        along = omega @ self.directions.T * (self.factors - self.factor_elsewhere)
        return self.factor_elsewhere * omega + along @ self.directions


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

    parts: Pieces[list[Part]]  # of each block
    total_weight: float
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
        assert self.rule.cost
        moves, (W, omega) = parameters[: self.prototypes.size], self.unpacked(parameters)
        of_samples = partial(
            _of_parts, self.rule.cost, self.rule.parameter, self.metric.with_omega(omega), W, self.prototype_classes
        )
        cost, by_prototypes, by_omega, mistakes, samples = self.parts.sum(of_samples)
        self.error = mistakes / samples
        strayed = omega - self.pull.target
        cost += (self.prototype_penalty * np.vdot(moves, moves) + self.pull.strength * np.vdot(strayed, strayed)) / 2
        by_moves = self.unit * by_prototypes.ravel() + self.prototype_penalty * moves
        gradient = np.concatenate([by_moves, self._preconditioned(by_omega + self.pull.strength * strayed).ravel()])
        return cost / self.total_weight, gradient / self.total_weight

    def _preconditioned(self, omega: np.ndarray) -> np.ndarray:
        return self.preconditioner(omega) if self.preconditioner else omega


def _of_parts(
    cost_of: CostFunction, parameter: float, metric: Metric, W: np.ndarray, classes: np.ndarray, parts: list[Part]
) -> tuple[float, np.ndarray, np.ndarray, int, int]:
    """Sums over their samples: the cost, its gradients by W and by omega, the mistakes, and the samples themselves."""
    cost, by_prototypes, by_omega, mistakes = 0.0, np.zeros(W.shape), np.zeros(metric.omega.shape), 0
    precision = parts[0].block.X.dtype
    W, metric = W.astype(precision), metric.with_omega(metric.omega.astype(precision))
    for part in parts:
        distances, correct = metric.measure(part.block, W), part.y[:, None] == classes
        costs, slopes = cost_of(distances.values.astype(float), correct, parameter)
        of_prototypes, of_omega = distances.gradients((slopes * part.weights[:, None]).astype(precision))
        cost += part.weights @ costs
        by_prototypes += of_prototypes
        by_omega += of_omega.reshape(by_omega.shape)
        mistakes += int(np.sum(classes[distances.values.argmin(axis=1)] != part.y))
    return cost, by_prototypes, by_omega, mistakes, sum(len(part.y) for part in parts)
