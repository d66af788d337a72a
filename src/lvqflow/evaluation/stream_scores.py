"""The scores of life-long learners on a data set, over all runs. Results are joined by their keys."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lvqflow.core.measures import mean_of_scored
from lvqflow.core.objects import GROUPS, ViewRows
from lvqflow.core.verdict import Estimate
from lvqflow.evaluation.metrics import deviation, forgetting, interval, over_orders
from lvqflow.evaluation.stream import Curves, StreamResult, plain_accuracies

CHANCE = 0.5
CLEARLY_ABOVE_CHANCE = 0.55  # what an interval of a balanced accuracy has to lie above
_RESAMPLES, _NORMAL_REACH = 2000, 1.96


# The fields of the next three are the columns of summary.tsv, categories.tsv and curves.tsv.
@dataclass(frozen=True)
class GroupSummary:
    learner: str
    group: str
    balanced_accuracy_mean: float
    balanced_accuracy_sd: float
    nodes: float
    features_per_category: float
    train_seconds: float
    forgetting: float
    accuracy_mean: float
    accuracy_sd: float
    accuracy_of_always_no: float


@dataclass(frozen=True)
class CategoryScore:
    learner: str
    category: str
    group: str
    positive_train_objects: int
    positive_test_objects: int
    balanced_accuracy: float
    low: float
    high: float
    accuracy: float
    accuracy_of_always_no: float


@dataclass(frozen=True)
class CurvePoint:
    learner: str
    run: int
    epoch: int
    category: str
    balanced_accuracy: float
    nodes: int
    features: int
    accuracy: float


@dataclass(frozen=True)
class StreamScores:
    summary: list[GroupSummary]
    categories: list[CategoryScore]


def runs_by_learner(results: Iterable[StreamResult], learners: Sequence[str]) -> dict[str, list[StreamResult]]:
    """In the order of `learners`, and then of the runs."""
    runs: dict[str, list[StreamResult]] = {learner: [] for learner in learners}
    for result in sorted(results, key=lambda result: result.run):
        runs[result.learner].append(result)
    return runs


def group_summaries(runs: Sequence[StreamResult], rows: ViewRows) -> Iterator[GroupSummary]:
    """For the runs of one learner."""
    curves = [run.curves for run in runs]
    accuracy, introduced = np.array([c.accuracy for c in curves]), np.array([c.introduced for c in curves])
    final_features = np.where(introduced[:, -1], [c.features[-1] for c in curves], np.nan)
    for group in GROUPS:
        members = rows.in_group(group)
        if not members.any():
            continue
        final, plain = mean_of_scored(accuracy[:, -1, members]), plain_accuracy_by_order(curves, members)
        yield GroupSummary(
            runs[0].learner,
            group,
            balanced_accuracy_mean=float(final.mean()),
            balanced_accuracy_sd=deviation(final),
            nodes=float(np.mean([c.nodes[-1] for c in curves])),
            features_per_category=float(mean_of_scored(final_features[:, members]).mean()),
            train_seconds=float(np.mean([c.seconds.sum() for c in curves])),
            forgetting=float(mean_of_scored(forgetting_by_order(curves, members))),
            accuracy_mean=float(plain.mean()),
            accuracy_sd=deviation(plain),
            accuracy_of_always_no=float(mean_of_scored(always_no(rows)[members])),
        )


def always_no(rows: ViewRows) -> np.ndarray:
    """Per category, the plain accuracy of a learner that never says yes."""
    targets = rows.T[~rows.training]
    return plain_accuracies(targets, np.zeros(targets.shape, bool))


def plain_accuracy_by_order(curves: Sequence[Curves], members: np.ndarray) -> np.ndarray:
    """In a group's categories, after the last object."""
    return mean_of_scored(np.array([run.plain_accuracy[-1, members] for run in curves]))


def forgetting_by_order(curves: Sequence[Curves], members: np.ndarray) -> np.ndarray:
    """In a group's categories. NaN for an order in which none of them had the chance to be forgotten."""
    return np.array([forgetting(run.accuracy[:, members], _late(run.taught[:, members])) for run in curves])


def _late(taught: np.ndarray) -> np.ndarray:
    """The positive objects of the stream's second half, and each category's last.

    Earlier, every learner still gains from counter-examples, which would hide what it forgets.
    """
    to_come = np.cumsum(taught[::-1], axis=0)[::-1]
    return taught & ((np.arange(len(taught)) >= len(taught) // 2)[:, None] | (to_come == 1))


def category_scores(runs: Sequence[StreamResult], rows: ViewRows, seed: int) -> Iterator[CategoryScore]:
    """For the runs of one learner."""
    first_view = np.unique(rows.object, return_index=True)[1]
    positive, training = rows.T[first_view] > 0, rows.training[first_view]
    intervals, of_always_no = category_intervals(runs, rows, seed), always_no(rows)
    for c, (category, group) in enumerate(zip(rows.categories, rows.groups, strict=True)):
        yield CategoryScore(
            runs[0].learner,
            category,
            group,
            positive_train_objects=int(positive[training, c].sum()),
            positive_test_objects=int(positive[~training, c].sum()),
            balanced_accuracy=float(np.mean([run.curves.accuracy[-1, c] for run in runs])),
            low=intervals[c][0],
            high=intervals[c][1],
            accuracy=float(np.mean([run.curves.plain_accuracy[-1, c] for run in runs])),
            accuracy_of_always_no=float(of_always_no[c]),
        )


def curve_points(run: StreamResult, categories: Sequence[str]) -> Iterator[CurvePoint]:
    curves = run.curves
    for step, epoch in enumerate(curves.epoch):
        for c, category in enumerate(categories):
            balanced, plain = curves.accuracy[step, c], curves.plain_accuracy[step, c]
            nodes, features = curves.nodes[step], curves.features[step, c]
            yield CurvePoint(run.learner, run.run, epoch, category, balanced, nodes, features, plain)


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
