"""The scores by which classifiers are headlined, compared and tuned. A config calls the choice `metric`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

ACCURACY, BALANCED_ACCURACY, MACRO_F1, ROC_AUC = "accuracy", "balanced_accuracy", "macro_f1", "roc_auc"
MEASURES = {ACCURACY: "accuracy", BALANCED_ACCURACY: "balanced accuracy", MACRO_F1: "macro F1", ROC_AUC: "ROC AUC"}
_UNBALANCED = 1.5  # the largest class, as a multiple of the smallest


def is_unbalanced(labels: np.ndarray) -> bool:
    """Then plain accuracy could hide a class that is never found."""
    sizes = np.unique(labels, return_counts=True)[1]
    return bool(sizes.max() > _UNBALANCED * sizes.min())


def measure_for(labels: np.ndarray) -> str:
    return BALANCED_ACCURACY if is_unbalanced(labels) else ACCURACY


def needs_class_weights(measure: str, labels: np.ndarray) -> bool:
    """Without them, a rare class is seldom the answer, whatever else is tuned."""
    return measure == BALANCED_ACCURACY and is_unbalanced(labels)


def chance_of(measure: str, class_sizes: Sequence[int]) -> float:
    """The score of the best answers that ignore the features."""
    if measure == ACCURACY:
        return max(class_sizes) / sum(class_sizes)
    return 0.5 if measure == ROC_AUC else 1 / len(class_sizes)


class Marked(NamedTuple):
    """Answers beside the truth. Classes are the columns of `scores`, by number."""

    true: np.ndarray
    predicted: np.ndarray
    scores: np.ndarray  # NaN for a class that the model never saw

    @classmethod
    def of(cls, classes: np.ndarray, labels: np.ndarray, predicted: np.ndarray, scores: np.ndarray) -> "Marked":
        return cls(np.searchsorted(classes, labels), np.searchsorted(classes, predicted), scores)

    @classmethod
    def joined(cls, parts: list["Marked"]) -> "Marked":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def without_scores(self) -> "Marked":
        """Far smaller, and enough for any measure but the AUC."""
        return self._replace(scores=np.empty((len(self.true), 0)))

    def score(self, measure: str) -> float:
        """NaN for an AUC with one class."""
        if measure == ROC_AUC:
            areas = [roc_auc(self.true == c, self.scores[:, c]) for c in np.unique(self.true)]
            return float(mean_of_scored(np.array(areas)))
        hits, count = self.true[self.true == self.predicted], max(self.true.max(), self.predicted.max()) + 1
        tallies = (np.bincount(each, minlength=count) for each in (hits, self.true, self.predicted))
        return float(from_tallies(measure, *tallies))


def from_tallies(measure: str, hits: np.ndarray, tested: np.ndarray, answered: np.ndarray) -> np.ndarray:
    """Any measure but the AUC. The last axis has a count for each class."""
    with np.errstate(invalid="ignore"):
        if measure == ACCURACY:
            return hits.sum(axis=-1) / tested.sum(axis=-1)
        return mean_of_scored(hits / tested if measure == BALANCED_ACCURACY else 2 * hits / (tested + answered))


def roc_auc(members: np.ndarray, scores: np.ndarray) -> float:
    """One class against the rest. A model that never saw the class ranks it last."""
    if members.all() or not members.any():
        return np.nan
    ranks = np.unique(ranked_last_if_unknown(scores), return_inverse=True)[1]
    own, others = (np.bincount(ranks[side], minlength=ranks.max() + 1) for side in (members, ~members))
    return float(own @ (others.cumsum() - others / 2) / own.sum() / others.sum())  # a tie counts half


def ranked_last_if_unknown(scores: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(scores), -np.inf, scores)


def mean_of_scored(values: np.ndarray, axis: int = -1) -> np.ndarray:
    """The mean without NaNs, or NaN if nothing is left."""
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis) / np.isfinite(values).sum(axis)
