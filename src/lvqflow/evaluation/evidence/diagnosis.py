"""The test answers as a diagnostic test: sensitivity, specificity and predictive values, and the labels to check."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from lvqflow.core.samples import Rows
from lvqflow.evaluation.evidence.curves import ClassCurves
from lvqflow.evaluation.metrics import LEAST_SUBJECTS
from lvqflow.evaluation.predictions import Predictions
from lvqflow.evaluation.scores import gives_probabilities

CONFIDENT = 0.8  # a probability
_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Rate:
    """A row of diagnosis.tsv."""

    features: str
    classifier: str
    label: str
    measure: str
    value: float
    low: float
    high: float
    right: int
    answers: int


def rates(predictions: Predictions, rows: Rows, positive: str) -> Iterator[Rate]:
    tested = rows.take(predictions.row)
    is_positive, is_called = tested.label == positive, predictions.predicted == positive
    among = {"sensitivity": is_positive, "specificity": ~is_positive, "ppv": is_called, "npv": ~is_called}
    for measure, counted in among.items():
        hits = (is_positive == is_called)[counted]
        share = share_with_interval(hits, tested.subject[counted])
        yield Rate(predictions.features, predictions.classifier, positive, measure, *share, int(hits.sum()), len(hits))


def share_with_interval(hits: np.ndarray, subjects: np.ndarray) -> tuple[float, float, float]:
    """Wilson's interval, for as many independent answers as the subjects' are worth.

    Resampling would give no width at all to a share of 100%.
    """
    if not len(hits):
        return np.nan, np.nan, np.nan
    _, subject_of, sizes = np.unique(subjects, return_inverse=True, return_counts=True)
    share = float(hits.mean())
    variance = np.sum((np.bincount(subject_of, hits) - share * sizes) ** 2) / len(hits) ** 2
    is_estimable = variance > 1e-20 and len(sizes) >= LEAST_SUBJECTS
    worth = min(share * (1 - share) / variance, len(hits)) if is_estimable else len(sizes)
    middle = (share + _Z**2 / (2 * worth)) / (1 + _Z**2 / worth)
    reach = _Z * np.sqrt(share * (1 - share) / worth + _Z**2 / (4 * worth**2)) / (1 + _Z**2 / worth)
    return share, float(np.clip(middle - reach, 0, share)), float(np.clip(middle + reach, share, 1))


@dataclass(frozen=True)
class Suspect:
    """A row of suspects.tsv."""

    features: str
    classifier: str
    path: str
    subject: str
    label: str
    predicted: str  # in its least confident answer
    confidence: float  # of that answer
    answers: int


@dataclass(frozen=True)
class Diagnostics:
    curves: list[ClassCurves]
    rates: list[Rate]
    suspects: list[Suspect]


def suspects(predictions: Predictions, rows: Rows) -> Iterator[Suspect]:
    """The rows that are confidently wrong each time that they are tested, the most confident first.

    Without probabilities, an answer is confident if it is more so than a quarter of the right ones.
    """
    right, confidence = predictions.predicted == rows.label[predictions.row], predictions.confidence
    if gives_probabilities(predictions):
        is_confident = np.minimum(confidence, _among_equal_classes(predictions, rows)) >= CONFIDENT
    else:
        is_confident = confidence > (np.quantile(confidence[right], 0.25) if right.any() else np.inf)
    always = np.flatnonzero(~np.isin(predictions.row, predictions.row[right | ~is_confident]))
    rising = always[np.argsort(confidence[always], kind="stable")]
    _, firsts, counts = np.unique(predictions.row[rising], return_index=True, return_counts=True)
    for place in np.argsort(-confidence[rising[firsts]], kind="stable"):
        answer = rising[firsts[place]]
        row = predictions.row[answer]
        yield Suspect(
            predictions.features,
            predictions.classifier,
            str(rows.path[row]),
            str(rows.subject[row]),
            str(rows.label[row]),
            str(predictions.predicted[answer]),
            float(confidence[answer]),
            int(counts[place]),
        )


def _among_equal_classes(predictions: Predictions, rows: Rows) -> np.ndarray:
    """The answers' probabilities if the classifier favoured no class. Else most rows of a rare one would be suspect."""
    scores, answered = np.nan_to_num(predictions.scores), np.searchsorted(np.unique(rows.label), predictions.predicted)
    shares = scores.mean(axis=0)
    evened = np.divide(scores, shares, out=np.zeros(scores.shape), where=shares > 0)
    return evened[np.arange(len(scores)), answered] / evened.sum(axis=1)
