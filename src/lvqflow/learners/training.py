"""Training a PrototypeModel: the start, rates that follow the data's scale, and the check for divergence."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lvqflow.core.compiled import Compiled
from lvqflow.learners import start
from lvqflow.learners.decisions import Decision, Mixture, NearestPrototype
from lvqflow.learners.lesson import Lesson
from lvqflow.learners.metrics import Euclidean, MetricStart
from lvqflow.learners.prototypes import PrototypeModel

DIVERGED_AT = 10  # a prototype this many times further from the data's mean than the typical sample
_HALF_RATE_AFTER = 3000  # samples, in a stream
_BLOCK_ROWS = 256


@dataclass(frozen=True)
class Rule:
    """A function of rules.py, with a parameter that has no unit."""

    strengths: Compiled
    parameter: float = 0

    def at_scale(self, total_variance: float) -> Self:
        """The rule for data of this total variance."""
        return self

    def rate_factor(self) -> float:
        return 1

    def decision(self) -> Decision:
        return NearestPrototype()


class SoftRule(Rule):
    """One whose parameter is the variance of Gaussians. It is given as a share of the data's total variance."""

    def at_scale(self, total_variance: float) -> Self:
        if total_variance == 0:  # all samples are alike
            return self
        return replace(self, parameter=self.parameter * total_variance)

    def rate_factor(self) -> float:
        """The strengths carry 1 / variance, which the rate cancels."""
        return self.parameter

    def decision(self) -> Decision:
        return Mixture(float(self.parameter))


@dataclass(frozen=True)
class Training:
    """On-line learning. Class c gets counts[c] prototypes, and a sample's weight multiplies its step."""

    rule: Rule
    epochs: int
    learning_rate: float
    start_metric: MetricStart = Euclidean.start
    metric_learning_rate: float = 0

    def fit(
        self,
        X: np.ndarray,
        y: np.ndarray,
        counts: np.ndarray,
        rng: np.random.Generator,
        weights: np.ndarray,
        initial: np.ndarray | None = None,
    ) -> PrototypeModel:
        """Make `epochs` shuffled passes, with a rate that falls linearly."""
        model = begin(X, counts, initial)
        rule = self._take_in(model, X, y, counts, rng, weights)
        self._train(model, rule, X, y, rng, weights, self.decays())
        return model

    def partial_fit(
        self,
        model: PrototypeModel,
        X: np.ndarray,
        y: np.ndarray,
        counts: np.ndarray,
        rng: np.random.Generator,
        weights: np.ndarray,
    ) -> None:
        """Make one shuffled pass, at a rate that falls with the number of samples presented so far."""
        rule = self._take_in(model, X, y, counts, rng, weights)
        decay = (1 + 3 * model.samples_presented / _HALF_RATE_AFTER) ** -0.5
        self._train(model, rule, X, y, rng, weights, [decay])

    def decays(self) -> list[float]:
        """Per pass, its share of the learning rate."""
        return [1 - epoch / self.epochs for epoch in range(self.epochs)]

    def lesson(
        self,
        rule: Rule,
        prototype_classes: np.ndarray,
        X: np.ndarray,
        y: np.ndarray,
        rng: np.random.Generator,
        weights: np.ndarray,
        decay: float,
    ) -> Lesson:
        """One shuffled pass."""
        steps = np.minimum(self.learning_rate * decay * weights, 1)  # no step may pass its sample
        order, rates = rng.permutation(len(X)), steps * rule.rate_factor()
        return Lesson(prototype_classes, rule.strengths, float(rule.parameter), X, y, order, rates)

    def _take_in(
        self,
        model: PrototypeModel,
        X: np.ndarray,
        y: np.ndarray,
        counts: np.ndarray,
        rng: np.random.Generator,
        weights: np.ndarray,
    ) -> Rule:
        """Update the data's scale, and start the prototypes of new classes and the metric. Returns the scaled rule."""
        for first in range(0, len(X), _BLOCK_ROWS):
            _update_moments(model, X[first : first + _BLOCK_ROWS], weights[first : first + _BLOCK_ROWS])
        for c in np.setdiff1d(y, model.prototype_classes):
            model.prototypes = np.vstack([model.prototypes, start.centres(X[y == c], weights[y == c], counts[c], rng)])
            model.prototype_classes = np.append(model.prototype_classes, np.full(counts[c], c))
        if model.samples_presented == 0:
            model.metric = self.start_metric(X, model.prototypes, model.variances, rng)
        rule = self.rule.at_scale(float(model.variances.sum()))
        model.decision = rule.decision()
        return rule

    def _train(
        self,
        model: PrototypeModel,
        rule: Rule,
        X: np.ndarray,
        y: np.ndarray,
        rng: np.random.Generator,
        weights: np.ndarray,
        decays: list[float],
    ) -> None:
        """Make one pass per decay. If one diverges, undo it and stop."""
        if len(np.unique(model.prototype_classes)) < 2:
            return
        X, W = model.metric.scaled(X), model.metric.scaled(model.prototypes).copy()
        remoteness, reach = _remoteness(model, model.prototypes), model.variances.sum()
        if model.samples_presented == 0:  # given prototypes may start far outside the data
            reach = max(reach, remoteness)
        for decay in decays:
            lesson = self.lesson(rule, model.prototype_classes, X, y, rng, weights, decay)
            metric, mistakes = model.metric.learn(W, lesson, self.metric_learning_rate / self.learning_rate)
            moved, before = metric.unscaled(W), remoteness
            remoteness = _remoteness(model, moved)
            if has_diverged(remoteness, before, reach):
                model.diverged = True
                return
            model.prototypes, model.metric = moved, metric
            model.samples_presented += len(X)
            model.learning_curve.append(mistakes / len(X))


def has_diverged(remoteness: float, before: float, reach: float) -> bool:
    """From squared distances to the data's mean: the furthest prototype's after a pass and before, and a sample's."""
    return not remoteness <= max(DIVERGED_AT**2 * reach, before)  # also if it is NaN


def begin(X: np.ndarray, counts: np.ndarray, initial: np.ndarray | None) -> PrototypeModel:
    """A model that has seen nothing. It has prototypes only if `initial` gives them, class by class."""
    n_features = X.shape[1]
    if initial is None:
        prototypes, classes = np.empty((0, n_features), X.dtype), np.empty(0, np.int64)
    else:
        prototypes, classes = np.array(initial, X.dtype, order="C"), np.repeat(np.arange(len(counts)), counts)
    return PrototypeModel(
        len(counts), prototypes, classes, weight_seen=0.0, mean=np.zeros(n_features), variances=np.zeros(n_features)
    )


def _update_moments(model: PrototypeModel, X: np.ndarray, weights: np.ndarray) -> None:
    mean = weights @ X / weights.sum()
    variances = weights @ (X - mean) ** 2 / weights.sum()
    model.weight_seen += float(weights.sum())
    share, shift = weights.sum() / model.weight_seen, mean - model.mean
    model.variances = (1 - share) * model.variances + share * variances + share * (1 - share) * shift**2
    model.mean = model.mean + share * shift


def _remoteness(model: PrototypeModel, prototypes: np.ndarray) -> float:
    """The largest squared distance of a prototype from the data's mean; NaN after an overflow."""
    with np.errstate(over="ignore", invalid="ignore"):
        return float(((prototypes - model.mean) ** 2).sum(axis=1).max())
