"""The on-line solver: shuffled passes, with rates that follow the data's scale, and the check for divergence."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from lvqflow.learners import start
from lvqflow.learners.axes import quick_projection
from lvqflow.learners.clustering import tightening
from lvqflow.learners.founding import found_prototypes
from lvqflow.learners.gaps import has_gaps
from lvqflow.learners.lesson import Lesson
from lvqflow.learners.method import Method, Rule
from lvqflow.learners.metrics import Outset
from lvqflow.learners.moments import filled
from lvqflow.learners.prototypes import PrototypeModel
from lvqflow.learners.schedule import Schedule

DIVERGED_AT = 10  # a prototype this many times further from the data's mean than the typical sample
_WEIGHT_PER_TURN = 4  # times the mean weight


@dataclass(frozen=True)
class Training:
    """Class c gets counts[c] prototypes, and a sample's weight multiplies its step."""

    method: Method
    schedule: Schedule
    learning_rate: float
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
        model = start.begin(X, counts, initial)
        start.take_in(model, X, y, counts, rng, weights, self.method.standardise)
        self._train(model, X, y, rng, weights, self.schedule.decays(model.learning_curve))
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
        """Make one shuffled pass."""
        known, standardise = len(model.prototypes), self.method.standardise
        model.unfinished = False
        start.take_in(model, X, y, counts, rng, weights, standardise)
        if model.founders is not None or len(model.prototypes) > known:
            scales = start.feature_scales(model, standardise) if standardise else np.ones(X.shape[1])
            found_prototypes(model, X, y, known, scales)
        self._train(model, X, y, rng, weights, [self.schedule.stream_decay(model.samples_presented)])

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
        rows, heaviest = np.arange(len(X)), 1 / max(self.learning_rate, self.metric_learning_rate)
        if weights.max() > heaviest:  # in one step, a rare class's weight would throw the model about
            turns = np.where(weights > heaviest, np.ceil(weights / (_WEIGHT_PER_TURN * weights.mean())), 1)
            rows, weights = np.repeat(rows, turns.astype(np.int64)), weights / turns
        steps = np.minimum(self.learning_rate * decay * weights, 1)  # no step may pass its sample
        order, rates = rng.permutation(rows), steps * rule.rate_factor()
        return Lesson(prototype_classes, rule.strengths, float(rule.parameter), X, y, order, rates)

    def _update_metric(self, model: PrototypeModel, X: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> None:
        """Start it, or let it follow the stream's new classes and scales."""
        standardise = self.method.standardise
        if model.samples_presented == 0:
            scales = start.feature_scales(model, standardise)

            def projection(rank: int) -> np.ndarray:
                complete = filled(X, np.ones(len(X)), model.mean)
                Z, W = complete / scales, model.prototypes / scales
                rows = quick_projection(Z, W, rank, rng)
                if self.method.rule.ignores_size or model.founders is not None:  # founders sit on single samples
                    return rows
                return rows * tightening(Z @ rows.T, y, np.ones(len(y)), W @ rows.T, model.prototype_classes)

            model.metric = self.method.start_metric(Outset(scales, standardise, model.prototype_classes, projection))
        elif standardise:
            model.metric = model.metric.with_scales(start.feature_scales(model, standardise))
        model.metric = model.metric.extended_to(model.prototype_classes)

    def _train(
        self,
        model: PrototypeModel,
        X: np.ndarray,
        y: np.ndarray,
        rng: np.random.Generator,
        weights: np.ndarray,
        decays: Iterable[float],
    ) -> None:
        """Make one pass per decay. If one diverges, undo it and stop."""
        self._update_metric(model, X, y, rng)
        rule = self.method.rule.at_scale(float(model.metric.scaled_variances(model.variances).sum()))
        model.decision = rule.decision(model.metric.gain())
        if len(np.unique(model.prototype_classes)) < 2:
            return
        X, W, gaps = model.metric.scaled(X), model.metric.scaled(model.prototypes).copy(), has_gaps(X)
        remoteness, reach = self._remoteness(model, model.prototypes), self._length(model, model.variances)
        if model.samples_presented == 0:  # given prototypes may start far outside the data
            reach = max(reach, remoteness)
        for decay in decays:
            lesson = self.lesson(rule, model.prototype_classes, X, y, rng, weights, decay)
            metric, mistakes = model.metric.learn(W, lesson, self.metric_learning_rate / self.learning_rate, gaps)
            moved, before = metric.unscaled(W), remoteness
            remoteness = self._remoteness(model, moved)
            if has_diverged(remoteness, before, reach) or not np.isfinite(metric.omega).all():
                model.diverged = True
                return
            model.prototypes, model.metric = moved, metric.normalised() if rule.ignores_size else metric
            model.decision = rule.decision(model.metric.gain())
            model.samples_presented += len(X)
            model.learning_curve.append(mistakes / len(lesson.order))

    def _remoteness(self, model: PrototypeModel, prototypes: np.ndarray) -> float:
        """The largest squared distance of a prototype from the data's mean; NaN after an overflow."""
        with np.errstate(over="ignore", invalid="ignore"):
            return self._length(model, (prototypes - model.mean) ** 2)

    def _length(self, model: PrototypeModel, squares: np.ndarray) -> float:
        """The largest sum of a row of squares, in standardised units if the method has them."""
        if self.method.standardise:
            squares = model.metric.scaled_variances(squares)
        return float(squares.sum(axis=-1).max())


def has_diverged(remoteness: float, before: float, reach: float) -> bool:
    """From squared distances to the data's mean: the furthest prototype's after a pass and before, and a sample's."""
    return not remoteness <= max(DIVERGED_AT**2 * reach, before)  # also if it is NaN
