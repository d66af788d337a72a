"""What all LVQ classifiers share: prototypes, a rule and the on-line solver, and with a cost the batch solver too."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Self

import numpy as np
from pydantic import Field, JsonValue

from lvqflow.classifiers.base import Grid, Increment
from lvqflow.classifiers.built_in import BuiltInClassifier, Stored
from lvqflow.classifiers.costs import TableSize, cost_of_blocks
from lvqflow.classifiers.lvq_format import decode_prototypes, encode_prototypes
from lvqflow.core.blocks import Blocks
from lvqflow.core.bounds import MOST_COUNTED, Count, NotNegative, Share, one_of
from lvqflow.core.component import Cost
from lvqflow.core.errors import Problem
from lvqflow.core.model import Model
from lvqflow.lvq.gram_solver import fit_on_gram, fit_prototypes, float32_suffices
from lvqflow.lvq.online import OnlineSolver, RateSchedule
from lvqflow.lvq.prototypes import PrototypeModel
from lvqflow.lvq.start import Training, begin
from lvqflow.lvq.variant import Rule, Variant

if TYPE_CHECKING:
    from lvqflow.lvq.batch import BatchSolver
    from lvqflow.storage.hdf5 import Metadata, Reader

PrototypeCount = Annotated[Count, Field(description="they start at the class's mean, or by k-means within it")]
Passes = Annotated[int, Field(ge=0, le=MOST_COUNTED)]
Epochs = Annotated[Passes, Field(description="on-line: the number of shuffled passes; 0 keeps the start")]
LearningRate = Annotated[Share, Field(description="on-line: the first pass's step, as a share of x - w")]
ScheduleName = Annotated[
    str,
    one_of(["falling", "constant"]),
    Field(description="on-line: what the rate does; a constant one follows a stream that changes"),
]
Patience = Annotated[
    Count | None, Field(description="on-line: stop once this many passes did no better than as many before them")
]

USUAL_CLASSES = 10  # for which a batch fit's resources are planned
_USUAL_ITERATIONS = 150
_BYTES_PER_PARAMETER = 400  # L-BFGS keeps ten steps and ten gradients, and as much again to work in
ONLINE_SETTINGS = ("epochs", "learning_rate", "metric_learning_rate", "schedule", "patience")
BATCH_SETTINGS = ("max_iter", "tol", "penalty")


class LVQ(BuiltInClassifier):
    """A subclass declares a variant once: its docstring, its settings and its `rule`.

    The workflow trains through it, and so does the estimator of the same name, which `estimators` derives from it.
    """

    tuning_grid = {"learning_rate": [0.0005, 0.002, 0.005, 0.02, 0.05, 0.2]}
    prominence = 1

    prototypes_per_class: PrototypeCount = 1
    epochs: Epochs = 40
    learning_rate: LearningRate = 0.02
    schedule: ScheduleName = "falling"
    patience: Patience = 20

    @abstractmethod
    def rule(self) -> Rule:
        """Its update rule, with the rule's parameter and, for the batch solver, its cost."""

    def variant(self) -> Variant:
        return Variant(self.rule(), self.standardises())

    def online_solver(self) -> OnlineSolver:
        return OnlineSolver(self.variant(), self._schedule(), self.learning_rate)

    def in_batch(self) -> bool:
        return False

    def train(self, training: Training) -> PrototypeModel:
        model = self._solved(training)
        model.fit_inverse_temperature(training.X, training.y, training.weights)
        return model

    def fit_weighted(self, X: Blocks, y: np.ndarray, weights: np.ndarray, seed: int) -> PrototypeModel:
        return self.train(self._training(X, y, weights, seed))

    def fit_on_gram(self, gram: np.ndarray, y: np.ndarray, seed: int) -> Model:
        if float32_suffices(gram, y):
            gram = gram.astype(np.float32)
        weights = np.ones(len(y))
        model = fit_on_gram(self.online_solver(), self._training(Blocks.of(gram), y, weights, seed))
        model.fit_inverse_temperature(gram, y, weights)
        return model

    def learns_in_steps(self) -> bool:
        return True

    def continued(self, model: Model | None, increment: Increment, seed: int) -> PrototypeModel:
        """One on-line pass, as the estimator's `partial_fit` makes."""
        X, y, classes, _ = increment
        counts = np.full(len(classes), self.prototypes_per_class)
        model = model or begin(X, counts, None)
        assert isinstance(model, PrototypeModel)
        model.n_classes, rng = len(classes), np.random.default_rng([seed, model.samples_presented])
        self.online_solver().partial_fit(model, Training(X, y, self.weights(classes[y]), counts, rng))
        return model

    @classmethod
    def encode(cls, model: Model) -> Stored:
        assert isinstance(model, PrototypeModel)
        return encode_prototypes(model)

    @classmethod
    def decode(cls, file: "Reader", scalars: "Metadata") -> PrototypeModel:
        return decode_prototypes(file, scalars)

    def fit_cost(self, table: TableSize) -> Cost:
        """Allows ten times what a current core needs."""
        return replace(cost_of_blocks(table), minutes=self._passes() * self.prototypes_per_class * table.values / 5e9)

    def sums_over_blocks(self) -> bool:
        return self.in_batch()

    def _solved(self, training: Training) -> PrototypeModel:
        return fit_prototypes(self.online_solver(), training)

    def _schedule(self) -> RateSchedule:
        return RateSchedule(self._epochs(), self.schedule == "constant", self.patience)

    def _epochs(self) -> int:
        return self.epochs

    def _passes(self) -> int:
        return self._epochs()

    def _training(self, X: Blocks, y: np.ndarray, weights: np.ndarray, seed: int) -> Training:
        return Training(X, y, weights, np.full(y.max() + 1, self.prototypes_per_class), np.random.default_rng(seed))


class CostLVQ(LVQ):
    """A variant whose rule descends a cost, so that the batch solver can train it too."""

    solver: Annotated[str, one_of(["online", "batch"]), Field(description="sample by sample, or L-BFGS")] = "online"
    max_iter: Annotated[int, Field(ge=1, description="batch: it warns if so many iterations do not suffice")] = 1000
    tol: Annotated[NotNegative, Field(description="batch: stop once an iteration gains less than this share")] = 0.001

    def in_batch(self) -> bool:
        return self.solver == "batch"

    def online(self) -> Self:
        """As it learns in steps, whatever its solver."""
        return self.model_copy(update={"solver": "online"})

    def batch_solver(self) -> "BatchSolver":
        from lvqflow.lvq.batch import BatchSolver  # it imports SciPy

        return BatchSolver(self.variant(), self.max_iter, self.tol)

    def _solved(self, training: Training) -> PrototypeModel:
        return self.batch_solver().fit(training) if self.in_batch() else super()._solved(training)

    def problems(self) -> Iterator[Problem]:
        yield from super().problems()
        solvers = self._solvers_tried()
        if True in solvers and self.rule().cost is None:
            yield Problem(f"the rule of {self.preset} has no cost for the batch solver. Set the solver to online.")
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
        penalties = f"a penalty that draws each prototype to its start{metric}"
        if not self.own_description().works:
            return f"In batch, {self.name} minimised its cost plus {penalties}."
        return (
            f"In batch, {self.name} minimised its published cost plus terms that are lvqflow's own, and no part of the "
            f"published method: {penalties}."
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

    def fit_cost(self, table: TableSize) -> Cost:
        cost = super().fit_cost(table)
        solver = _BYTES_PER_PARAMETER * self._vectors() * table.features / 1e6 if self.in_batch() else 0
        return replace(cost, megabytes=cost.megabytes + solver)

    def _passes(self) -> int:
        return min(self.max_iter, _USUAL_ITERATIONS) if self.in_batch() else super()._passes()

    def _vectors(self) -> int:
        """How many rows of one value per feature the batch solver learns."""
        return USUAL_CLASSES * self.prototypes_per_class


def _unused(in_batch: bool) -> tuple[str, ...]:
    return ONLINE_SETTINGS if in_batch else BATCH_SETTINGS
