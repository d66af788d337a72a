"""The kinds of value that settings have, and their bounds in words, for messages and the config's reference."""

import os
from collections.abc import Collection, Mapping
from typing import Annotated, TypeVar

from pydantic import AfterValidator, Field, GetPydanticSchema
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import core_schema

from lvqflow.core.errors import Problem, invalid, suggest

Item = TypeVar("Item")
_OWN_WORDS = "x-allowed"
_BY_TYPE = {"boolean": "true or false", "string": "text", "null": "null", "object": "`key: value` lines"}
_NUMBERS = {"integer": "whole number", "number": "number"}
_BOUNDS = {"minimum": "from", "exclusiveMinimum": "above", "maximum": "up to", "exclusiveMaximum": "below"}


def one_of(choices: Collection[str]) -> object:
    """An annotation for text that has to be one of the choices. A typing error is told the nearest."""

    def known(given: object) -> object:
        if not isinstance(given, str) or given not in choices:
            raise invalid(Problem(f"{given!r} is not known. {suggest(given, choices)}"))
        return given

    schema = core_schema.no_info_before_validator_function(known, core_schema.literal_schema(list(choices)))
    return GetPydanticSchema(lambda source, handler: schema)


def _without_repeats(values: list[Item]) -> list[Item]:
    if len(set(values)) < len(values):
        raise ValueError("a value stands twice")
    return values


MOST_COUNTED = 1_000_000  # more is a slip of the hand, and would run for ever
Count = Annotated[int, Field(ge=1, le=MOST_COUNTED)]
Positive = Annotated[float, Field(gt=0)]
NotNegative = Annotated[float, Field(ge=0)]
Share = Annotated[float, Field(gt=0, le=1)]
Fraction = Annotated[float, Field(ge=0, le=1)]
FoldCount = Annotated[int, Field(ge=2)]
Text = Annotated[str, Field(min_length=1)]
UserPath = Annotated[Text, AfterValidator(lambda path: os.path.expanduser(path))]  # noqa: PTH111 - never raises

Pair = Annotated[list[Item], Field(min_length=2, max_length=2)]
Distinct = Annotated[list[Item], AfterValidator(_without_repeats), Field(json_schema_extra={"uniqueItems": True})]
ImageSize = Pair[Annotated[int, Field(ge=16, le=2048)]]


def in_words(text: str) -> object:
    """An annotation, for a setting whose type alone would not tell users what to write."""
    return Field(json_schema_extra={_OWN_WORDS: text})


def allowed(schema: JsonSchemaValue) -> str:
    """Such as "a number above 0, up to 1"."""
    if _OWN_WORDS in schema:
        return schema[_OWN_WORDS]
    if "enum" in schema:
        return "one of " + ", ".join(map(str, schema["enum"]))
    if "anyOf" in schema:
        return ", or ".join(allowed(choice) for choice in schema["anyOf"])
    kind = schema.get("type")
    if kind in _NUMBERS:
        return f"a {_NUMBERS[kind]} {_range(schema)}".strip()
    if kind == "array":
        return _list(schema)
    return _BY_TYPE.get(str(kind), "another value")


def _range(schema: Mapping[str, float]) -> str:
    if "minimum" in schema and "maximum" in schema:
        return f"from {schema['minimum']:.10g} to {schema['maximum']:.10g}"
    bounds = [f"{words} {schema[key]:.10g}" for key, words in _BOUNDS.items() if key in schema]
    if len(bounds) == 1 and "minimum" in schema:
        return f"{bounds[0]} up"
    return ", ".join(bounds)


def _list(schema: JsonSchemaValue) -> str:
    item = schema.get("items", {})
    if item.get("type") in _NUMBERS:
        items = f"{_NUMBERS[item['type']]}s {_range(item)}".strip()
    elif "enum" in item:
        items = "some of " + ", ".join(map(str, item["enum"]))
    else:
        items = allowed(item)
    if schema.get("minItems") == schema.get("maxItems") == 2:
        return f"[x, y], of {items}"
    if schema.get("uniqueItems"):
        return f"a list of {items}, without repeats"
    return f"a list of {items}"
