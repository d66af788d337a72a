"""A fitted scikit-learn classifier as a model of the workflow."""

import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lvqflow.core.errors import InputError
from lvqflow.core.label_values import WHOLE_NUMBER
from lvqflow.core.model import Model
from lvqflow.learners.gaps import has_gaps, present_mean, with_mean_in_gaps

Result = TypeVar("Result")
log = logging.getLogger(__name__)


@dataclass
class EstimatorModel(Model):
    name: str
    estimator: BaseEstimator
    classes: np.ndarray  # as the estimator knows them, in the workflow's order
    mean: np.ndarray  # of the training rows
    unfinished: bool = False

    def scores(self, X: np.ndarray) -> np.ndarray:
        """1 for what `predict` says. That need not be the class of the highest probability, as in an SVC."""
        with _explained(self.name):
            predicted = np.ravel(self.given(self.estimator.predict, X))
        return (predicted[:, None] == self.classes).astype(float)

    def scores_and_confidences(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The confidences are its probabilities, or else its decision values, or else its answers."""
        scores = self.scores(X)
        method = getattr(self.estimator, "predict_proba", None) or getattr(self.estimator, "decision_function", None)
        if method is None:
            return scores, scores
        with _explained(self.name):
            confidences = self.given(method, X)
        if confidences.ndim == 1:  # of two classes, for the second
            confidences = np.column_stack([-confidences, confidences])
        if confidences.shape != scores.shape:
            return scores, scores
        return scores, confidences[:, np.searchsorted(np.sort(self.classes), self.classes)]

    def given(self, method: Callable[[np.ndarray], Result], X: np.ndarray) -> Result:
        """On a copy, which it may change. Gaps are filled only if it refuses them: a Pipeline's tags do not tell."""
        if has_gaps(X):
            with suppress(ValueError):
                return method(X.copy())
            return method(with_mean_in_gaps(X, self.mean))
        return method(X.copy())


def fit_estimator(name: str, estimator: BaseEstimator, scale: bool, X: np.ndarray, labels: np.ndarray) -> Model:
    """Labels that are all whole numbers reach it as numbers, as they would from pandas."""
    classes, y = np.unique(labels, return_inverse=True)
    if all(WHOLE_NUMBER.fullmatch(str(label)) for label in classes):
        classes = classes.astype(int)
    # An SVM's values for pairs of classes are no scores of classes. Its predictions are the same either way.
    shapes = [key for key in estimator.get_params() if key.endswith("decision_function_shape")]
    estimator.set_params(**dict.fromkeys(shapes, "ovr"))
    if scale:
        estimator = make_pipeline(StandardScaler(copy=False), estimator)
    model = EstimatorModel(name, estimator, classes, mean=present_mean(X))
    with _explained(name) as caught:
        model.given(lambda samples: estimator.fit(samples, classes[y]), X)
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
