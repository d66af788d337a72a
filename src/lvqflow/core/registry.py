"""Finding a component by the name that a config gives it."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from pkgutil import resolve_name
from typing import Generic, TypeVar

from pydantic import GetCoreSchemaHandler, GetJsonSchemaHandler
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema, core_schema

from lvqflow.core.admission import objections
from lvqflow.core.component import Component
from lvqflow.core.errors import InputError, refuse, suggest
from lvqflow.core.plugins import on_unload
from lvqflow.core.problems import Problem, invalid

Kind = TypeVar("Kind", bound=Component)


class Registry(Generic[Kind]):
    """All components of one kind. As an annotation, `Annotated[Classifier, CLASSIFIERS]`, it reads a config's entry.

    The built-in ones are given as "module:Class". If they were imported by name, every job's fingerprint would cover
    them all, and an edit to one would rerun the others.
    """

    def __init__(self, kind: type[Kind], built_in: Sequence[str]) -> None:
        self.kind, self._built_in = kind, built_in

    @cached_property
    def _classes(self) -> dict[str, type[Kind]]:
        classes = [resolve_name(path) for path in self._built_in]
        return {component.preset: component for component in classes}

    def __iter__(self) -> Iterator[type[Kind]]:
        return iter(self._classes.values())

    def __contains__(self, preset: str) -> bool:
        return preset in self._classes

    def __getitem__(self, preset: str) -> type[Kind]:
        return self._classes[preset]

    def add(self, component: type[Kind]) -> None:
        """One from outside the package."""
        refuse([f"{component.__name__} {objection}" for objection in objections(component, self.kind)])
        preset = component.preset
        if preset in self:
            raise InputError(f"The preset {preset!r} is taken by {self[preset].__name__}. Choose another name.")
        self._classes[preset] = component
        on_unload(lambda: self._classes.pop(preset))

    def read(self, entry: object, keys_beside: Sequence[str] = ()) -> Kind:
        """The component of an entry: a preset's name, or a mapping with settings."""
        key = self.kind.chosen_by
        if isinstance(entry, self.kind):
            return entry
        if isinstance(entry, str):
            entry = {key: entry}
        if not isinstance(entry, dict):
            raise invalid(Problem(f"{entry!r} is not allowed. Write a name, or {{{key}: ..., setting: value}}."))
        settings = dict(entry)
        preset = settings.pop(key, self._preset_among(settings) or settings.get("name"))
        if preset is None:
            raise invalid(Problem(f"it needs the key {key!r}. Use one of: {', '.join(self._classes)}."))
        if not isinstance(preset, str) or preset not in self:
            raise invalid(Problem(f"there is no {key} {preset!r}. {suggest(preset, self._classes)}"))
        return self[preset].model_validate(settings, context={"keys_beside": [key, *keys_beside]})

    def _preset_among(self, keys: Collection[str]) -> str | None:
        """A component whose preset is also its main setting is chosen by that key alone, as in {join: [...]}."""
        return next((key for key in keys if key in self and key in self[key].model_fields), None)

    def schemas(self) -> list[JsonSchemaValue]:
        """Per component, the JSON schema of a mapping that chooses it."""
        schemas = []
        for component in self:
            schema = component.model_json_schema()
            schema["properties"] = {component.chosen_by: {"const": component.preset}} | schema["properties"]
            schemas.append(schema)
        return schemas

    def __get_pydantic_core_schema__(self, source: object, handler: GetCoreSchemaHandler) -> CoreSchema:
        as_config = core_schema.plain_serializer_function_ser_schema(lambda component: component.as_config())
        return core_schema.no_info_plain_validator_function(self.read, serialization=as_config)

    def __get_pydantic_json_schema__(self, schema: CoreSchema, handler: GetJsonSchemaHandler) -> JsonSchemaValue:
        return {"anyOf": [{"enum": list(self._classes)}, *self.schemas()]}
