"""What the LVQ classifiers share whose rule descends a cost: they can also be trained in batch."""

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import Field, JsonValue

from lvqflow.classifiers.base import Grid
from lvqflow.classifiers.online import OnlineClassifier
from lvqflow.core.bounds import Count, NotNegative, one_of
from lvqflow.core.cost import Cost
from lvqflow.core.problems import Problem
from lvqflow.learners.prototypes import PrototypeModel

if TYPE_CHECKING:
    from lvqflow.learners.batch import BatchTraining

USUAL_CLASSES = 10  # a job's resources are planned without the labels
_USUAL_ITERATIONS = 150
_BYTES_PER_PARAMETER = 400  # L-BFGS keeps ten steps and ten gradients, and as much again to work in
_BLOCK_MEGABYTES = 100
ONLINE_SETTINGS = ("epochs", "learning_rate", "metric_learning_rate", "schedule", "patience")
BATCH_SETTINGS = ("max_iter", "tol", "penalty")


class CostClassifier(OnlineClassifier):
    solver: Annotated[str, one_of(["online", "batch"]), Field(description="sample by sample, or L-BFGS")] = "online"
    max_iter: Annotated[Count, Field(description="batch: it warns if so many iterations do not suffice")] = 1000
    tol: Annotated[NotNegative, Field(description="batch: stop once an iteration gains less than this share")] = 0.001

    def in_batch(self) -> bool:
        return self.solver == "batch"

    def batch_training(self) -> "BatchTraining":
        from lvqflow.learners.batch import BatchTraining

        return BatchTraining(self.method(), self.max_iter, self.tol)

    def _solver(self) -> Callable[..., PrototypeModel]:
        return self.batch_training().fit if self.in_batch() else super()._solver()

    def problems(self) -> Iterator[Problem]:
        yield from super().problems()
        solvers = self._solvers_tried()
        if len(solvers) > 1:
            return
        in_batch = solvers.pop()
        own, other = ("batch", "on-line") if in_batch else ("on-line", "batch")
        for setting in filter(self.asks_for, _unused(in_batch)):
            yield Problem(
                f"{setting} is for the {other} solver, and would have no effect on the {own} one. "
                f"Leave it out, or take that solver and leave out the {own} one's settings."
            )

    def asks_for(self, setting: str) -> bool:
        return self.is_given(setting) or setting in self.grid

    def with_values(self, values: Mapping[str, object]) -> Self:
        """A grid may hold both solvers. Each candidate then has the settings of its own alone."""
        in_batch, fields = self.model_copy(update=values).in_batch(), type(self).model_fields
        unused = {setting: fields[setting].default for setting in _unused(in_batch) if setting in fields}
        return super().with_values({**values, **unused, "solver": "batch" if in_batch else "online"})

    def settings_in_use(self) -> dict[str, JsonValue]:
        settings, solvers = super().settings_in_use(), self._solvers_tried()
        if len(solvers) > 1:
            return settings
        in_batch = solvers.pop()
        used = {name: value for name, value in settings.items() if name not in _unused(in_batch)}
        return used | {"solver": "batch" if in_batch else "online"}

    def remark(self) -> str:
        if True not in self._solvers_tried():
            return ""
        metric = ", and one that holds its metric back" if "penalty" in type(self).model_fields else ""
        return (
            f"In batch, {self.name} minimised its published cost plus terms that are lvqflow's own, and no part of the "
            f"published method: a penalty that draws each prototype to its start{metric}."
        )

    def _solvers_tried(self) -> set[bool]:
        """True stands for the batch solver."""
        solvers = self.grid.get("solver", [self.solver])
        return {self.model_copy(update={"solver": solver}).in_batch() for solver in solvers}

    @classmethod
    def _own_grid(cls, entry: Mapping[str, object]) -> Grid:
        in_batch = cls.restored({**entry, "tune": False}).in_batch()
        rates: Grid = {} if in_batch else {"learning_rate": [0.005, 0.02, 0.08]}
        grid = {setting: values for setting, values in cls.tuning_grid.items() if setting not in _unused(in_batch)}
        return grid if "learning_rate" in grid else grid | rates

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


def _unused(in_batch: bool) -> tuple[str, ...]:
    return ONLINE_SETTINGS if in_batch else BATCH_SETTINGS
