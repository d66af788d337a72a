"""A fitted scikit-learn classifier as a model of the workflow."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import get_tags

from lvqflow.core.errors import InputError
from lvqflow.core.model import Model
from lvqflow.learners.gaps import present_moments, with_mean_in_gaps

log = logging.getLogger(__name__)


@dataclass
class EstimatorModel(Model):
    name: str
    estimator: BaseEstimator
    classes: np.ndarray
    mean: np.ndarray | None  # of the training rows; None if the estimator takes missing values itself
    unfinished: bool = False

    def scores(self, X: np.ndarray) -> np.ndarray:
        """1 for what `predict` says. That need not be the class of the highest probability, as in an SVC."""
        with _explained(self.name):
            predicted = np.ravel(self.estimator.predict(self._complete(X)))
        return (predicted[:, None] == self.classes).astype(float)

    def scores_and_confidences(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The confidences are its probabilities, or else its decision values, or else its answers."""
        scores = self.scores(X)
        with _explained(self.name):
            if hasattr(self.estimator, "predict_proba"):
                confidences = self.estimator.predict_proba(self._complete(X))
            elif hasattr(self.estimator, "decision_function"):
                confidences = self.estimator.decision_function(self._complete(X))
            else:
                confidences = scores
        if confidences.ndim == 1:  # of two classes, for the second
            confidences = np.column_stack([-confidences, confidences])
        return scores, confidences if confidences.shape == scores.shape else scores

    def _complete(self, X: np.ndarray) -> np.ndarray:
        """A copy, since some estimators can be told to work in place."""
        return np.array(X if self.mean is None else with_mean_in_gaps(X, self.mean))


def fit_estimator(name: str, estimator: BaseEstimator, scale: bool, X: np.ndarray, labels: np.ndarray) -> Model:
    mean = None if get_tags(estimator).input_tags.allow_nan else present_moments(X)[0]
    if scale:
        estimator = make_pipeline(StandardScaler(copy=False), estimator)
    model = EstimatorModel(name, estimator, np.unique(labels), mean)
    with _explained(name) as caught:
        estimator.fit(model._complete(X), labels)
    model.unfinished = any(issubclass(warning.category, ConvergenceWarning) for warning in caught)
    return model


@contextmanager
def _explained(name: str) -> Iterator[list[warnings.WarningMessage]]:
    """Its errors come without a traceback, and its warnings go into the job's log."""
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            yield caught
    except MemoryError:
        raise
    except Exception as error:
        cause = f"{type(error).__name__}: {str(error).strip().rstrip('.')}"
        raise InputError(f"The classifier {name} failed with {cause}. Check its `params`.") from error
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        log.info("%s: %s", name, message)
