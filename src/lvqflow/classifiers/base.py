"""What every classifier of the workflow has."""

import math
from abc import abstractmethod
from collections.abc import Mapping
from itertools import product
from typing import Annotated, ClassVar, Self

import numpy as np
from pydantic import Field, JsonValue, field_validator

from lvqflow.core.bounds import Count, FoldCount
from lvqflow.core.component import NamedComponent
from lvqflow.core.cost import Cost
from lvqflow.core.errors import InputError, suggest
from lvqflow.core.model import Model, StorableModel
from lvqflow.core.problems import Problem, invalid
from lvqflow.core.wording import in_words

Grid = dict[str, list[object]]
Tune = Annotated[
    bool | dict[str, Annotated[list[object], Field(min_length=1)]],
    in_words("true, false, or the values to try, such as {softness: [0.01, 0.1]}"),
]
_NOT_TUNABLE = {"name", "tune", "inner_folds"}
_PROJECTION_MEGABYTES = 500  # blocks and axes, or the exact solver's copies of a small table


class Classifier(NamedComponent):
    """A method that learns one label per row of features.

    A subclass names its `preset`, declares its settings as pydantic fields, and defines `fit`. It can then be tuned
    over any of its settings, and is scored on the same splits as the others. Its models are not stored.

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

    tuning_grid: ClassVar[Grid] = {}
    confidence: ClassVar[str] = "score"  # what its confidences are, in the report's words
    stored_model: ClassVar[type[StorableModel] | None] = None  # what `fit` returns, if that has a codec
    swept: ClassVar[bool] = False  # it is the subject of the study's sweeps and verdicts
    rival_in_verdicts: ClassVar[bool] = False  # the paper claims that RSLVQ competes with it
    needs_trial: ClassVar[bool] = False  # only a fit shows whether its settings go together
    prominence: ClassVar[int] = 0  # the report shows the prototypes of the first with the highest

    tune: Annotated[Tune, Field(description="true tries the preset's own grid")] = False
    inner_folds: Annotated[FoldCount, Field(description="tuning's folds, within a split's training rows")] = 3
    reduce: Annotated[
        Count | None, Field(description="train on so many principal components, fitted on the training rows")
    ] = None

    @abstractmethod
    def fit(self, X: np.ndarray, y: np.ndarray, seed: int) -> Model:
        """Train on float32 features X, and on classes y that are numbered from 0."""

    def fit_labelled(self, X: np.ndarray, labels: np.ndarray, seed: int) -> Model:
        """As `fit`, with the features as they are stored, and the classes by name."""
        y = np.unique(labels, return_inverse=True)[1]
        model = self.fit(X.astype(np.float32), y, seed)  # a copy, which a plugin may change in place
        if not isinstance(model, Model):
            raise InputError(
                f"The `fit` of {self.preset} returned a {type(model).__name__}. Let it return Scorer(function)."
            )
        return model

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

    def fit_cost(self, rows: int, features: int) -> Cost:
        """Of one fit, beyond the copies of the features that every training job holds."""
        return Cost(megabytes=16 * rows * features / 1e6, minutes=rows * features / 1e7)

    def remark(self) -> str:
        """A sentence for the report's methods paragraph."""
        return ""

    @property
    def grid(self) -> Grid:
        """The values to try. It is empty if the classifier is not tuned."""
        return self.tune if isinstance(self.tune, dict) else {}

    def candidates(self) -> list[Self]:
        """One for each combination in its grid, or else itself."""
        return [self.with_values(dict(zip(self.grid, values, strict=True))) for values in product(*self.grid.values())]

    def with_values(self, values: Mapping[str, object]) -> Self:
        return self.changed(**values)

    def value_of(self, setting: str) -> object:
        """Of one that its grid names."""
        return getattr(self, setting)

    def parameters(self) -> dict[str, JsonValue]:
        """The settings that one fit depends on."""
        return self.model_dump(exclude=_NOT_TUNABLE)

    def settings_in_use(self) -> dict[str, JsonValue]:
        """Without those that tuning chooses, and without a scaling that is not done."""
        left_out = _NOT_TUNABLE | self.grid.keys()
        if dict(self).get("scale") is False:
            left_out.add("scale")
        return {name: value for name, value in super().settings_in_use().items() if name not in left_out}

    def cost(self, rows: int, features: int, more_fits: int = 0) -> Cost:
        """Of a training job, with its tuning."""
        copies, fits = 4, 1 + more_fits
        if self.grid:
            copies += 1
            fits += self.inner_folds * math.prod(map(len, self.grid.values()))
        one_fit = self.fit_cost(rows, features)
        if self.reduce and "reduce" not in self.grid:
            on_components, projecting = self.fit_cost(rows, min(self.reduce, features)), rows * features * self.reduce
            one_fit = Cost(on_components.megabytes + _PROJECTION_MEGABYTES, on_components.minutes + projecting / 2e10)
        float32_megabytes = 4 * rows * features / 1e6
        return Cost(copies * float32_megabytes + one_fit.megabytes, fits * one_fit.minutes)

    @classmethod
    def tunable(cls) -> list[str]:
        return [name for name in cls.model_fields if name not in _NOT_TUNABLE]

    @field_validator("tune")
    @classmethod
    def _checked_grid(cls, tune: bool | Grid) -> bool | Grid:
        """Every value to try has to be within its own setting's bounds."""
        if tune is False:
            return tune
        if tune is True and not cls.tuning_grid:
            raise invalid(Problem(f"{cls.preset} has no grid of its own. Give the values to try."))
        given = cls.tuning_grid if tune is True else tune
        if not all(isinstance(values, list | tuple | range) for values in given.values()):
            raise invalid(Problem(f"the tuning_grid of {cls.preset} has to give a list for each setting."))
        return cls._read_grid(given)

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
