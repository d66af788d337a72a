"""The base of all settings. A setting's type, bounds, default and description stand in one pydantic field."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from numbers import Integral, Real
from typing import Self, TypeVar, cast

import numpy as np
from pydantic import (
    BaseModel,
    ConfigDict,
    JsonValue,
    ModelWrapValidatorHandler,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import ErrorDetails

from lvqflow.core.bounds import allowed
from lvqflow.core.errors import InputError, Problem, invalid, is_explained, problems_in, suggest

Value = TypeVar("Value")
_CHECKS = ConfigDict(strict=True, allow_inf_nan=False)
_JSON_TYPES = {"int_type": "integer", "float_type": "number", "list_type": "array", "bool_type": "boolean"}


class Settings(BaseModel):
    """Frozen and checked. Every mistake is reported at once, with what to write instead."""

    # Most processes use few of the classes, so each builds its validator on first use.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, **_CHECKS)

    def problems(self) -> Iterator[Problem]:
        """Settings that are each valid, but do not go together."""
        yield from ()

    def as_config(self) -> dict[str, JsonValue]:
        """Plain values that give these settings again."""
        return self.model_dump()

    @classmethod
    def restored(cls, stored: Mapping[str, object]) -> Self:
        """From a file. They are not checked, so that a bound that is tightened later locks no file out."""
        return cls.model_construct(None, **stored)

    def changed(self, **values: object) -> Self:
        return self.model_validate(dict(self) | values)

    @classmethod
    def allows(cls, name: str) -> str:
        """In words, the values that a setting may have."""
        return allowed(cls.schema_of(name))

    @classmethod
    def schema_of(cls, name: str) -> JsonSchemaValue:
        field, schema = cls.model_fields[name], _setting(cls, name).json_schema()
        if isinstance(field.json_schema_extra, dict):
            schema |= field.json_schema_extra
        return schema | {"description": field.description}

    @classmethod
    def check_argument(cls, name: str, value: Value) -> Value:
        """Check a Python caller's value against the setting of that name. NumPy's numbers become Python's."""
        number: object = value
        if isinstance(value, bool | np.bool_) and cls.model_fields[name].annotation in (bool, bool | None):
            number = bool(value)
        elif isinstance(value, Integral):
            number = int(value)
        elif isinstance(value, Real):
            number = float(value)
        try:
            # Through JSON, because pydantic takes anything with a __float__ for a number, an array too.
            _setting(cls, name).validate_json(json.dumps(number))
        except (TypeError, ValidationError):
            raise InputError(f"{name} must be {cls.allows(name)}, not {value!r}.") from None
        return cast(Value, number)

    @classmethod
    def read_value(cls, name: str, given: object, problems: list[Problem]) -> object:
        """Check a config's value against the setting of that name. What is wrong with it is added to `problems`."""
        try:
            return cls._read(name, given, _setting(cls, name).validate_python)
        except ValidationError as error:
            problems += [problem.inside(name) for problem in problems_in(error.errors())]
            return given

    @classmethod
    def _read(cls, name: str, given: object, validate: Callable[[object], Value]) -> Value:
        try:
            value = validate(given)
        except ValidationError as error:
            numbers = read_as_numbers(given)
            if numbers is not given and numbers != given:
                return cls._read(name, numbers, validate)
            raise invalid(*cls._explain_value(name, given, error.errors())) from None
        if value == given:  # 3 does not become 3.0, so that results show a value as it was typed
            return cast(Value, given)
        return value

    @classmethod
    def _explain_value(cls, name: str, given: object, details: list[ErrorDetails]) -> list[Problem]:
        if all(map(is_explained, details)):
            return problems_in(details)
        first, remedy = details[0], f"Write {cls.allows(name)}."
        if given in ("", [], {}):
            return [Problem(f"it is empty. {remedy}")]
        if first["type"] == "value_error":
            return [Problem(f"{given!r} is not allowed: {first['ctx']['error']}. {remedy}")]
        if first["type"] == "string_type" and isinstance(first["input"], int | float):
            return [Problem(f"{first['input']!r} is not of type 'string'. Put the text in quotes.")]
        if first["type"] in _JSON_TYPES and not first["loc"]:
            return [Problem(f"{given!r} is not of type {_JSON_TYPES[first['type']]!r}. {remedy}")]
        return [Problem(f"{given!r} is not allowed. {remedy}")]

    @classmethod
    def _unknown_key(cls, key: str, advice: str) -> str:
        return f"there is no key {key!r}. {advice}"

    @classmethod
    def _missing_key(cls, key: str) -> str:
        return f"it needs the key {key!r}."

    @field_validator("*", mode="wrap")
    @classmethod
    def _read_field(cls, given: object, validate: ValidatorFunctionWrapHandler, info: ValidationInfo) -> object:
        return cls._read(str(info.field_name), given, validate)

    @model_validator(mode="wrap")
    @classmethod
    def _read_keys(cls, given: object, validate: ModelWrapValidatorHandler[Self], info: ValidationInfo) -> Self:
        """The context's `keys_beside` are the keys that the caller took out of the same mapping."""
        if isinstance(given, cls):
            return given
        if not isinstance(given, dict):
            raise invalid(Problem(f"{given!r} is not of type 'object'. Write `key: value` lines."))
        try:
            settings = validate(given)
        except ValidationError as error:
            keys = [*cls.model_fields, *(info.context or {}).get("keys_beside", ())]
            raise invalid(*(cls._explain_key(detail, keys) for detail in error.errors())) from None
        if problems := list(settings.problems()):
            raise invalid(*problems)
        return settings

    @classmethod
    def _explain_key(cls, detail: ErrorDetails, keys: list[str]) -> Problem:
        if detail["type"] == "extra_forbidden":
            key = str(detail["loc"][0])
            return Problem(cls._unknown_key(key, suggest(key, keys)))
        if detail["type"] == "missing":
            return Problem(cls._missing_key(str(detail["loc"][0])))
        return Problem(detail["msg"], detail["loc"])


def empty_if_null(given: object) -> object:
    """YAML reads a key with nothing after it as null."""
    return {} if given is None else given


@cache
def _setting(owner: type[Settings], name: str) -> TypeAdapter[JsonValue]:
    """One field on its own."""
    field = owner.model_fields[name]
    has_own_config = isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel)
    annotation = field.rebuild_annotation()
    return TypeAdapter(annotation, config=None if has_own_config else _CHECKS)


def read_as_numbers(given: object) -> object:
    """YAML 1.1 takes 1e-3 for text, and Snakemake's --config does so with every nested number."""
    if isinstance(given, list):
        return [read_as_numbers(item) for item in given]
    if isinstance(given, str) and re.fullmatch(r"-?\d+", given):
        return int(given)
    if isinstance(given, str) and re.fullmatch(r"-?\d+(\.\d*)?([eE][-+]?\d+)?", given):
        return float(given)
    return given
