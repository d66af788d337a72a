"""Whether answers that are given with a probability of p are right in a share p of the cases."""

from dataclasses import dataclass

import numpy as np
from sklearn.calibration import calibration_curve

from lvqflow.core.predictions import Predictions

_BINS = 10
_ROUNDING = 1e-4


@dataclass(frozen=True)
class CalibrationBin:
    """A row of calibration.tsv."""

    features: str
    classifier: str
    confidence: float  # the mean of its answers
    accuracy: float
    tested: int


def gives_probabilities(predictions: Predictions) -> bool:
    scores = np.nan_to_num(predictions.scores)
    return bool((scores >= 0).all() and (np.abs(scores.sum(axis=1) - 1) < _ROUNDING).all())


def calibration_bins(predictions: Predictions, hits: np.ndarray) -> list[CalibrationBin]:
    """Those of equal width that hold an answer. There are none for margins."""
    if not gives_probabilities(predictions):
        return []
    confidence = np.minimum(predictions.confidence, 1)
    accuracies, means = calibration_curve(hits, confidence, pos_label=True, n_bins=_BINS)
    bin_of = np.searchsorted(np.linspace(0, 1, _BINS + 1)[1:-1], confidence)  # as it does, but it returns no counts
    counts = np.unique(bin_of, return_counts=True)[1]
    return [
        CalibrationBin(predictions.features, predictions.classifier, *values)
        for values in zip(means.tolist(), accuracies.tolist(), counts.tolist(), strict=True)
    ]


def calibration_error(bins: list[CalibrationBin]) -> float:
    """The expected calibration error: the mean gap between confidence and accuracy, weighted by the bins' sizes."""
    if not bins:
        return np.nan
    gaps = [abs(each.confidence - each.accuracy) for each in bins]
    return float(np.average(gaps, weights=[each.tested for each in bins]))
