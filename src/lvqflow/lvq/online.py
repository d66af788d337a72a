"""The on-line solver: shuffled passes, with rates that follow the data's scale, and the check for divergence."""

import math
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np

from lvqflow.core.blocks import SMALL_VALUES, Blocks
from lvqflow.lvq import start
from lvqflow.lvq.metrics import Metric, Outset
from lvqflow.lvq.online_loops import Epoch
from lvqflow.lvq.projection import quick_projection
from lvqflow.lvq.prototypes import PrototypeModel
from lvqflow.lvq.scaling import has_missing, mean_imputed
from lvqflow.lvq.start import Training, found_prototypes, tightening
from lvqflow.lvq.variant import Rule, Variant

_HALF_RATE_AFTER = 3000  # samples, in a stream
_LEAST_PROGRESS = 0.01  # as a share of the mistakes
_COOLING_PASSES = 5
_MOST_ROWS_AT_FULL_RATE = 500  # for each prototype

DIVERGED_AT = 10  # a prototype this many times further from the data's mean than the typical sample
_WEIGHT_PER_TURN = 4  # times the mean weight
_VALUES_IN_A_RUN = 1 << 13  # a disk reads shorter runs far more slowly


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

    def shuffled(self, rule: Rule, training: Training, decay: float) -> tuple[np.ndarray, np.ndarray]:
        """For one pass: the rows in the order of their turns, and each row's rate."""
        weights, rows = training.weights, np.arange(len(training.X))
        heaviest = 1 / max(self.learning_rate, self.metric_learning_rate)
        if weights.max() > heaviest:  # in one step, a rare class's weight would throw the model about
            turns = np.where(weights > heaviest, np.ceil(weights / (_WEIGHT_PER_TURN * weights.mean())), 1)
            rows, weights = np.repeat(rows, turns.astype(np.int64)), weights / turns
        if rule.drifts:  # a pass over a large table goes no further than one over a small one
            decay *= min(1, _MOST_ROWS_AT_FULL_RATE * int(training.counts.sum()) / len(training.X))
        steps = np.minimum(self.learning_rate * decay * weights, 1)  # no step may pass its sample
        order, rates = training.rng.permutation(rows), steps * rule.rate_factor()
        return order, rates

    def _update_metric(self, model: PrototypeModel, X: Blocks, y: np.ndarray, rng: np.random.Generator) -> None:
        """Start it, or let it follow the stream's new classes and scales."""
        standardise = self.variant.standardise
        if model.samples_presented == 0:
            scales = start.feature_scales(model, standardise)

            def projection(rank: int) -> np.ndarray:
                Z, W = X.mapped(partial(_filled_and_scaled, model.mean, scales)), model.prototypes / scales
                rows = quick_projection(Z, W, rank, rng)
                if self.variant.rule.ignores_size or model.founders is not None:  # founders sit on single samples
                    return rows
                return rows * tightening(Z, y, np.ones(len(y)), W, model.prototype_classes, rows)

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
        W, X = model.metric.scaled(model.prototypes).copy(), _scaled(training.X, model.metric).at_hand()
        missing = model.weight_present is not None and any(training.X.each(has_missing))
        excursion, reach = self._excursion(model, model.prototypes), self._length(model, model.variances)
        if model.samples_presented == 0:  # given prototypes may start far outside the data
            reach = max(reach, excursion)
        for decay in decays:
            (order, rates), metric, mistakes = self.shuffled(rule, training, decay), model.metric, 0
            for block, rows, turns in read_in_turn(X, mixed_blocks(order, X.shape, training.rng)):
                samples = block, training.y[rows], turns, rates[rows]
                epoch = Epoch(model.prototype_classes, rule.strengths, float(rule.parameter), *samples)
                metric, wrong = metric.learn(W, epoch, self.metric_learning_rate / self.learning_rate, missing)
                mistakes += wrong
            moved, before = metric.unscaled(W), excursion
            excursion = self._excursion(model, moved)
            if has_diverged(excursion, before, reach) or not np.isfinite(metric.omega).all():
                model.diverged = True
                return
            model.prototypes, model.metric = moved, metric.normalised() if rule.ignores_size else metric
            model.decision = rule.decision(model.metric.gain())
            model.samples_presented += len(training.X)
            model.learning_curve.append(mistakes / len(order))

    def _excursion(self, model: PrototypeModel, prototypes: np.ndarray) -> float:
        """The largest squared distance of a prototype from the data's mean; NaN after an overflow."""
        with np.errstate(over="ignore", invalid="ignore"):
            return self._length(model, (prototypes - model.mean) ** 2)

    def _length(self, model: PrototypeModel, squares: np.ndarray) -> float:
        """The largest sum of a row of squares, in standardised units if the variant has them."""
        if self.variant.standardise:
            squares = model.metric.scaled_variances(squares)
        return float(squares.sum(axis=-1).max())


def _scaled(X: Blocks, metric: Metric) -> Blocks:
    return X if metric.feature_scales is None else X.mapped(metric.scaled)


def _filled_and_scaled(mean: np.ndarray, scales: np.ndarray, X: np.ndarray) -> np.ndarray:
    return mean_imputed(X, mean) / scales


def mixed_blocks(order: np.ndarray, shape: tuple[int, ...], rng: np.random.Generator) -> list[np.ndarray]:
    """A shuffled pass, divided into blocks that fit into memory. Within each, the turns keep their order.

    Tables are often sorted by class. So a block is no stretch of the table: short runs of rows are dealt to the blocks,
    anew in each pass, so that each gets an even share of every part. Rows as long as a run need no dealing.
    """
    rows, features = shape
    count = math.ceil(rows * features / SMALL_VALUES)
    run = _VALUES_IN_A_RUN // features
    if count == 1 or run <= 1:
        return np.array_split(order, count)
    deals = np.tile(np.arange(count), (math.ceil(rows / run / count), 1))
    block_of = rng.permuted(deals, axis=1).ravel()[order // run]
    if len(order) > rows:  # the many turns of a heavy row must not all fall into one block
        is_heavy = np.bincount(order)[order] > 1
        block_of[is_heavy] = rng.integers(count, size=np.count_nonzero(is_heavy))
    return np.split(order[np.argsort(block_of, kind="stable")], np.cumsum(np.bincount(block_of))[:-1])


def read_in_turn(X: Blocks, orders: list[np.ndarray]) -> Iterator[tuple[np.ndarray, np.ndarray | slice, np.ndarray]]:
    """For each order: samples, their rows in X, and the order among those samples. The next are read meanwhile."""

    def read(order: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        rows, turns = np.unique(order, return_inverse=True)
        return X[rows], rows, turns

    if X.in_memory:
        yield from ((X[:], slice(None), order) for order in orders)
        return
    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(read, orders[0])
        for order in orders[1:]:
            block, coming = coming.result(), reader.submit(read, order)
            yield block
        yield coming.result()


def has_diverged(excursion: float, before: float, reach: float) -> bool:
    """From squared distances to the data's mean: the furthest prototype's after a pass and before, and a sample's."""
    return not excursion <= max(DIVERGED_AT**2 * reach, before)  # also if it is NaN
