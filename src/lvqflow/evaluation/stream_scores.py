"""The scores of life-long learners on a data set, over all runs. Results are joined by their keys."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lvqflow.core.objects import GROUPS, ViewRows
from lvqflow.evaluation.metrics import deviation, forgetting, mean_of_scored
from lvqflow.evaluation.stream import Curves, StreamResult, plain_accuracies
from lvqflow.evaluation.stream_intervals import category_intervals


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
