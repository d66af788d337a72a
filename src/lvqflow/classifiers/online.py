"""What all LVQ classifiers share: prototypes, a rule, and the on-line solver."""

from abc import abstractmethod
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field

from lvqflow.classifiers.built_in import BuiltInClassifier
from lvqflow.core.bounds import Count, Share, one_of
from lvqflow.core.cost import Cost
from lvqflow.core.model import Model
from lvqflow.learners.prototypes import PrototypeModel
from lvqflow.learners.schedule import Schedule

if TYPE_CHECKING:
    from lvqflow.learners.method import Method, Rule
    from lvqflow.learners.training import Training

PrototypeCount = Annotated[Count, Field(description="they start at the class's mean, or by k-means within it")]
Epochs = Annotated[int, Field(ge=0, description="on-line: the number of shuffled passes; 0 keeps the start")]
LearningRate = Annotated[Share, Field(description="on-line: the first pass's step, as a share of x - w")]
RateSchedule = Annotated[str, one_of(["falling", "constant"]), Field(description="on-line: what the rate does")]
Patience = Annotated[
    Count | None, Field(description="on-line: stop once this many passes did no better than as many before them")
]


class OnlineClassifier(BuiltInClassifier):
    """The estimators train through it too."""

    tuning_grid = {"learning_rate": [0.0005, 0.002, 0.005, 0.02, 0.05, 0.2]}
    stored_model = PrototypeModel
    prominence = 1

    prototypes_per_class: PrototypeCount = 1
    epochs: Epochs = 40
    learning_rate: LearningRate
    schedule: RateSchedule = "falling"
    patience: Patience = 20

    @abstractmethod
    def rule(self) -> "Rule": ...

    def method(self) -> "Method":
        from lvqflow.learners.method import Method

        return Method(self.rule(), self.standardises())

    def training(self) -> "Training":
        """The on-line solver."""
        from lvqflow.learners.training import Training

        return Training(self.method(), self._schedule(), self.learning_rate)

    def in_batch(self) -> bool:
        return False

    def train(
        self,
        X: np.ndarray,
        y: np.ndarray,
        counts: np.ndarray,
        rng: np.random.Generator,
        weights: np.ndarray,
        initial: np.ndarray | None = None,
    ) -> PrototypeModel:
        """Class c gets counts[c] prototypes, which `initial` may give."""
        model = self._solver()(X, y, counts, rng, weights, initial)
        model.fit_sharpness(X, y, weights)
        return model

    def fit_weighted(self, X: np.ndarray, y: np.ndarray, weights: np.ndarray, seed: int) -> PrototypeModel:
        return self.train(X, y, self._counts(y), np.random.default_rng(seed), weights)

    def fit_on_gram(self, gram: np.ndarray, y: np.ndarray, seed: int) -> Model:
        from lvqflow.learners.gram_training import fit_on_gram, float32_suffices

        if float32_suffices(gram, y):
            gram = gram.astype(np.float32)
        weights = np.ones(len(y))
        model = fit_on_gram(self.training(), gram, y, self._counts(y), np.random.default_rng(seed), weights)
        model.fit_sharpness(gram, y, weights)
        return model

    def fit_cost(self, rows: int, features: int) -> Cost:
        """Allows ten times what a current core needs."""
        scaled_copy = 4 * rows * features / 1e6 if self.scale else 0
        return Cost(scaled_copy, self._passes() * self.prototypes_per_class * rows * features / 5e9)

    def _solver(self) -> Callable[..., PrototypeModel]:
        """It takes the arguments of `train`."""
        from lvqflow.learners.gram_training import fit_prototypes

        return partial(fit_prototypes, self.training())

    def _schedule(self) -> Schedule:
        return Schedule(self._epochs(), self.schedule == "constant", self.patience)

    def _epochs(self) -> int:
        return self.epochs

    def _passes(self) -> int:
        return self._epochs()

    def _counts(self, y: np.ndarray) -> np.ndarray:
        return np.full(y.max() + 1, self.prototypes_per_class)
