"""What the LVQ classifiers share whose rule descends a cost: they can also be trained in batch."""

from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field, JsonValue

from lvqflow.classifiers.online import OnlineClassifier
from lvqflow.core.bounds import Count, NotNegative, one_of
from lvqflow.core.cost import Cost
from lvqflow.learners.prototypes import PrototypeModel

if TYPE_CHECKING:
    from lvqflow.learners.batch import BatchTraining

USUAL_CLASSES = 10  # a job's resources are planned without the labels
_USUAL_ITERATIONS = 150
_BYTES_PER_PARAMETER = 400  # L-BFGS keeps ten steps and ten gradients, and as much again to work in
_BLOCK_MEGABYTES = 100
_ONLINE_SETTINGS = ("epochs", "learning_rate", "metric_learning_rate", "schedule", "patience")
_BATCH_SETTINGS = ("max_iter", "tol", "penalty")


class CostClassifier(OnlineClassifier):
    solver: Annotated[str, one_of(["online", "batch"]), Field(description="sample by sample, or L-BFGS")] = "online"
    max_iter: Annotated[Count, Field(description="batch: it warns if so many iterations do not suffice")] = 1000
    tol: Annotated[NotNegative, Field(description="batch: stop once an iteration gains less than this share")] = 0.001

    def in_batch(self) -> bool:
        return self.solver == "batch"

    def batch_training(self) -> "BatchTraining":
        from lvqflow.learners.batch import BatchTraining

        return BatchTraining(self.method(), self.max_iter, self.tol)

    def train(
        self,
        X: np.ndarray,
        y: np.ndarray,
        counts: np.ndarray,
        rng: np.random.Generator,
        weights: np.ndarray,
        initial: np.ndarray | None = None,
    ) -> PrototypeModel:
        if self.in_batch():
            model = self.batch_training().fit(X, y, counts, rng, weights, initial)
        else:
            model = super().train(X, y, counts, rng, weights, initial)
        if self.rule().ignores_size:  # it decides by margins, which are no probabilities yet
            from lvqflow.learners.probabilities import fitted_sharpness

            model.sharpness = fitted_sharpness(model, X, y, weights, rng)
        return model

    def settings_in_use(self) -> dict[str, JsonValue]:
        settings = super().settings_in_use()
        if len({candidate.in_batch() for candidate in self.candidates()}) > 1:
            return settings
        in_batch = self.candidates()[0].in_batch()
        unused = _ONLINE_SETTINGS if in_batch else _BATCH_SETTINGS
        used = {name: value for name, value in settings.items() if name not in unused}
        return used | {"solver": "batch" if in_batch else "online"}

    def uses_gram(self) -> bool:
        return super().uses_gram() and not self.in_batch()

    def fit_cost(self, rows: int, features: int) -> Cost:
        cost = super().fit_cost(rows, features)
        if not self.in_batch() and "solver" not in self.grid:
            return cost
        solver = _BYTES_PER_PARAMETER * self._vectors() * features / 1e6
        return Cost(4 * rows * features / 1e6 + solver + _BLOCK_MEGABYTES, cost.minutes)

    def _passes(self) -> int:
        return min(self.max_iter, _USUAL_ITERATIONS) if self.in_batch() else super()._passes()

    def _vectors(self) -> int:
        """How many rows of one value per feature the batch solver learns."""
        return USUAL_CLASSES * self.prototypes_per_class
