"""The scores of classifiers on a data set, and their paired differences. Results are joined by their keys."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from lvqflow.core.errors import InputError
from lvqflow.core.predictions import Predictions, pooled
from lvqflow.core.samples import Rows
from lvqflow.evaluation.metrics import balanced_accuracy, deviation, interval, resampled_means
from lvqflow.evaluation.split_result import SplitResult
from lvqflow.protocols.base import DRAW_FROM_THE_SEED


# The fields of the next three are the columns of summary.tsv, differences.tsv and sweeps.tsv.
@dataclass(frozen=True)
class Summary:
    features: str
    classifier: str
    accuracy_mean: float
    accuracy_sd: float
    balanced_accuracy: float
    diverged_folds: int
    tuned: str


@dataclass(frozen=True)
class Difference:
    features: str
    classifier: str
    other: str
    difference: float
    low: float
    high: float


@dataclass(frozen=True)
class SweepSummary:
    features: str
    classifier: str
    setting: str
    value: float
    accuracy_mean: float
    accuracy_sd: float


@dataclass(frozen=True)
class Comparison:
    splits: int
    summary: list[Summary]
    differences: list[Difference]
    sweeps: list[SweepSummary]
    predictions: list[Predictions]  # pooled over the splits


class SweepCurve(NamedTuple):
    name: str
    values: np.ndarray
    mean: np.ndarray
    sd: np.ndarray


def compare(
    results: Iterable[SplitResult], tables: Mapping[str, Rows], classifiers: Sequence[str], seed: int
) -> Comparison:
    """`results` may come in any order. The output follows that of `tables`, by feature set, and of `classifiers`."""
    by_key = defaultdict(list)
    for result in sorted(results, key=lambda result: result.split):
        by_key[result.predictions.features, result.predictions.classifier].append(result)
    splits = sorted({result.split for own in by_key.values() for result in own})

    comparison = Comparison(len(splits), [], [], [], [])
    for features, rows in tables.items():
        rivals = []
        for classifier in classifiers:
            own = by_key[features, classifier]
            if not own or [result.split for result in own] != splits:
                raise ValueError(f"{classifier} on {features} does not have one result for each split.")
            rivals.append(pooled([result.predictions for result in own]))
            comparison.summary.append(_summary(rivals[-1], own, rows))
            comparison.sweeps.extend(_sweeps(features, classifier, own))
        comparison.predictions.extend(rivals)
        comparison.differences.extend(difference(a, b, rows, seed) for a, b in combinations(rivals, 2))
    first, *others = comparison.predictions
    for other in others:
        if not _same_tests(first, other):
            raise InputError(
                f"The protocol split {first.features} and {other.features} differently. {DRAW_FROM_THE_SEED}"
            )
    return comparison


def _same_tests(a: Predictions, b: Predictions) -> bool:
    return np.array_equal(a.split, b.split) and np.array_equal(a.row, b.row)


def hits(predictions: Predictions, rows: Rows) -> np.ndarray:
    """Per answer, whether it is right."""
    return predictions.predicted == rows.label[predictions.row]


def difference(a: Predictions, b: Predictions, rows: Rows, seed: int) -> Difference:
    """Paired on the same images. Subjects are resampled, since one person's images are not independent."""
    if not _same_tests(a, b):
        raise ValueError(f"{a.classifier} and {b.classifier} were tested on different rows.")
    _, subject_of, sizes = np.unique(rows.subject[a.row], return_inverse=True, return_counts=True)
    leads = np.bincount(subject_of, weights=hits(a, rows).astype(int) - hits(b, rows))
    low, high = interval(resampled_means(leads, sizes, np.random.default_rng(seed)))
    return Difference(a.features, a.classifier, b.classifier, float(leads.sum() / sizes.sum()), low, high)


def _summary(predictions: Predictions, results: Sequence[SplitResult], rows: Rows) -> Summary:
    accuracies = [float(np.mean(hits(result.predictions, rows))) for result in results]
    choices = []
    for setting in results[0].tuned:
        choices.append(f"{setting}: " + " ".join(result.tuned[setting] for result in results))
    return Summary(
        predictions.features,
        predictions.classifier,
        accuracy_mean=float(np.mean(accuracies)),
        accuracy_sd=deviation(accuracies),
        balanced_accuracy=balanced_accuracy(rows.label[predictions.row], predictions.predicted),
        diverged_folds=sum(result.diverged for result in results),
        tuned="; ".join(choices),
    )


def _sweeps(features: str, classifier: str, results: Sequence[SplitResult]) -> list[SweepSummary]:
    accuracies = defaultdict(list)
    for result in results:
        for point in result.sweeps:
            accuracies[point.setting, point.value].append(point.accuracy)
    return [
        SweepSummary(features, classifier, setting, value, float(np.mean(values)), deviation(values))
        for (setting, value), values in sorted(accuracies.items())
    ]


def sweep_curves(sweeps: Iterable[SweepSummary], setting: str) -> list[SweepCurve]:
    """One for each feature set and classifier."""
    points = defaultdict(list)
    for row in sweeps:
        if row.setting == setting:
            points[row.features, row.classifier].append((row.value, row.accuracy_mean, row.accuracy_sd))
    return [
        SweepCurve(f"{classifier} on {features}", *np.transpose(own)) for (features, classifier), own in points.items()
    ]
