"""A trained classifier with one label per sample."""

from dataclasses import dataclass

import numpy as np

from lvqflow.classifiers.base import Classifier
from lvqflow.classifiers.built_in import BuiltInClassifier
from lvqflow.core.errors import InputError
from lvqflow.core.model import Model
from lvqflow.core.preprocessing import Preprocessing


@dataclass(frozen=True)
class TrainedClassifier:
    method: type[Classifier]
    settings: dict[str, object]  # a record of those that it was trained with
    classes: np.ndarray
    model: Model
    seed: int
    preprocessing: Preprocessing | None = None  # None if it was fitted on arrays
    feature_names: list[str] | None = None

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes[self._winners(self.model.scores(X), len(X))]

    def answer(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each sample's predicted class, and the confidence in it."""
        scores, confidences = self.model.scores_and_confidences(X)
        winners = self._winners(scores, len(X))
        return self.classes[winners], confidences[np.arange(len(X)), winners].astype(float)

    def _winners(self, scores: np.ndarray, samples: int) -> np.ndarray:
        expected = (samples, len(self.classes))
        if scores.shape != expected:
            raise InputError(
                f"The classifier {self.method.preset} gave scores of shape {scores.shape}, not {expected}. "
                "Let it score every class for every sample."
            )
        if np.isnan(scores).any():
            raise InputError(f"The classifier {self.method.preset} gave NaN as a score. Check its settings.")
        return scores.argmax(axis=1)


def fit_classifier(classifier: Classifier, X: np.ndarray, labels: np.ndarray, seed: int) -> TrainedClassifier:
    """One fit, without tuning."""
    classes, y = np.unique(labels, return_inverse=True)
    if isinstance(classifier, BuiltInClassifier):  # its class weights go by label
        model = classifier.fit_weighted(X, y, classifier.weights(labels), seed)
    else:
        model = classifier.fit(X.copy(), y, seed)  # a plugin may change its features in place
    if not isinstance(model, Model):
        raise InputError(
            f"The `fit` of {classifier.preset} returned a {type(model).__name__}. Let it return Scorer(function)."
        )
    return TrainedClassifier(type(classifier), dict(classifier.parameters()), classes, model, seed)
