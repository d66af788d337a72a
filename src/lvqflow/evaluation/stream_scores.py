"""The scores of life-long learners on a data set, over all runs. Results are joined by their keys."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lvqflow.core.objects import GROUPS, ViewRows
from lvqflow.evaluation.metrics import deviation, forgetting, interval, mean_of_scored, resampled_means
from lvqflow.evaluation.stream import Curves, StreamResult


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


@dataclass(frozen=True)
class CurvePoint:
    learner: str
    run: int
    epoch: int
    category: str
    balanced_accuracy: float
    nodes: int
    features: int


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
        final = mean_of_scored(accuracy[:, -1, members])
        yield GroupSummary(
            runs[0].learner,
            group,
            balanced_accuracy_mean=float(final.mean()),
            balanced_accuracy_sd=deviation(final),
            nodes=float(np.mean([c.nodes[-1] for c in curves])),
            features_per_category=float(mean_of_scored(final_features[:, members]).mean()),
            train_seconds=float(np.mean([c.seconds.sum() for c in curves])),
            forgetting=float(forgetting_by_order(curves, members).mean()),
        )


def forgetting_by_order(curves: Sequence[Curves], members: np.ndarray) -> np.ndarray:
    """In a group's categories, each counted from when it was first learned."""
    return np.array([forgetting(np.where(run.introduced, run.accuracy, np.nan)[:, members]) for run in curves])


def category_scores(runs: Sequence[StreamResult], rows: ViewRows, seed: int) -> Iterator[CategoryScore]:
    """For the runs of one learner. The intervals resample the test objects."""
    names, first_view, view_counts = np.unique(rows.object, return_index=True, return_counts=True)
    targets, training = rows.T[first_view], rows.training[first_view]
    yes_counts = np.zeros(targets.shape)
    for run in runs:
        yes_counts[np.searchsorted(names, run.test_objects)] += run.yes_counts
    yes_counts /= len(runs)

    for c, (category, group) in enumerate(zip(rows.categories, rows.groups, strict=True)):
        positive, negative = ~training & (targets[:, c] > 0), ~training & (targets[:, c] < 0)
        low = high = np.nan
        if positive.any() and negative.any():  # resampled apart, so that every resample has both
            rng = np.random.default_rng(seed)
            hits = resampled_means(yes_counts[positive, c], view_counts[positive], rng)
            false_alarms = resampled_means(yes_counts[negative, c], view_counts[negative], rng)
            low, high = interval((hits + 1 - false_alarms) / 2)
        yield CategoryScore(
            runs[0].learner,
            category,
            group,
            positive_train_objects=int(np.sum(training & (targets[:, c] > 0))),
            positive_test_objects=int(positive.sum()),
            balanced_accuracy=float(np.mean([run.curves.accuracy[-1, c] for run in runs])),
            low=low,
            high=high,
        )


def curve_points(run: StreamResult, categories: Sequence[str]) -> Iterator[CurvePoint]:
    curves = run.curves
    for step, epoch in enumerate(curves.epoch):
        for c, category in enumerate(categories):
            accuracy, features = curves.accuracy[step, c], curves.features[step, c]
            yield CurvePoint(run.learner, run.run, epoch, category, accuracy, curves.nodes[step], features)
