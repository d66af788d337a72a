"""The scores of classifiers that were trained on one data set and tested on another."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass

import numpy as np

from lvqflow.core.measures import BALANCED_ACCURACY, ROC_AUC, Marked
from lvqflow.evaluation.comparison import accuracy_without_copies, hits
from lvqflow.evaluation.evidence.diagnosis import Rate, rates
from lvqflow.evaluation.metrics import balanced_accuracy, mean_with_interval
from lvqflow.evaluation.predictions import TransferResult
from lvqflow.evaluation.scores import class_scores, macro_f1


@dataclass(frozen=True)
class TransferScore:
    """A row of transfer.tsv."""

    features: str
    classifier: str
    test: str
    adaptation: str
    accuracy: float
    balanced_accuracy: float
    low: float
    high: float
    macro_f1: float
    copies: int
    accuracy_without_copies: float
    balanced_without_copies: float
    roc_auc: float
    metric: str  # the headline's
    score: float
    score_without_copies: float


@dataclass(frozen=True)
class TransferRate(Rate):
    """A row of transfer_diagnosis.tsv."""

    test: str
    adaptation: str


@dataclass(frozen=True)
class Overlap:
    """What a training set and a test set have in common."""

    test: str
    classes: list[str]
    class_sizes: list[int]  # in the test set
    training_rows: int
    test_rows: int
    copies: int
    shared_subjects: int


@dataclass(frozen=True)
class Transfers:
    """From one training set."""

    train: str
    scores: list[TransferScore]
    overlaps: list[Overlap]
    metric: str
    rates: list[TransferRate]


def transfers_from(
    train: str, results: list[TransferResult], seed: int, metric: str | None = None, positive: str | None = None
) -> Transfers:
    """The default is the balanced accuracy, since the classes' shares differ between sets."""
    metric = metric or BALANCED_ACCURACY
    scores = [score for result in results for score in _scores(result, seed, metric)]
    overlaps = {result.test: _overlap(result) for result in results}  # the same for all classifiers
    found = [
        TransferRate(**asdict(rate), test=result.test, adaptation=adaptation)
        for result in results
        if positive and positive in result.rows.label
        for adaptation, predictions in result.by_adaptation.items()
        for rate in rates(predictions, result.rows, positive)
    ]
    return Transfers(train, scores, list(overlaps.values()), metric, found)


def _scores(result: TransferResult, seed: int, metric: str) -> Iterator[TransferScore]:
    for adaptation, predictions in result.by_adaptation.items():
        tested, original = result.rows.take(predictions.row), ~predictions.is_copy
        accuracy, low, high = mean_with_interval(hits(predictions, result.rows), tested.subject, seed)
        answers = predictions.marked(result.rows)
        originals = Marked(*(each[original] for each in answers))
        yield TransferScore(
            predictions.features,
            predictions.classifier,
            result.test,
            adaptation,
            accuracy,
            balanced_accuracy(tested.label, predictions.predicted),
            low,
            high,
            macro_f1(class_scores(predictions, result.rows)),
            copies=int(predictions.is_copy.sum()),
            accuracy_without_copies=accuracy_without_copies(predictions, result.rows),
            balanced_without_copies=balanced_accuracy(tested.label[original], predictions.predicted[original]),
            roc_auc=answers.score(ROC_AUC),
            metric=metric,
            score=answers.score(metric),
            score_without_copies=originals.score(metric) if original.any() else np.nan,
        )


def _overlap(result: TransferResult) -> Overlap:
    copies = int(next(iter(result.by_adaptation.values())).is_copy.sum())
    classes, sizes = (each.tolist() for each in np.unique(result.rows.label, return_counts=True))
    return Overlap(result.test, classes, sizes, result.training_rows, len(result.rows), copies, result.shared_subjects)
