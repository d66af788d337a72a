"""The kinds of value that many settings have."""

import os
from collections.abc import Collection
from typing import Annotated, TypeVar

from pydantic import AfterValidator, Field, GetPydanticSchema
from pydantic_core import core_schema

from lvqflow.core.errors import suggest
from lvqflow.core.problems import Problem, invalid

Item = TypeVar("Item")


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


Count = Annotated[int, Field(ge=1)]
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
