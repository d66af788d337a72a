"""What the on-line LVQ classifiers share."""

from abc import abstractmethod
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field

from lvqflow.classifiers.base import GramClassifier
from lvqflow.core.bounds import Count, Share
from lvqflow.core.cost import Cost
from lvqflow.core.model import Model
from lvqflow.learners.prototypes import PrototypeModel

if TYPE_CHECKING:
    from lvqflow.learners.training import Training

PrototypeCount = Annotated[Count, Field(description="they start at the class's mean, or by k-means within it")]
Epochs = Annotated[int, Field(ge=0, description="the number of shuffled passes; 0 keeps the start")]
LearningRate = Annotated[Share, Field(description="the first pass's step, as a share of x - w; it falls linearly")]


class OnlineClassifier(GramClassifier):
    tuning_grid = {"learning_rate": [0.0005, 0.002, 0.005, 0.02, 0.05, 0.2]}
    confidence = "margin"
    leaves_features_alone = True
    stored_model = PrototypeModel
    prominence = 1

    prototypes_per_class: PrototypeCount = 1
    epochs: Epochs = 40

    @abstractmethod
    def training(self) -> "Training":
        """Its rule, rates and metric. The estimators train with it too."""

    def fit(self, X: np.ndarray, y: np.ndarray, seed: int) -> PrototypeModel:
        from lvqflow.learners.gram_training import fit_prototypes

        return fit_prototypes(self.training(), X, y, self._counts(y), np.random.default_rng(seed), np.ones(len(y)))

    def fit_on_gram(self, gram: np.ndarray, y: np.ndarray, seed: int) -> Model:
        from lvqflow.learners.gram_training import fit_on_gram, float32_suffices

        if float32_suffices(gram, y):
            gram = gram.astype(np.float32)
        return fit_on_gram(self.training(), gram, y, self._counts(y), np.random.default_rng(seed), np.ones(len(y)))

    def fit_cost(self, rows: int, features: int) -> Cost:
        """Allows ten times what a current core needs."""
        return Cost(minutes=self.epochs * self.prototypes_per_class * rows * features / 5e9)

    def _counts(self, y: np.ndarray) -> np.ndarray:
        return np.full(y.max() + 1, self.prototypes_per_class)
