"""Any classifier with scikit-learn's interface, by its import path."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Self

import numpy as np
from pydantic import Field, JsonValue, field_validator

from lvqflow.classifiers.base import Classifier, Grid, Increment
from lvqflow.core.blocks import Table, whole
from lvqflow.core.bounds import Text, in_words
from lvqflow.core.component import Description
from lvqflow.core.errors import InputError, Problem
from lvqflow.core.fingerprint import digest
from lvqflow.core.model import Model
from lvqflow.core.settings import read_as_numbers

_OWN_SETTINGS = ("scale", "reduce")  # a grid's other keys are the estimator's parameters


class ScikitLearn(Classifier):
    preset = "sklearn"
    needs_trial = True

    sklearn: Annotated[Text, in_words("an import path, such as sklearn.svm.SVC"), Field(description="its class")]
    params: Annotated[
        dict[str, object], Field(description="its arguments; one may be an estimator, as {sklearn: ..., params: ...}")
    ] = {}
    scale: Annotated[bool, Field(description="standardise each feature by the training rows")] = False

    def fit(self, X: np.ndarray, y: np.ndarray, seed: int) -> Model:
        return self.fit_labelled(X, y, seed)

    def fit_labelled(self, X: Table, labels: np.ndarray, seed: int) -> Model:
        from lvqflow.classifiers.scikit_learn_model import build, fit_estimator

        return fit_estimator(self.name, build(self.sklearn, self.params, seed), self.scale, whole(X), labels)

    def learns_in_steps(self) -> bool:
        from lvqflow.classifiers.scikit_learn_model import build

        return all(hasattr(build(each.sklearn, each.params, seed=0), "partial_fit") for each in self.candidates())

    def continued(self, model: Model | None, increment: Increment, seed: int) -> Model:
        from lvqflow.classifiers.scikit_learn_model import PartiallyFitted, build

        X = whole(increment.X)
        model = model or PartiallyFitted.begun(self.name, build(self.sklearn, self.params, seed), self.scale, X)
        assert isinstance(model, PartiallyFitted)
        model.learn(X, increment.classes[increment.y], increment.classes, increment.all_classes)
        return model

    def standardises(self) -> bool:
        return self.scale

    def with_values(self, values: Mapping[str, object]) -> Self:
        own = {name: value for name, value in values.items() if name in _OWN_SETTINGS}
        params = self.params | {name: value for name, value in values.items() if name not in own}
        return self.model_copy(update=own | {"params": params, "tune": False})

    def is_given(self, setting: str) -> bool:
        return setting in self.params or super().is_given(setting)

    def value_of(self, setting: str) -> object:
        return getattr(self, setting) if setting in _OWN_SETTINGS else self.params[setting]

    def fingerprint(self) -> str:
        from lvqflow.classifiers.scikit_learn_model import code_versions

        return digest(super().fingerprint(), code_versions(self.sklearn, [self.params, self.grid]))

    def own_description(self) -> Description:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self.params.items() if name not in self.grid)
        return Description(self.preset, f"{self.sklearn}({arguments})", ("pedregosa2011",))

    def settings_in_use(self) -> dict[str, JsonValue]:
        return {name: value for name, value in super().settings_in_use().items() if name in _OWN_SETTINGS}

    def problems(self) -> Iterator[Problem]:
        from lvqflow.classifiers.scikit_learn_model import build_classifier

        yield from super().problems()
        faults = []
        for candidate in self.candidates():
            try:
                build_classifier(candidate.sklearn, candidate.params)
            except InputError as error:
                faults.append(str(error))
        yield from map(Problem, dict.fromkeys(faults))

    @classmethod
    def _read_grid(cls, given: Grid) -> Grid:
        own = super()._read_grid({name: values for name, values in given.items() if name in _OWN_SETTINGS})
        return {name: own.get(name) or list(map(_with_numbers, values)) for name, values in given.items()}

    @classmethod
    def _unknown_key(cls, key: str, advice: str) -> str:
        return f"there is no key {key!r}. The estimator's own arguments go into `params: {{{key}: ...}}`. {advice}"

    @field_validator("params")
    @classmethod
    def _read_params(cls, params: dict[str, object]) -> object:
        return _with_numbers(params)

    @classmethod
    def _default_name(cls, given: Mapping[str, object]) -> str:
        return str(given.get("sklearn") or cls.preset).rpartition(".")[2]


def _with_numbers(given: object) -> object:
    if isinstance(given, dict):
        return {key: _with_numbers(value) for key, value in given.items()}
    if isinstance(given, list):
        return [_with_numbers(item) for item in given]
    return read_as_numbers(given)
