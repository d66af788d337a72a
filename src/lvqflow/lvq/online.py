"""The on-line solver: shuffled passes, with rates that follow the data's scale, and the check for divergence."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lvqflow.lvq import start
from lvqflow.lvq.metrics import Outset
from lvqflow.lvq.online_loops import Epoch
from lvqflow.lvq.projection import quick_projection
from lvqflow.lvq.prototypes import PrototypeModel
from lvqflow.lvq.scaling import has_missing
from lvqflow.lvq.start import Training, filled, found_prototypes, tightening
from lvqflow.lvq.variant import Rule, Variant

_HALF_RATE_AFTER = 3000  # samples, in a stream
_LEAST_PROGRESS = 0.01  # as a share of the mistakes
_COOLING_PASSES = 5

DIVERGED_AT = 10  # a prototype this many times further from the data's mean than the typical sample
_WEIGHT_PER_TURN = 4  # times the mean weight


@dataclass(frozen=True)
class RateSchedule:
    epochs: int
    constant: bool = False
    patience: int | None = None

    def decays(self, curve: Sequence[float]) -> Iterator[float]:
        """Per pass, its share of the learning rate. The caller adds each pass's mistakes to `curve`."""
        for epoch in range(self.epochs):
            decay = 1.0 if self.constant else 1 - epoch / self.epochs
            if self._is_flat(curve):
                yield from self._cooling(decay, min(_COOLING_PASSES, self.epochs - epoch))
                return
            yield decay

    def stream_decay(self, samples_presented: int) -> float:
        return 1.0 if self.constant else (1 + 3 * samples_presented / _HALF_RATE_AFTER) ** -0.5

    def _is_flat(self, curve: Sequence[float]) -> bool:
        """The last `patience` passes did no better than as many before them."""
        if self.patience is None or len(curve) < 2 * self.patience:
            return False
        earlier, latest = curve[-2 * self.patience : -self.patience], curve[-self.patience :]
        return sum(latest) >= (1 - _LEAST_PROGRESS) * sum(earlier)

    def _cooling(self, decay: float, passes: int) -> list[float]:
        """The rest of the fall, in a few passes. Stopping at a high rate would leave its noise in the prototypes."""
        if self.constant:
            return []
        return [decay * (1 - number / passes) for number in range(passes)]


@dataclass(frozen=True)
class OnlineSolver:
    """A sample's weight multiplies its step."""

    variant: Variant
    schedule: RateSchedule
    learning_rate: float
    metric_learning_rate: float = 0

    def fit(self, training: Training) -> PrototypeModel:
        model = start.begin(training.X, training.counts, training.initial)
        start.take_in(model, training, self.variant.standardise)
        self._train(model, training, self.schedule.decays(model.learning_curve))
        return model

    def partial_fit(self, model: PrototypeModel, training: Training) -> None:
        """Make one shuffled pass."""
        known, standardise = len(model.prototypes), self.variant.standardise
        model.converged = True
        start.take_in(model, training, standardise)
        if model.founders is not None or len(model.prototypes) > known:
            scales = start.feature_scales(model, standardise) if standardise else np.ones(training.X.shape[1])
            found_prototypes(model, training.X, training.y, known, scales)
        self._train(model, training, [self.schedule.stream_decay(model.samples_presented)])

    def epoch(self, rule: Rule, prototype_classes: np.ndarray, training: Training, decay: float) -> Epoch:
        """One shuffled pass."""
        weights, rows = training.weights, np.arange(len(training.X))
        heaviest = 1 / max(self.learning_rate, self.metric_learning_rate)
        if weights.max() > heaviest:  # in one step, a rare class's weight would throw the model about
            turns = np.where(weights > heaviest, np.ceil(weights / (_WEIGHT_PER_TURN * weights.mean())), 1)
            rows, weights = np.repeat(rows, turns.astype(np.int64)), weights / turns
        steps = np.minimum(self.learning_rate * decay * weights, 1)  # no step may pass its sample
        order, rates = training.rng.permutation(rows), steps * rule.rate_factor()
        return Epoch(prototype_classes, rule.strengths, float(rule.parameter), training.X, training.y, order, rates)

    def _update_metric(self, model: PrototypeModel, X: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> None:
        """Start it, or let it follow the stream's new classes and scales."""
        standardise = self.variant.standardise
        if model.samples_presented == 0:
            scales = start.feature_scales(model, standardise)

            def projection(rank: int) -> np.ndarray:
                complete = filled(X, np.ones(len(X)), model.mean)
                Z, W = complete / scales, model.prototypes / scales
                rows = quick_projection(Z, W, rank, rng)
                if self.variant.rule.ignores_size or model.founders is not None:  # founders sit on single samples
                    return rows
                return rows * tightening(Z @ rows.T, y, np.ones(len(y)), W @ rows.T, model.prototype_classes)

            model.metric = self.variant.start_metric(Outset(scales, standardise, model.prototype_classes, projection))
        elif standardise:
            model.metric = model.metric.with_scales(start.feature_scales(model, standardise))
        model.metric = model.metric.extended_to(model.prototype_classes)

    def _train(self, model: PrototypeModel, training: Training, decays: Iterable[float]) -> None:
        """Make one pass per decay. If one diverges, undo it and stop."""
        self._update_metric(model, training.X, training.y, training.rng)
        rule = self.variant.rule.at_scale(float(model.metric.scaled_variances(model.variances).sum()))
        model.decision = rule.decision(model.metric.gain())
        if len(np.unique(model.prototype_classes)) < 2:
            return
        W, missing = model.metric.scaled(model.prototypes).copy(), has_missing(training.X)
        training = training._replace(X=model.metric.scaled(training.X))
        excursion, reach = self._excursion(model, model.prototypes), self._length(model, model.variances)
        if model.samples_presented == 0:  # given prototypes may start far outside the data
            reach = max(reach, excursion)
        for decay in decays:
            epoch = self.epoch(rule, model.prototype_classes, training, decay)
            metric, mistakes = model.metric.learn(W, epoch, self.metric_learning_rate / self.learning_rate, missing)
            moved, before = metric.unscaled(W), excursion
            excursion = self._excursion(model, moved)
            if has_diverged(excursion, before, reach) or not np.isfinite(metric.omega).all():
                model.diverged = True
                return
            model.prototypes, model.metric = moved, metric.normalised() if rule.ignores_size else metric
            model.decision = rule.decision(model.metric.gain())
            model.samples_presented += len(training.X)
            model.learning_curve.append(mistakes / len(epoch.order))

    def _excursion(self, model: PrototypeModel, prototypes: np.ndarray) -> float:
        """The largest squared distance of a prototype from the data's mean; NaN after an overflow."""
        with np.errstate(over="ignore", invalid="ignore"):
            return self._length(model, (prototypes - model.mean) ** 2)

    def _length(self, model: PrototypeModel, squares: np.ndarray) -> float:
        """The largest sum of a row of squares, in standardised units if the variant has them."""
        if self.variant.standardise:
            squares = model.metric.scaled_variances(squares)
        return float(squares.sum(axis=-1).max())


def has_diverged(excursion: float, before: float, reach: float) -> bool:
    """From squared distances to the data's mean: the furthest prototype's after a pass and before, and a sample's."""
    return not excursion <= max(DIVERGED_AT**2 * reach, before)  # also if it is NaN
