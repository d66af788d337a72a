"""Checking the config's keys and types against workflow/schemas/config.schema.yaml."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError, validators

from lvqflow.config.files import WORKFLOW_ROOT
from lvqflow.core.errors import InputError, refuse, suggest

# To Python 3.0 is no count, and NaN passes every bound.
_TYPES = Draft202012Validator.TYPE_CHECKER.redefine_many(
    {
        "integer": lambda _, value: type(value) is int,
        "number": lambda _, value: type(value) in (int, float) and abs(value) < float("inf"),
    }
)
_Validator = validators.extend(Draft202012Validator, type_checker=_TYPES)


def checked(config: Mapping[str, Any]) -> dict[str, Any]:
    """A copy of the config with text keys, once it fits the schema."""
    try:
        copy = json.loads(json.dumps(config, default=str))
    except (TypeError, ValueError) as error:
        raise InputError(f"The config has a key that is not text ({error}). Put it in quotes.") from error
    validator = _Validator(yaml.safe_load((WORKFLOW_ROOT / "workflow/schemas/config.schema.yaml").read_bytes()))
    for found in list(validator.iter_errors(copy)):
        _read_as_number(copy, found)
    refuse(list(dict.fromkeys(problem for found in validator.iter_errors(copy) for problem in _explain(found))))
    return copy


def _read_as_number(config: dict[str, Any], error: ValidationError) -> None:
    """YAML 1.1 takes 1e-3 for text, and Snakemake's --config does so with every nested number."""
    text = error.instance
    if error.validator == "type" and isinstance(text, str) and re.fullmatch(r"-?\d+(\.\d*)?([eE][-+]?\d+)?", text):
        *parents, last = error.absolute_path
        holder: Any = config
        for key in parents:
            holder = holder[key]
        holder[last] = int(text) if text.isdigit() else float(text)


def _explain(error: ValidationError) -> Iterator[str]:
    place = ".".join(str(key) if isinstance(key, str) else f"entry {key + 1}" for key in error.absolute_path)
    prefix = f"Config, {place}:" if place else "Config:"
    schema: Any = error.schema
    instance: Any = error.instance
    if error.validator == "additionalProperties":
        for key in instance:
            if key not in schema["properties"]:
                yield f"{prefix} there is no key {key!r}. {suggest(key, schema['properties'])}"
    elif error.validator == "enum":
        yield f"{prefix} {instance!r} is not known. {suggest(instance, schema['enum'])}"
    else:
        yield f"{prefix} {error.message}. {schema.get('description', 'See config/README.md.')}"
