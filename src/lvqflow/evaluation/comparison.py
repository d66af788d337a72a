"""The scores of classifiers on a data set, and their paired differences. Results are joined by their keys."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from lvqflow.core.errors import InputError
from lvqflow.core.measures import ACCURACY, BALANCED_ACCURACY, MACRO_F1, ROC_AUC, chance_of, measure_for
from lvqflow.core.samples import Rows
from lvqflow.core.verdict import Estimate
from lvqflow.evaluation.metrics import balanced_with_interval, deviation, mean_with_interval, range_with_interval
from lvqflow.evaluation.predictions import Predictions, SplitResult, pooled
from lvqflow.evaluation.protocols import DRAW_FROM_THE_SEED
from lvqflow.evaluation.resampling import Resamples
from lvqflow.evaluation.scores import (
    CalibrationBin,
    ClassScore,
    GroupScore,
    breakdown,
    calibration_bins,
    calibration_error,
    class_scores,
    macro_f1,
    macro_roc_auc,
)
from lvqflow.evaluation.tuning import SweepPoint

THRESHOLD = "threshold"
_WithEnds = tuple[float, float, float]


# The fields of the next three are the columns of summary.tsv, differences.tsv, and sweeps.tsv or robustness.tsv.
@dataclass(frozen=True)
class Summary:
    features: str
    classifier: str
    accuracy_mean: float
    accuracy_sd: float
    balanced_accuracy: float
    diverged_folds: int
    tuned: str
    accuracy: float  # of the pooled answers, as are all below
    low: float
    high: float
    macro_f1: float
    roc_auc: float
    calibration_error: float
    copies: int
    accuracy_without_copies: float
    balanced_low: float
    balanced_high: float
    metric: str  # the headline's
    score: float
    score_low: float
    score_high: float

    def headline(self) -> Estimate:
        """Accuracy is given as the mean over the splits, as in the papers."""
        return Estimate(self.accuracy_mean if self.metric == ACCURACY else self.score, self.score_low, self.score_high)


@dataclass(frozen=True)
class Difference:
    features: str
    classifier: str
    other: str
    difference: float
    low: float
    high: float
    balanced_difference: float
    balanced_low: float
    balanced_high: float
    metric: str = ACCURACY  # of `difference`


@dataclass(frozen=True)
class SplitChoice:
    """A row of choices.tsv: what one split's training rows settled."""

    features: str
    classifier: str
    fold: int
    setting: str
    value: str
    metric: str  # by which it was tuned; empty for a threshold


@dataclass(frozen=True)
class SweepSummary:
    features: str
    classifier: str
    setting: str
    value: float
    accuracy_mean: float
    accuracy_sd: float


@dataclass(frozen=True)
class SweepRange:
    """How far the mean accuracy over the splits varies over a setting's values."""

    features: str
    classifier: str
    setting: str
    range: float
    low: float
    high: float


@dataclass(frozen=True)
class Comparison:
    splits: int
    metric: str
    summary: list[Summary] = field(default_factory=list)
    differences: list[Difference] = field(default_factory=list)
    leads: list[Difference] = field(default_factory=list)  # the same by the headline's metric
    choices: list[SplitChoice] = field(default_factory=list)
    specificities: list[float] = field(default_factory=list)  # that the splits' thresholds can promise
    classes: list[ClassScore] = field(default_factory=list)
    calibration: list[CalibrationBin] = field(default_factory=list)
    breakdown: list[GroupScore] = field(default_factory=list)
    sweeps: list[SweepSummary] = field(default_factory=list)
    sweep_ranges: list[SweepRange] = field(default_factory=list)
    robustness: list[SweepSummary] = field(default_factory=list)
    predictions: list[Predictions] = field(default_factory=list)  # pooled over the splits


class SweepCurve(NamedTuple):
    name: str
    values: np.ndarray
    mean: np.ndarray
    sd: np.ndarray


def compare(
    results: Iterable[SplitResult],
    tables: Mapping[str, Rows],
    classifiers: Sequence[str],
    seed: int,
    metric: str | None = None,
) -> Comparison:
    """`results` may come in any order. The output follows that of `tables`, by feature set, and of `classifiers`."""
    by_key = defaultdict(list)
    for result in sorted(results, key=lambda result: result.split):
        if len(result.predictions.row):
            by_key[result.predictions.features, result.predictions.classifier].append(result)
    splits = sorted({result.split for own in by_key.values() for result in own})

    for features, classifier in product(tables, classifiers):
        if not splits or [result.split for result in by_key[features, classifier]] != splits:
            raise ValueError(f"{classifier} on {features} does not have one result for each split.")
    features, rows = next(iter(tables.items()))
    tested = np.unique(np.concatenate([result.predictions.row for result in by_key[features, classifiers[0]]]))

    comparison = Comparison(len(splits), metric or measure_for(rows.label[tested]))
    for features, rows in tables.items():
        rivals = [pooled([result.predictions for result in by_key[features, each]]) for each in classifiers]
        differences = [difference(a, b, rows, seed) for a, b in combinations(rivals, 2)]
        headlines = _Headlines(comparison.metric, rivals, rows, seed)
        for predictions in rivals:
            _add_scores(comparison, predictions, by_key[features, predictions.classifier], rows, seed, headlines)
        comparison.predictions.extend(rivals)
        comparison.differences.extend(differences)
        comparison.leads.extend(map(headlines.lead, differences))
    first, *others = comparison.predictions
    for other in others:
        if not _same_tests(first, other):
            raise InputError(
                f"The protocol split {first.features} and {other.features} differently. {DRAW_FROM_THE_SEED}"
            )
    return comparison


class _Headlines:
    """The scores of rivals by one metric. The two accuracies have their intervals already."""

    def __init__(self, metric: str, rivals: Sequence[Predictions], rows: Rows, seed: int) -> None:
        self._metric = metric
        if metric in (MACRO_F1, ROC_AUC):
            self._resamples = Resamples(rows.subject[rivals[0].row], seed)
            answers = {each.classifier: each.marked(rows) for each in rivals}
            self._scores = {name: own.score(metric) for name, own in answers.items()}
            self._drawn = {name: self._resamples.scores(own, metric) for name, own in answers.items()}

    def score(self, classifier: str, plain: _WithEnds, balanced: _WithEnds) -> _WithEnds:
        known = {ACCURACY: plain, BALANCED_ACCURACY: balanced}.get(self._metric)
        return known or self._resamples.estimate(self._scores[classifier], self._drawn[classifier]).with_ends()

    def lead(self, pair: Difference) -> Difference:
        if self._metric == ACCURACY:
            return pair
        value, low, high = pair.balanced_difference, pair.balanced_low, pair.balanced_high
        if self._metric != BALANCED_ACCURACY:
            a, b = pair.classifier, pair.other
            lead = self._resamples.estimate(self._scores[a] - self._scores[b], self._drawn[a] - self._drawn[b])
            value, low, high = lead.with_ends()
        return replace(pair, difference=value, low=low, high=high, metric=self._metric)


def _same_tests(a: Predictions, b: Predictions) -> bool:
    return np.array_equal(a.split, b.split) and np.array_equal(a.row, b.row)


def hits(predictions: Predictions, rows: Rows) -> np.ndarray:
    """Per answer, whether it is right."""
    return predictions.predicted == rows.label[predictions.row]


def accuracy_without_copies(predictions: Predictions, rows: Rows) -> float:
    originals = hits(predictions, rows)[~predictions.is_copy]
    return float(originals.mean()) if len(originals) else np.nan


def difference(a: Predictions, b: Predictions, rows: Rows, seed: int) -> Difference:
    """Paired on the same samples."""
    if not _same_tests(a, b):
        raise ValueError(f"{a.classifier} and {b.classifier} were tested on different rows.")
    leads = hits(a, rows).astype(int) - hits(b, rows)
    plain = mean_with_interval(leads, rows.subject[a.row], seed)
    return Difference(a.features, a.classifier, b.classifier, *plain, *_balanced(leads, rows.take(a.row), seed))


def _balanced(values: np.ndarray, tested: Rows, seed: int) -> tuple[float, float, float]:
    return balanced_with_interval(values, tested.label, tested.subject, seed)


def _add_scores(
    comparison: Comparison,
    predictions: Predictions,
    results: Sequence[SplitResult],
    rows: Rows,
    seed: int,
    headlines: _Headlines,
) -> None:
    right, by_class = hits(predictions, rows), class_scores(predictions, rows)
    bins = calibration_bins(predictions, right)
    accuracies = [float(np.mean(hits(result.predictions, rows))) for result in results]
    accuracy, low, high = mean_with_interval(right, rows.subject[predictions.row], seed)
    balanced, balanced_low, balanced_high = _balanced(right, rows.take(predictions.row), seed)
    score = headlines.score(predictions.classifier, (accuracy, low, high), (balanced, balanced_low, balanced_high))
    summary = Summary(
        predictions.features,
        predictions.classifier,
        accuracy_mean=float(np.mean(accuracies)),
        accuracy_sd=deviation(accuracies),
        balanced_accuracy=balanced,
        diverged_folds=sum(result.diverged for result in results),
        tuned=_choices(results),
        accuracy=accuracy,
        low=low,
        high=high,
        macro_f1=macro_f1(by_class),
        roc_auc=macro_roc_auc(by_class),
        calibration_error=calibration_error(bins),
        copies=len(np.unique(predictions.row[predictions.is_copy])),
        accuracy_without_copies=accuracy_without_copies(predictions, rows),
        balanced_low=balanced_low,
        balanced_high=balanced_high,
        metric=comparison.metric,
        score=score[0],
        score_low=score[1],
        score_high=score[2],
    )
    comparison.summary.append(summary)
    comparison.specificities.extend(result.threshold.specificity for result in results if result.threshold)
    comparison.choices.extend(choice for result in results for choice in _choices_of(result))
    comparison.classes.extend(by_class)
    comparison.calibration.extend(bins)
    comparison.breakdown.extend(breakdown(predictions, rows, seed))
    comparison.sweeps.extend(_over_splits(predictions, [result.sweeps for result in results]))
    comparison.sweep_ranges.extend(_sweep_ranges(predictions, results, rows, seed))
    comparison.robustness.extend(_over_splits(predictions, [result.robustness for result in results]))


def _choices(results: Sequence[SplitResult]) -> str:
    """Where the classes are only just unbalanced, some splits choose class weights and others do not."""
    settings = dict.fromkeys(setting for result in results for setting in result.tuned)
    return "; ".join(f"{name}: {' '.join(each.tuned.get(name, 'None') for each in results)}" for name in settings)


def _choices_of(result: SplitResult) -> Iterator[SplitChoice]:
    key = result.predictions.features, result.predictions.classifier, result.split
    yield from (SplitChoice(*key, setting, value, result.tuned_by) for setting, value in result.tuned.items())
    if result.threshold is not None:
        yield SplitChoice(*key, THRESHOLD, f"{result.threshold.value:.10g}", "")


def _over_splits(of: Predictions, points_by_split: Sequence[list[SweepPoint]]) -> list[SweepSummary]:
    accuracies = defaultdict(list)
    for points in points_by_split:
        for point in points:
            accuracies[point.setting, point.value].append(point.hits.mean())
    return [
        SweepSummary(of.features, of.classifier, setting, value, float(np.mean(values)), deviation(values))
        for (setting, value), values in sorted(accuracies.items())
    ]


def _sweep_ranges(of: Predictions, results: Sequence[SplitResult], rows: Rows, seed: int) -> Iterator[SweepRange]:
    hits_by_value: dict[str, dict[float, list[np.ndarray]]] = defaultdict(lambda: defaultdict(list))
    for result in results:
        for point in result.sweeps:
            hits_by_value[point.setting][point.value].append(point.hits)
    subjects = rows.subject[np.concatenate([result.predictions.row for result in results])]
    sizes = np.array([len(result.predictions.row) for result in results])
    weights = np.repeat(sizes.mean() / sizes, sizes)[:, None]  # each split counts alike, as in the curves
    for setting, by_value in hits_by_value.items():
        if len(by_value) > 1:
            columns = weights * np.column_stack([np.concatenate(parts) for parts in by_value.values()])
            yield SweepRange(of.features, of.classifier, setting, *range_with_interval(columns, subjects, seed))


def sweep_curves(sweeps: Iterable[SweepSummary], setting: str) -> list[SweepCurve]:
    """One for each feature set and classifier."""
    points = defaultdict(list)
    for row in sweeps:
        if row.setting == setting:
            points[row.features, row.classifier].append((row.value, row.accuracy_mean, row.accuracy_sd))
    return [
        SweepCurve(f"{classifier} on {features}", *np.transpose(own)) for (features, classifier), own in points.items()
    ]


def tested_rows(comparison: Comparison, rows: Rows) -> Rows:
    """Each once, however many splits test it."""
    return rows.take(np.unique(comparison.predictions[0].row))


def chance_on(comparison: Comparison, rows: Rows, measure: str) -> float:
    """For the accuracy, that of always answering the most frequent class."""
    labels = rows.label[comparison.predictions[0].row]
    return chance_of(measure, np.unique(labels, return_counts=True)[1].tolist())


def lead_of(differences: Sequence[Difference], features: str, classifier: str, other: str) -> Estimate:
    """Their paired difference, whichever of the two the config names first."""
    rows = {(row.classifier, row.other): row for row in differences if row.features == features}
    if row := rows.get((classifier, other)):
        return Estimate(row.difference, row.low, row.high)
    row = rows[other, classifier]
    return Estimate(-row.difference, -row.high, -row.low)
