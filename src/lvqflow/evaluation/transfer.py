"""The scores of classifiers that were trained on one data set and tested on another."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lvqflow.evaluation.comparison import accuracy_without_copies, hits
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


@dataclass(frozen=True)
class Overlap:
    """What a training set and a test set have in common."""

    test: str
    classes: list[str]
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


def transfers_from(train: str, results: list[TransferResult], seed: int) -> Transfers:
    scores = [score for result in results for score in _scores(result, seed)]
    overlaps = {result.test: _overlap(result) for result in results}  # the same for all classifiers
    return Transfers(train, scores, list(overlaps.values()))


def _scores(result: TransferResult, seed: int) -> Iterator[TransferScore]:
    for adaptation, predictions in result.by_adaptation.items():
        tested, original = result.rows.take(predictions.row), ~predictions.is_copy
        accuracy, low, high = mean_with_interval(hits(predictions, result.rows), tested.subject, seed)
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
        )


def _overlap(result: TransferResult) -> Overlap:
    copies = int(next(iter(result.by_adaptation.values())).is_copy.sum())
    classes = np.unique(result.rows.label).tolist()
    return Overlap(result.test, classes, result.training_rows, len(result.rows), copies, result.shared_subjects)
