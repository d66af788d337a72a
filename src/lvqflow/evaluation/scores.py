"""A classifier's answers in detail: by class, by group, and by how confident they are."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import precision_recall_fscore_support
from sklearn.utils import check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import unique_labels

from lvqflow.core.measures import mean_of_scored, roc_auc
from lvqflow.core.samples import Rows
from lvqflow.evaluation.metrics import balanced_accuracy, mean_with_interval
from lvqflow.evaluation.predictions import Predictions

_BINS = 10
_ROUNDING = 1e-4
_ENOUGH_ANSWERS = 100  # with fewer, noise in the bins of one class would pass for an error


@dataclass(frozen=True)
class ClassScore:
    """A row of classes.tsv."""

    features: str
    classifier: str
    label: str
    tested: int
    precision: float
    recall: float
    f1: float
    roc_auc: float


def class_scores(predictions: Predictions, rows: Rows) -> list[ClassScore]:
    """NaN where a score is not defined, as is the precision of a class that was never predicted."""
    classes, y = np.unique(rows.label, return_inverse=True)
    true, predicted = y[predictions.row], np.searchsorted(classes, predictions.predicted)
    precision, recall, f1, tested = precision_recall_fscore_support(
        true, predicted, labels=np.arange(len(classes)), average=None, zero_division=np.nan
    )
    scores = []
    for c, label in enumerate(classes.tolist()):
        values = float(precision[c]), float(recall[c]), float(f1[c]), roc_auc(true == c, predictions.scores[:, c])
        scores.append(ClassScore(predictions.features, predictions.classifier, label, int(tested[c]), *values))
    return scores


def macro_f1(scores: list[ClassScore]) -> float:
    return float(mean_of_scored(np.array([score.f1 for score in scores])))


def macro_roc_auc(scores: list[ClassScore]) -> float:
    return float(mean_of_scored(np.array([score.roc_auc for score in scores])))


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


def accuracy_rejection_curve(
    y_true: ArrayLike, y_pred: ArrayLike, confidence: ArrayLike
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each threshold, the share of answers with a lower confidence, and the accuracy of the others.

    Choose a threshold on other rows than those whose accuracy you report.

    Parameters
    ----------
    y_true : array-like of shape (samples,)
    y_pred : array-like of shape (samples,)
    confidence : array-like of shape (samples,)
        Such as a classifier's `confidence(X)`.

    Returns
    -------
    rejected, accuracy, thresholds : ndarray
        One entry for each distinct confidence, from the lowest, which rejects nothing.

    Examples
    --------
    >>> rejected, accuracy, thresholds = accuracy_rejection_curve([1, 1, 0, 0], [1, 0, 0, 0], [0.9, 0.2, 0.6, 0.6])
    >>> rejected.tolist(), accuracy.tolist(), thresholds.tolist()
    ([0.0, 0.25, 0.75], [0.75, 1.0, 1.0], [0.2, 0.6, 0.9])
    """
    confidences = column_or_1d(check_array(confidence, ensure_2d=False, input_name="confidence"))
    true, predicted = column_or_1d(y_true), column_or_1d(y_pred)
    check_consistent_length(true, predicted, confidences)
    unique_labels(true, predicted)  # refuses text beside numbers, which would all count as wrong
    thresholds, level, answers = np.unique(confidences, return_inverse=True, return_counts=True)
    hits = np.bincount(level, weights=true == predicted)
    kept, kept_hits = np.cumsum(answers[::-1])[::-1], np.cumsum(hits[::-1])[::-1]
    return 1 - kept / len(true), kept_hits / kept, thresholds
