"""What a training job hands on. Predictions carry their own keys, so that no result is joined by position."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lvqflow.classifiers import AnyClassifier
from lvqflow.classifiers.calibration import HeldOut, Threshold
from lvqflow.core.measures import Marked
from lvqflow.core.samples import Rows
from lvqflow.evaluation.incremental.scores import StepAnswers
from lvqflow.evaluation.tuning import SweepPoint


@dataclass(frozen=True)
class Predictions:
    """The arrays have an entry for each answer. A row of the table may be answered in no split, or in several."""

    dataset: str
    features: str
    classifier: str
    split: np.ndarray
    row: np.ndarray
    predicted: np.ndarray
    confidence: np.ndarray
    scores: np.ndarray  # (answers, the table's sorted classes); NaN for a class that the model never saw
    is_copy: np.ndarray  # of one of the model's training rows

    @property
    def key(self) -> tuple[str, str, str]:
        return self.dataset, self.features, self.classifier

    def marked(self, rows: Rows) -> Marked:
        return Marked.of(np.unique(rows.label), rows.label[self.row], self.predicted, self.scores)


def pooled(parts: Sequence[Predictions]) -> Predictions:
    """The answers of one classifier on one table, sorted by split and row."""
    if len({part.key for part in parts}) != 1:
        raise ValueError("Only predictions with the same keys can be pooled.")
    split = np.concatenate([part.split for part in parts])
    row = np.concatenate([part.row for part in parts])
    order = np.lexsort((row, split))
    return replace(
        parts[0],
        split=split[order],
        row=row[order],
        predicted=np.concatenate([part.predicted for part in parts])[order],
        confidence=np.concatenate([part.confidence for part in parts])[order],
        scores=np.concatenate([part.scores for part in parts])[order],
        is_copy=np.concatenate([part.is_copy for part in parts])[order],
    )


@dataclass(frozen=True)
class SplitResult:
    """One classifier on one split. It has no answers if all the split's test images were rejected."""

    split: int
    predictions: Predictions
    diverged: bool
    tuned: dict[str, str]  # the chosen value of each tuned setting
    sweeps: list[SweepPoint]
    robustness: list[SweepPoint]
    held_out: HeldOut | None = None  # if the final model is calibrated on it
    chosen: AnyClassifier | None = None  # by tuning, if the split's model is kept
    tuned_by: str = ""  # the measure
    threshold: Threshold | None = None
    steps: StepAnswers | None = None  # under the protocol `incremental`


@dataclass(frozen=True)
class TransferResult:
    """One classifier, trained on one data set and tested on another."""

    test: str
    rows: Rows  # of the test set, in the classes that both have
    by_adaptation: dict[str, Predictions]
    training_rows: int
    shared_subjects: int  # names that both sets use
