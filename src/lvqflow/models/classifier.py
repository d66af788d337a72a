"""A trained classifier with one label per sample."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from lvqflow.classifiers.base import Classifier
from lvqflow.core.errors import InputError
from lvqflow.core.model import Model
from lvqflow.core.preprocessing import Preprocessing
from lvqflow.models.calibration import Calibration, HeldOut, held_out


class Answers(NamedTuple):
    predicted: np.ndarray
    confidence: np.ndarray  # in the predicted class
    scores: np.ndarray  # (samples, classes), on the scale of the confidence


@dataclass(frozen=True)
class TrainedClassifier:
    method: type[Classifier]
    settings: dict[str, object]  # a record of those that it was trained with
    classes: np.ndarray
    model: Model
    seed: int
    preprocessing: Preprocessing | None = None  # None if it was fitted on arrays
    feature_names: list[str] | None = None
    calibration: Calibration | None = None
    mean_face: np.ndarray | None = None  # of a set of crops; it shows how to crop a photograph like them

    @classmethod
    def of(cls, classifier: Classifier, labels: np.ndarray, model: Model, seed: int) -> Self:
        return cls(type(classifier), dict(classifier.parameters()), np.unique(labels), model, seed)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes[self._winners(self.model.scores(X), len(X))]

    def answer(self, X: np.ndarray, classes: np.ndarray | None = None) -> Answers:
        """`classes` are those to score, sorted. They may include some that it never saw, whose score is NaN."""
        classes = self.classes if classes is None else classes
        scores, confidences = self.model.scores_and_confidences(X)
        winners = self._winners(scores, len(X))
        all_scores = np.full((len(X), len(classes)), np.nan)
        all_scores[:, np.searchsorted(classes, self.classes)] = confidences
        return Answers(self.classes[winners], confidences[np.arange(len(X)), winners].astype(float), all_scores)

    def held_out(self, X: np.ndarray, predicted: np.ndarray, labels: np.ndarray) -> HeldOut:
        """`predicted` holds its answers on X."""
        return held_out(self.model, X, np.searchsorted(self.classes, predicted), predicted == labels)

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
    """One fit on the features as they are given: without tuning, and without `reduce`."""
    return TrainedClassifier.of(classifier, labels, classifier.fit_labelled(X, labels, seed), seed)
