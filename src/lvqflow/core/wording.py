"""Saying what a setting allows. Messages and the config's reference both take it from the setting's own bounds."""

from collections.abc import Mapping

from pydantic import Field
from pydantic.json_schema import JsonSchemaValue

_OWN_WORDS = "x-allowed"
_BY_TYPE = {"boolean": "true or false", "string": "text", "null": "null", "object": "`key: value` lines"}
_NUMBERS = {"integer": "whole number", "number": "number"}
_BOUNDS = {"minimum": "from", "exclusiveMinimum": "above", "maximum": "up to", "exclusiveMaximum": "below"}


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
