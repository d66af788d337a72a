"""95% intervals for life-long learners, over both the orders of the training objects and the choice of test objects."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from lvqflow.core.objects import ViewRows
from lvqflow.core.verdict import Estimate
from lvqflow.evaluation.metrics import deviation, interval, mean_of_scored
from lvqflow.evaluation.stream import StreamResult

CHANCE = 0.5
CLEARLY_ABOVE_CHANCE = 0.55  # what an interval of a balanced accuracy has to lie above
_RESAMPLES, _NORMAL_REACH = 2000, 1.96


@dataclass(frozen=True)
class GroupAccuracy:
    """All learners get the same orders and the same resamples, so a difference is paired in both."""

    by_order: np.ndarray
    by_resample: np.ndarray
    least: float = 0  # that it can be

    def minus(self, other: "GroupAccuracy") -> "GroupAccuracy":
        return GroupAccuracy(self.by_order - other.by_order, self.by_resample - other.by_resample, least=-1)

    def estimate(self) -> Estimate:
        """The two sources of noise are independent, so their reaches add in squares."""
        orders = over_orders(self.by_order)
        reach = float(np.hypot(orders.high - orders.value, _NORMAL_REACH * self.by_resample.std()))
        return Estimate(orders.value, orders.value - reach, orders.value + reach).cut_to(self.least, 1)


def over_orders(values: np.ndarray) -> Estimate:
    """The mean, with Student's interval. One order gives none."""
    mean = float(np.mean(values))
    reach = float(stdtrit(len(values) - 1, 0.975)) * deviation(values) / len(values) ** 0.5
    return Estimate(mean, mean - reach, mean + reach)


def ratio_over_orders(numerators: np.ndarray, denominators: np.ndarray) -> Estimate:
    """The geometric mean of the ratios."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        logs = over_orders(np.log(numerators / denominators))
        return Estimate(*np.exp([logs.value, logs.low, logs.high]).tolist())


def group_accuracy(runs: Sequence[StreamResult], rows: ViewRows, group: str, seed: int) -> GroupAccuracy | None:
    """One learner's final balanced accuracy, as the mean over a group's categories. None if none is scored.

    A resample gives each test object a random weight (the Bayesian bootstrap), so that no category loses all its
    positive objects.
    """
    targets, views = _tested(runs, rows)
    scored = rows.in_group(group) & (targets > 0).any(axis=0) & (targets < 0).any(axis=0)
    if not scored.any():
        return None
    yes = np.mean([run.yes_counts for run in runs], axis=0)[:, scored]
    weights = np.random.default_rng(seed).exponential(size=(_RESAMPLES, len(targets)))
    positive, negative = targets[:, scored] > 0, targets[:, scored] < 0
    hits = weights @ (yes * positive) / (weights @ (views * positive))
    false_alarms = weights @ (yes * negative) / (weights @ (views * negative))
    by_order = mean_of_scored(np.array([run.curves.accuracy[-1, scored] for run in runs]))
    return GroupAccuracy(by_order, ((hits + 1 - false_alarms) / 2).mean(axis=1))


def category_intervals(runs: Sequence[StreamResult], rows: ViewRows, seed: int) -> list[tuple[float, float]]:
    """Per category, where the balanced accuracy of one trained model may lie. NaN if it is unscored.

    A resample takes one of the orders, and random weights on the test objects. The interval covers every order.
    """
    (targets, views), rng = _tested(runs, rows), np.random.default_rng(seed)
    yes, drawn = np.array([run.yes_counts for run in runs]), np.arange(_RESAMPLES) % len(runs)
    intervals = []
    for c in range(len(rows.categories)):
        positive, negative = targets[:, c] > 0, targets[:, c] < 0
        if not (positive.any() and negative.any()):
            intervals.append((np.nan, np.nan))
            continue
        hits, false_alarms = (
            _resampled_rates(yes[:, side, c][drawn], views[side, 0], rng) for side in (positive, negative)
        )
        low, high = interval((hits + 1 - false_alarms) / 2)
        by_order = [float(run.curves.accuracy[-1, c]) for run in runs]
        intervals.append((min(low, *by_order), max(high, *by_order)))
    return intervals


def _resampled_rates(yes: np.ndarray, views: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The share of views with a yes, for each row of `yes`, which has a column for each object.

    Half an object of each answer is added (Jeffreys' prior), so that a few objects which agree leave room for doubt.
    """
    weights = rng.exponential(size=yes.shape)
    always, never = rng.gamma(0.5, views.mean(), size=(2, len(yes)))
    return ((weights * yes).sum(axis=1) + always) / (weights @ views + always + never)


def _tested(runs: Sequence[StreamResult], rows: ViewRows) -> tuple[np.ndarray, np.ndarray]:
    """A row for each test object: its targets, and the number of its views."""
    names, first_view, view_counts = np.unique(rows.object, return_index=True, return_counts=True)
    tested = np.searchsorted(names, runs[0].test_objects)
    return rows.T[first_view[tested]], view_counts[tested, None]
