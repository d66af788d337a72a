"""The rows of a feature table as a classifier trains on them: as vectors, or by their inner products."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np

from lvqflow.classifiers.base import Classifier
from lvqflow.classifiers.built_in import BuiltInClassifier
from lvqflow.learners.gram import centred_on
from lvqflow.models.classifier import TrainedClassifier, fit_classifier


class TrainingData(ABC):
    @abstractmethod
    def divided(self, train: np.ndarray, test: np.ndarray) -> tuple[Self, np.ndarray]:
        """The training rows, and the test rows in the form that a model fitted on those takes."""

    @abstractmethod
    def fit(self, classifier: Classifier, labels: np.ndarray, seed: int) -> TrainedClassifier:
        """One fit on the training rows of a division, without tuning."""


@dataclass(frozen=True)
class Vectors(TrainingData):
    X: np.ndarray

    def divided(self, train: np.ndarray, test: np.ndarray) -> tuple[Self, np.ndarray]:
        return type(self)(self.X[train]), self.X[test]

    def fit(self, classifier: Classifier, labels: np.ndarray, seed: int) -> TrainedClassifier:
        return fit_classifier(classifier, self.X, labels, seed)


@dataclass(frozen=True)
class Products(TrainingData):
    """One Gram matrix serves all splits, sweeps and inner folds. Each centres it on its own training rows."""

    gram: np.ndarray

    def divided(self, train: np.ndarray, test: np.ndarray) -> tuple[Self, np.ndarray]:
        own, queries = centred_on(self.gram, train, test)
        return type(self)(own), queries

    def fit(self, classifier: Classifier, labels: np.ndarray, seed: int) -> TrainedClassifier:
        assert isinstance(classifier, BuiltInClassifier)
        classes, y = np.unique(labels, return_inverse=True)
        model = classifier.fit_on_gram(self.gram, y, seed)
        return TrainedClassifier(type(classifier), dict(classifier.parameters()), classes, model, seed)
