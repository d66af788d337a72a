"""The rows of a feature table as a classifier trains on them: as vectors, or by their inner products."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from lvqflow.classifiers.base import Classifier
from lvqflow.classifiers.built_in import BuiltInClassifier
from lvqflow.learners.gram import centred_on
from lvqflow.learners.projection import Projection, fit_projection
from lvqflow.models.classifier import TrainedClassifier, fit_classifier
from lvqflow.models.reduced import ReducedModel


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
    # Each projection of X so far, with its result. Tuning's candidates and the sweeps share them.
    _reductions: dict[tuple[int, bool, int], tuple[Projection, np.ndarray]] = field(default_factory=dict)

    def divided(self, train: np.ndarray, test: np.ndarray) -> tuple[Self, np.ndarray]:
        return type(self)(self.X[train]), self.X[test]

    def fit(self, classifier: Classifier, labels: np.ndarray, seed: int) -> TrainedClassifier:
        if not classifier.reduce:
            return fit_classifier(classifier, self.X, labels, seed)
        recipe = classifier.reduce, classifier.standardises(), seed
        if recipe not in self._reductions:
            projection = fit_projection(self.X, *recipe)
            self._reductions[recipe] = projection, projection.apply(self.X)
        projection, components = self._reductions[recipe]
        inner = classifier.on_components().fit_labelled(components, labels, seed)
        return TrainedClassifier.of(classifier, labels, ReducedModel(projection, inner), seed)


@dataclass(frozen=True)
class Products(TrainingData):
    """One Gram matrix serves all splits, sweeps and inner folds. Each centres it on its own training rows."""

    gram: np.ndarray

    def divided(self, train: np.ndarray, test: np.ndarray) -> tuple[Self, np.ndarray]:
        own, queries = centred_on(self.gram, train, test)
        return type(self)(own), queries

    def fit(self, classifier: Classifier, labels: np.ndarray, seed: int) -> TrainedClassifier:
        assert isinstance(classifier, BuiltInClassifier)
        y = np.unique(labels, return_inverse=True)[1]
        return TrainedClassifier.of(classifier, labels, classifier.fit_on_gram(self.gram, y, seed), seed)
