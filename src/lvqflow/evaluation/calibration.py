"""Whether answers that are given with a probability of p are right in a share p of the cases."""

from dataclasses import dataclass

import numpy as np

from lvqflow.core.predictions import Predictions

_BINS = 10
_ROUNDING = 1e-4
_ENOUGH_ANSWERS = 100  # with fewer, noise in the bins of one class would pass for an error


@dataclass(frozen=True)
class CalibrationBin:
    """A row of calibration.tsv."""

    features: str
    classifier: str
    confidence: float  # the mean of its answers
    accuracy: float
    tested: int
    label: str  # the class that was answered; empty for the rarer ones together


def gives_probabilities(predictions: Predictions) -> bool:
    scores = np.nan_to_num(predictions.scores)
    return bool((scores >= 0).all() and (np.abs(scores.sum(axis=1) - 1) < _ROUNDING).all())


def calibration_bins(predictions: Predictions, hits: np.ndarray) -> list[CalibrationBin]:
    """Those of equal width that hold an answer. There are none for margins.

    Each answered class has its own (Gupta & Ramdas 2022). Else too much confidence in one would cancel too little
    in another.
    """
    if not gives_probabilities(predictions):
        return []
    confidence = np.minimum(predictions.confidence, 1)
    labels, answered, counts = np.unique(predictions.predicted, return_inverse=True, return_counts=True)
    stands_alone = counts >= _ENOUGH_ANSWERS
    stands_alone[np.argsort(-counts, kind="stable")[:2]] = True
    names, group = np.unique(np.where(stands_alone, labels, ""), return_inverse=True)
    keys = _BINS * group[answered] + np.searchsorted(np.linspace(0, 1, _BINS + 1)[1:-1], confidence)
    keys, bin_of, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    columns = np.bincount(bin_of, confidence) / sizes, np.bincount(bin_of, hits) / sizes, sizes, names[keys // _BINS]
    return [
        CalibrationBin(predictions.features, predictions.classifier, *values)
        for values in zip(*(column.tolist() for column in columns), strict=True)
    ]


def calibration_error(bins: list[CalibrationBin]) -> float:
    """The expected calibration error: the mean gap between confidence and accuracy, weighted by the bins' sizes."""
    if not bins:
        return np.nan
    gaps = [abs(each.confidence - each.accuracy) for each in bins]
    return float(np.average(gaps, weights=[each.tested for each in bins]))
