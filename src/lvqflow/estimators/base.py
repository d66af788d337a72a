"""What every classifier can do once it is trained."""

import warnings
from collections.abc import Callable
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, gen_batches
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
        """The log probabilities, of shape (samples, classes). For two classes, one column: the second's log odds."""
        samples = self._samples(X)
        scores = self._model.scores(samples)
        return (scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores).astype(samples.dtype, copy=False)

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Shape (samples, classes). The RSLVQ family's are its model's own; the others' are a softmax of distances."""
        samples = self._samples(X)
        return np.exp(self._model.scores(samples)).astype(samples.dtype, copy=False)

    def confidence(self, X: ArrayLike) -> np.ndarray:
        """The probability of each predicted class."""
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

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _winners(self, samples: np.ndarray) -> np.ndarray:
        return self._model.scores(samples).argmax(axis=1)

    def _confidence(self, samples: np.ndarray) -> np.ndarray:
        return np.exp(self._model.scores(samples).max(axis=1))

    def _by_blocks(self, answer: Callable[[np.ndarray], np.ndarray], samples: np.ndarray) -> np.ndarray:
        """One value per sample, without holding every class's score for all of them."""
        blocks = gen_batches(len(samples), max(1, _BLOCK_SCORES // len(self.classes_)))
        return np.concatenate([answer(samples[rows]) for rows in blocks])

    def _samples(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self, "classes_")
        samples = validate_data(self, X, reset=False, dtype=FLOATS, ensure_all_finite="allow-nan")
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
