"""Accuracy by the values of a further column, such as sex or age group."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lvqflow.core.predictions import Predictions
from lvqflow.core.samples import Rows
from lvqflow.evaluation.metrics import balanced_accuracy, mean_with_interval


@dataclass(frozen=True)
class GroupScore:
    """A row of breakdown.tsv."""

    features: str
    classifier: str
    column: str
    value: str  # empty for the rows whose cell is
    rows: int
    subjects: int
    accuracy: float
    low: float
    high: float
    balanced_accuracy: float


def breakdown(predictions: Predictions, rows: Rows, seed: int) -> Iterator[GroupScore]:
    tested = rows.take(predictions.row)
    for column, values in tested.groups.items():
        for value in np.unique(values).tolist():
            own = values == value
            labels, predicted, subjects = tested.label[own], predictions.predicted[own], tested.subject[own]
            yield GroupScore(
                predictions.features,
                predictions.classifier,
                column,
                value,
                len(np.unique(predictions.row[own])),
                len(np.unique(subjects)),
                *mean_with_interval(predicted == labels, subjects, seed),
                balanced_accuracy(labels, predicted),
            )
