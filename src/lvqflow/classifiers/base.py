"""What every classifier of the workflow has."""

import math
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import astuple, replace
from itertools import product
from typing import Annotated, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import Field, JsonValue, field_validator, model_validator

from lvqflow.classifiers.costs import TableSize, cost_of_blocks, cost_of_projecting
from lvqflow.core.blocks import Blocks, Table, whole
from lvqflow.core.bounds import Count, FoldCount, in_words
from lvqflow.core.component import Cost, NamedComponent
from lvqflow.core.errors import InputError, Problem, invalid, suggest
from lvqflow.core.model import Model, Scorer

Grid = dict[str, list[object]]
Tune = Annotated[
    bool | dict[str, Annotated[list[object], Field(min_length=1)]],
    in_words("true, false, or the values to try, such as {softness: [0.01, 0.1]}"),
]
_NOT_TUNABLE = {"name", "tune", "inner_folds"}
_INNER_FOLDS = 3
_MOST_CANDIDATES = 10_000


class Increment(NamedTuple):
    """The training rows of one step."""

    X: Blocks
    y: np.ndarray  # the places of their labels in `classes`
    classes: np.ndarray  # those so far, as they came
    all_classes: np.ndarray  # sorted, and with those to come, which scikit-learn has to know from the start


class Classifier(NamedComponent):
    """A method that learns one label per row of features.

    A subclass names its `preset`, declares its settings as pydantic fields, and defines `fit`. It can then be tuned
    over any of its settings, and is scored on the same splits as the others. Its models are not stored. If it also
    defines `partial_fit`, the protocol `incremental` gives it each step's rows once.

    Attributes
    ----------
    preset : str
        Its name in a config.
    tuning_grid : dict of lists
        The values that `tune: true` tries.

    Examples
    --------
    >>> import numpy as np
    >>> from lvqflow.components import Classifier, Scorer
    >>> class Correlation(Classifier):
    ...     preset = "correlation"
    ...     def fit(self, X, y, seed):
    ...         means = np.array([X[y == c].mean(axis=0) for c in np.unique(y)])
    ...         return Scorer(lambda X: X @ means.T)
    >>> Correlation().fit(np.eye(2), np.array([1, 0]), seed=0).scores(np.array([[3.0, 1.0]]))
    array([[1., 3.]])
    """

    open_names = NamedComponent.open_names | {"tuning_grid", "partial_fit"}
    tuning_grid: ClassVar[Grid] = {}
    confidence: ClassVar[str] = "score"  # what its confidences are, in the report's words
    storable: ClassVar[bool] = False  # its models go to files
    swept: ClassVar[bool] = False  # it is the subject of the study's sweeps and verdicts
    rival_in_verdicts: ClassVar[bool] = False  # the paper claims that RSLVQ competes with it
    needs_trial: ClassVar[bool] = False  # only a fit shows whether its settings go together
    prominence: ClassVar[int] = 0  # the report shows the prototypes of the first with the highest

    tune: Annotated[
        Tune, Field(description="true tries the preset's own grid, but for the settings that are given")
    ] = False
    inner_folds: Annotated[FoldCount, Field(description="tuning's folds, within a split's training rows")] = (
        _INNER_FOLDS
    )
    reduce: Annotated[
        Count | None, Field(description="train on so many principal components, fitted on the training rows")
    ] = None

    @abstractmethod
    def fit(self, X: np.ndarray, y: np.ndarray, seed: int) -> Model:
        """Train on float32 features X, and on classes y that are numbered from 0."""

    def fit_labelled(self, X: Table, labels: np.ndarray, seed: int) -> Model:
        """As `fit`, with the features as they are stored, and the classes by name."""
        y = np.unique(labels, return_inverse=True)[1]
        model = self.fit(whole(X).astype(np.float32), y, seed)  # a copy, which a plugin may change in place
        if not isinstance(model, Model):
            raise InputError(
                f"The `fit` of {self.preset} returned a {type(model).__name__}. Let it return Scorer(function)."
            )
        return model

    def partial_fit(self, state: object, X: np.ndarray, y: np.ndarray, seed: int) -> Scorer:
        """Learn one step's rows, and return Scorer(function, state). The next call gets that state, the first None.

        Classes are numbered from 0 as they arrive, and the function scores all that have.
        """
        raise NotImplementedError

    def learns_in_steps(self) -> bool:
        """Else the protocol `incremental` fits it anew after each step, on all rows so far."""
        return type(self).partial_fit is not Classifier.partial_fit

    def continued(self, model: Model | None, increment: Increment, seed: int) -> Model:
        """The model after a further step. The one before may be changed."""
        state = model.state if isinstance(model, Scorer) else None
        model = self.partial_fit(state, whole(increment.X).astype(np.float32), increment.y.copy(), seed)
        if not isinstance(model, Scorer) or model.state is None:
            raise InputError(f"The `partial_fit` of {self.preset} has to return Scorer(function, state).")
        return model

    def for_features(self, in_own_units: bool) -> Self:
        """With what its entry leaves to the data: a table's columns each have a unit, and image features share one."""
        return self

    def with_scale_settled(self, in_own_units: bool) -> Self:
        """For one whose `scale` may be null."""
        return self if self.value_of("scale") is not None or "scale" in self.grid else self.changed(scale=in_own_units)

    def most_features(self) -> float:
        """That it takes, after any projection."""
        return math.inf

    def standardises(self) -> bool:
        """Whether it makes the features' scales alike. With `reduce`, the projection does that in its place."""
        return False

    def on_components(self) -> Self:
        """Itself after the projection. Standardising again would blow the weakest component up to the strongest."""
        return self.with_values({"scale": False}) if self.standardises() else self

    def uses_gram(self) -> bool:
        return False

    def size_warning(self, rows: int) -> str:
        """If training on so many rows would take far longer than users expect."""
        return ""

    def fit_cost(self, table: TableSize) -> Cost:
        """Of one fit. It gets the whole table and a copy of it, and may well make more in float64."""
        return Cost(megabytes=2 * table.megabytes + 12 * table.values / 1e6, minutes=table.values / 1e7)

    def sums_over_blocks(self) -> bool:
        """Whether a fit is mostly such sums, which a Dask cluster can share."""
        return False

    def remark(self) -> str:
        """A sentence for the report's methods paragraph."""
        return ""

    @property
    def grid(self) -> Grid:
        """The values to try. It is empty if the classifier is not tuned."""
        return self.tune if isinstance(self.tune, dict) else {}

    def chooses_settings(self) -> bool:
        """By inner folds."""
        return bool(self.grid)

    def for_unbalanced_classes(self) -> Self:
        """What is tuned in its place, if the score needs class weights."""
        return self

    def choices_made(self, chosen: "Classifier") -> dict[str, str]:
        """What its tuning has settled in that classifier."""
        return {setting: str(chosen.value_of(setting)) for setting in self.grid}

    def candidates(self) -> list[Self]:
        """One for each combination in its grid, or else itself."""
        made = [self.with_values(dict(zip(self.grid, values, strict=True))) for values in product(*self.grid.values())]
        return list({repr(candidate): candidate for candidate in made}.values())

    def with_values(self, values: Mapping[str, object]) -> Self:
        """For one fit, without tuning."""
        return self.changed(**values, tune=False, inner_folds=_INNER_FOLDS)

    def is_given(self, setting: str) -> bool:
        """Whether it has the setting, with another value than the default."""
        field = type(self).model_fields.get(setting)
        return field is not None and getattr(self, setting) != field.default

    def problems(self) -> Iterator[Problem]:
        for setting in filter(self.is_given, self.grid):
            yield Problem("it is also in `tune`, which would replace it. Give it in one place.", (setting,))
        if self.is_given("inner_folds") and not self.chooses_settings():
            yield Problem("only tuning has inner folds. Set `tune`, or leave them out.", ("inner_folds",))

    def value_of(self, setting: str) -> object:
        """Of one that its grid names."""
        return getattr(self, setting)

    def parameters(self) -> dict[str, JsonValue]:
        """The settings that one fit depends on."""
        return self.model_dump(exclude=_NOT_TUNABLE)

    def settings_in_use(self) -> dict[str, JsonValue]:
        """Without those that tuning chooses, and without a scaling that is not done."""
        left_out = _NOT_TUNABLE | self.grid.keys()
        if not dict(self).get("scale", True):
            left_out.add("scale")
        return {name: value for name, value in super().settings_in_use().items() if name not in left_out}

    def cost(self, table: TableSize, more_fits: int = 0, is_projected: bool = False) -> Cost:
        """Of a training job, with its tuning. `is_projected` says that another job has made its only projection."""
        costs = [candidate._cost_with_projection(table, is_projected) for candidate in self.candidates()]
        most = Cost(*map(max, zip(*map(astuple, costs), strict=True)))
        tuning = self.inner_folds * sum(cost.minutes for cost in costs) if self.grid else 0
        return replace(most, minutes=(1 + more_fits) * most.minutes + tuning)

    def _cost_with_projection(self, table: TableSize, is_projected: bool) -> Cost:
        if not self.reduce:
            return self.fit_cost(table)
        components = table.reduced_to(self.reduce)
        fit, reading = self.fit_cost(components), cost_of_blocks(table)
        if is_projected:  # it still reads the test rows
            return replace(fit, megabytes=max(fit.megabytes, reading.megabytes))
        projecting = cost_of_projecting(table, self.reduce)
        return Cost(
            components.megabytes + max(fit.megabytes, projecting.megabytes),
            fit.minutes + projecting.minutes,
            projecting.megabytes_per_thread,
            fit.megabytes_to_hold,
        )

    @classmethod
    def tunable(cls) -> list[str]:
        return [name for name in cls.model_fields if name not in _NOT_TUNABLE]

    @classmethod
    def _own_grid(cls, entry: Mapping[str, object]) -> Grid:
        """What suits the entry, which is not checked yet."""
        return cls.tuning_grid

    @model_validator(mode="before")
    @classmethod
    def _with_own_grid(cls, entry: object) -> object:
        if not isinstance(entry, dict) or entry.get("tune") is not True:
            return entry
        own = cls._own_grid(entry)
        if not all(isinstance(values, list | tuple | range) for values in own.values()):
            raise invalid(Problem(f"the tuning_grid of {cls.preset} has to give a list for each setting.", ("tune",)))
        grid = {setting: list(values) for setting, values in own.items() if entry.get(setting) is None}
        if not grid:
            cause = f"{cls.preset} tunes only {' and '.join(own)}, which the entry gives"
            cause = cause if own else f"{cls.preset} has no grid of its own"
            raise invalid(Problem(f"{cause}. Give the values to try.", ("tune",)))
        return entry | {"tune": grid}

    @field_validator("tune")
    @classmethod
    def _checked_grid(cls, tune: bool | Grid) -> bool | Grid:
        """Every value to try has to be within its own setting's bounds."""
        if not isinstance(tune, dict):
            return tune
        if (count := math.prod(map(len, tune.values()))) > _MOST_CANDIDATES:
            raise invalid(Problem(f"it has {count:,} combinations, past the limit of {_MOST_CANDIDATES:,}. Try fewer."))
        return cls._read_grid(tune)

    @classmethod
    def _read_grid(cls, given: Grid) -> Grid:
        grid, problems = Grid(), list[Problem]()
        for name, values in given.items():
            if name in cls.tunable():
                grid[name] = [cls.read_value(name, value, problems) for value in values]
            else:
                problems.append(Problem(cls._unknown_key(name, suggest(name, cls.tunable()))))
        if problems:
            raise invalid(*problems)
        return grid
