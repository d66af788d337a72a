"""What the LVQ classifiers share that learn their metric."""

from abc import abstractmethod
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated

from pydantic import Field, JsonValue

from lvqflow.classifiers.costs import TableSize
from lvqflow.classifiers.lvq import ONLINE_SETTINGS, USUAL_CLASSES, CostLVQ, Passes
from lvqflow.core.bounds import Count, NotNegative, Share, one_of
from lvqflow.core.component import Cost
from lvqflow.lvq.metrics import LocalMatrices, Matrix, MetricStart
from lvqflow.lvq.online import OnlineSolver
from lvqflow.lvq.projection import MOST_SAMPLES_FOR_AXES
from lvqflow.lvq.variant import Variant

if TYPE_CHECKING:
    from lvqflow.lvq.batch import BatchSolver


Penalty = Annotated[NotNegative, Field(description="batch: the higher, the nearer the metric stays to its start")]
_EPOCHS, _LEARNING_RATE, _METRIC_LEARNING_RATE = 20, 0.02, 0.2
_Epochs = Annotated[Passes | None, Field(description=f"on-line, with a metric: the passes; null is {_EPOCHS}")]
_LearningRate = Annotated[
    Share | None, Field(description=f"on-line, with a metric: the first step; null is {_LEARNING_RATE}")
]
_AUTO = "auto is batch, unless an on-line setting is given"


class MetricLVQ(CostLVQ):
    """A variant that learns its metric.

    Its on-line settings are None until they are given, so that giving one never goes unheeded.
    """

    tuning_grid = {"penalty": [0.15, 0.5, 1.5, 5, 15, 50]}

    scale: Annotated[bool, Field(description="standardise each feature by the training rows")] = True
    epochs: _Epochs = None  # type: ignore[assignment]
    learning_rate: _LearningRate = None  # type: ignore[assignment]
    metric_learning_rate: Annotated[
        Share | None, Field(description=f"on-line: the metric's first step; null is {_METRIC_LEARNING_RATE}")
    ] = None
    solver: Annotated[str, one_of(["auto", "online", "batch"]), Field(description=f"with a metric: {_AUTO}")] = "auto"
    penalty: Penalty = 1.5

    @abstractmethod
    def start_metric(self) -> MetricStart: ...

    def variant(self) -> Variant:
        return replace(super().variant(), start_metric=self.start_metric())

    def in_batch(self) -> bool:
        if self.solver == "auto":
            return not any(map(self.asks_for, ONLINE_SETTINGS))
        return super().in_batch()

    def online_solver(self) -> OnlineSolver:
        rates = self.learning_rate or _LEARNING_RATE, self.metric_learning_rate or _METRIC_LEARNING_RATE
        return OnlineSolver(self.variant(), self._schedule(), *rates)

    def batch_solver(self) -> "BatchSolver":
        return replace(super().batch_solver(), penalty=self.penalty)

    def settings_in_use(self) -> dict[str, JsonValue]:
        settings = super().settings_in_use()
        if settings.get("solver") != "online":
            return settings
        defaults = {"epochs": _EPOCHS, "learning_rate": _LEARNING_RATE, "metric_learning_rate": _METRIC_LEARNING_RATE}
        return {name: value for name, value in defaults.items() if name not in self.grid} | settings

    def uses_gram(self) -> bool:
        return False

    def _epochs(self) -> int:
        return _EPOCHS if self.epochs is None else self.epochs


class MatrixLVQ(MetricLVQ):
    """One with a linear map for all prototypes."""

    rank: Annotated[Count, Field(description="a matrix's rows, at most one per feature; time grows with them")] = 16

    def start_metric(self) -> MetricStart:
        return partial(Matrix.start, rank=self.rank)

    def fit_cost(self, table: TableSize) -> Cost:
        cost, sampled = super().fit_cost(table), min(table.rows, table.features, MOST_SAMPLES_FOR_AXES)
        axes = 8 * sampled * (4 * sampled + 3 * table.features) / 1e6 if self.in_batch() else 0
        return replace(cost, megabytes=cost.megabytes + axes, minutes=min(self.rank, table.features) * cost.minutes)

    def _vectors(self) -> int:
        return super()._vectors() + self.rank


class LocalMatrixLVQ(MatrixLVQ):
    """One with a linear map for each class or prototype."""

    matrix_per: Annotated[str, one_of(["class", "prototype"]), Field(description="who has a matrix")] = "class"

    def start_metric(self) -> MetricStart:
        return partial(LocalMatrices.start, rank=self.rank, per_class=self.matrix_per == "class")

    def _vectors(self) -> int:
        matrices = 1 if self.matrix_per == "class" else self.prototypes_per_class
        return USUAL_CLASSES * (self.prototypes_per_class + matrices * self.rank)
