"""The config's lists of components, and its mappings of data sets."""

from collections.abc import Iterable
from typing import Annotated, ClassVar, Self, TypeVar

from pydantic import (
    Field,
    GetJsonSchemaHandler,
    ModelWrapValidatorHandler,
    SerializerFunctionWrapHandler,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_serializer,
    model_validator,
)
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema

from lvqflow.core.bounds import in_words
from lvqflow.core.component import clashing
from lvqflow.core.errors import Problem, invalid, is_explained, problems_in
from lvqflow.core.registry import Registry
from lvqflow.core.settings import Settings

Item = TypeVar("Item")
ENTRIES_IN_WORDS = "a list of presets, or of {preset: ..., name: ..., setting: value}"


def _names(given: object) -> Iterable[object]:
    """The names as they are given, so that a clash is found even among entries that have other mistakes."""
    if isinstance(given, dict):
        return given
    if isinstance(given, list):
        return [entry.get("name", entry.get("preset")) if isinstance(entry, dict) else entry for entry in given]
    return []


def _clashes(names: Iterable[object]) -> list[Problem]:
    clashes = clashing(name for name in names if isinstance(name, str))
    return [Problem(f"two entries are called {name!r}. Give each its own `name`.") for name in clashes]


def _with_folders_of_their_own(given: object, validate: ValidatorFunctionWrapHandler) -> object:
    try:
        entries = validate(given)
    except ValidationError as error:
        if not all(map(is_explained, error.errors())):
            raise
        raise invalid(*problems_in(error.errors()), *_clashes(_names(given))) from None
    if problems := _clashes(entries if isinstance(entries, dict) else [entry.name for entry in entries]):
        raise invalid(*problems)
    return entries


Entries = Annotated[
    list[Item],
    Field(min_length=1),
    WrapValidator(_with_folders_of_their_own),
    in_words(ENTRIES_IN_WORDS),
]
ByName = Annotated[
    dict[str, Item],
    Field(min_length=1),
    WrapValidator(_with_folders_of_their_own),
    in_words("one `name: {settings}` line for each"),
]


class Dataset(Settings):
    """A subclass has the field `layout`. A config gives the layout's settings and the data set's own side by side."""

    layouts: ClassVar[Registry]  # the first is the default

    note: Annotated[str, Field(description="shown in the report")] = ""

    @classmethod
    def own_keys(cls) -> list[str]:
        return [key for key in cls.model_fields if key != "layout"]

    @model_validator(mode="wrap")
    @classmethod
    def _with_its_layout_apart(cls, given: object, validate: ModelWrapValidatorHandler[Self]) -> Self:
        if not isinstance(given, dict):
            return validate(given)
        own = {key: value for key, value in given.items() if key in cls.own_keys()}
        entry = {"layout": next(iter(cls.layouts)).preset}
        entry |= {key: value for key, value in given.items() if key not in own}
        try:
            layout = cls.layouts.read(entry, keys_beside=cls.own_keys())
        except ValidationError as error:
            problems = problems_in(error.errors())
            for key, value in own.items():  # so that these are reported at the same time
                cls.read_value(key, value, problems)
            raise invalid(*problems) from None
        return validate(own | {"layout": layout})

    @model_serializer(mode="wrap")
    def _side_by_side(self, serialise: SerializerFunctionWrapHandler) -> dict[str, object]:
        own = serialise(self)
        return own.pop("layout") | own

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: CoreSchema, handler: GetJsonSchemaHandler) -> JsonSchemaValue:
        own = {key: cls.schema_of(key) for key in cls.own_keys()}
        layouts = cls.layouts.schemas()
        for layout in layouts:
            layout["properties"] |= own
        for layout in layouts[1:]:
            layout["required"] = ["layout", *layout.get("required", ())]
        return {"anyOf": layouts}
