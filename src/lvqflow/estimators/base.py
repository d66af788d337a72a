"""What every classifier can do once it is trained."""

import warnings
from collections.abc import Callable
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data

from lvqflow.classifiers.base import Classifier
from lvqflow.core.model import StorableModel
from lvqflow.models.classifier import TrainedClassifier

FLOATS = [np.float64, np.float32]
_BLOCK_SCORES = 1 << 20


class NearestClass(ClassifierMixin, BaseEstimator):
    """Classifies by the scores of a trained model."""

    _method: ClassVar[type[Classifier]]  # the workflow's component, which has the defaults and bounds
    _model: StorableModel
    _seed: int
    _loaded: TrainedClassifier | None = None  # what its file held, if it came from one
    classes_: np.ndarray

    def predict(self, X: ArrayLike) -> np.ndarray:
        winners = self._by_blocks(self._winners, self._samples(X))
        return self.classes_[winners]

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Shape (samples, classes), highest for the predicted class. For two classes, one column: the second's lead."""
        scores = self._scores(self._samples(X))
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def confidence(self, X: ArrayLike) -> np.ndarray:
        """In each predicted class: its probability for the RSLVQ family, and else its margin."""
        return self._by_blocks(self._confidence, self._samples(X))

    def predict_or_reject(self, X: ArrayLike, threshold: float, rejected: object = None) -> np.ndarray:
        """An array of objects: the predicted labels, with `rejected` wherever `confidence` is below the threshold."""
        samples = self._samples(X)
        if np.isnan(threshold):
            raise ValueError("threshold is NaN. Give a number, such as one from accuracy_rejection_curve.")
        if rejected in self.classes_.tolist():
            raise ValueError(f"rejected={rejected!r} is also a class. Choose another mark.")
        labels = self.classes_[self._by_blocks(self._winners, samples)].astype(object)
        labels[self._by_blocks(self._confidence, samples) < threshold] = rejected
        return labels

    def _scores(self, samples: np.ndarray) -> np.ndarray:
        return self._model.scores(samples).astype(samples.dtype, copy=False)

    def _winners(self, samples: np.ndarray) -> np.ndarray:
        return self._scores(samples).argmax(axis=1)

    def _confidence(self, samples: np.ndarray) -> np.ndarray:
        scores, confidences = self._model.scores_and_confidences(samples)
        return confidences[np.arange(len(samples)), scores.argmax(axis=1)]

    def _by_blocks(self, answer: Callable[[np.ndarray], np.ndarray], samples: np.ndarray) -> np.ndarray:
        """One value per sample, without holding every class's score for all of them."""
        blocks = gen_batches(len(samples), max(1, _BLOCK_SCORES // len(self.classes_)))
        return np.concatenate([answer(samples[rows]) for rows in blocks])

    def _samples(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self, "classes_")
        finite = "allow-nan" if self.__sklearn_tags__().input_tags.allow_nan else True
        samples = validate_data(self, X, reset=False, dtype=FLOATS, ensure_all_finite=finite)
        _warn_of_empty_rows(samples)
        return samples


def _warn_of_empty_rows(X: np.ndarray) -> None:
    suspects = np.flatnonzero(np.isnan(X[:, 0]))
    empty = suspects[np.isnan(X[suspects]).all(axis=1)]
    if len(empty):
        warnings.warn(
            f"Every value is missing in {len(empty)} of the rows, first in X[{empty[0]}], so their answers mean "
            "nothing. Leave them out, or reject them with predict_or_reject.",
            stacklevel=4,
        )
