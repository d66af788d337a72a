"""What a training job hands on. It stands apart from the scoring, so that an edit to that reruns no training."""

from dataclasses import dataclass

from lvqflow.core.predictions import Predictions
from lvqflow.core.samples import Rows
from lvqflow.evaluation.sweeps import SweepPoint
from lvqflow.models.calibration import HeldOut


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


@dataclass(frozen=True)
class TransferResult:
    """One classifier, trained on one data set and tested on another."""

    test: str
    rows: Rows  # of the test set, in the classes that both have
    by_adaptation: dict[str, Predictions]
    training_rows: int
    shared_subjects: int  # names that both sets use
