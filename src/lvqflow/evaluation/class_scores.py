"""What scikit-learn's metrics say of a classifier's pooled answers, class by class."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

from lvqflow.core.predictions import Predictions
from lvqflow.core.samples import Rows
from lvqflow.evaluation.metrics import mean_of_scored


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
        values = float(precision[c]), float(recall[c]), float(f1[c]), _roc_auc(true == c, predictions.scores[:, c])
        scores.append(ClassScore(predictions.features, predictions.classifier, label, int(tested[c]), *values))
    return scores


def macro_f1(scores: list[ClassScore]) -> float:
    return float(mean_of_scored(np.array([score.f1 for score in scores])))


def macro_roc_auc(scores: list[ClassScore]) -> float:
    return float(mean_of_scored(np.array([score.roc_auc for score in scores])))


def _roc_auc(members: np.ndarray, scores: np.ndarray) -> float:
    """One class against the rest. A model that never saw the class ranks it last."""
    if members.all() or not members.any():
        return np.nan
    ranks = np.unique(np.where(np.isnan(scores), -np.inf, scores), return_inverse=True)[1]
    return float(roc_auc_score(members, ranks))
