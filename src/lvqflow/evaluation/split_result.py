"""What a training job hands on. It stands apart from the scoring, so that an edit to that reruns no training."""

from dataclasses import dataclass

from lvqflow.core.predictions import Predictions
from lvqflow.evaluation.sweeps import SweepPoint


@dataclass(frozen=True)
class SplitResult:
    """One classifier on one split."""

    split: int
    predictions: Predictions
    diverged: bool
    tuned: dict[str, str]  # the chosen value of each tuned setting
    sweeps: list[SweepPoint]
