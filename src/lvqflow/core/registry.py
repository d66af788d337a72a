"""Finding a component by the name that a config gives it, and admitting one from a plugin."""

import inspect
import json
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from importlib import import_module
from types import NoneType, UnionType
from typing import Annotated, Generic, Literal, TypeVar, Union, get_args, get_origin

from pydantic import GetCoreSchemaHandler, GetJsonSchemaHandler
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema, core_schema

from lvqflow.core.component import Component
from lvqflow.core.errors import InputError, Problem, invalid, refuse, suggest
from lvqflow.core.plugins import on_unload, plugin_classes

Kind = TypeVar("Kind", bound=Component)


class Registry(Generic[Kind]):
    """All components of one kind. As an annotation, `Annotated[Classifier, CLASSIFIERS]`, it reads a config's entry.

    The built-in ones are the classes with a `preset` in the given modules. If those were imported by a statement, every
    job's fingerprint would cover them all, and an edit to one would rerun the others.
    """

    def __init__(self, kind: type[Kind], package: str, modules: Sequence[str]) -> None:
        self.kind, self._modules = kind, [f"{package}.{module}" for module in modules]

    @cached_property
    def _classes(self) -> dict[str, type[Kind]]:
        classes: dict[str, type[Kind]] = {}
        for module in self._modules:
            for each in vars(import_module(module)).values():
                is_own = isinstance(each, type) and each.__module__ == module
                if not (is_own and issubclass(each, self.kind) and "preset" in vars(each)):
                    continue
                if classes.setdefault(each.preset, each) is not each:
                    raise TypeError(f"{module} declares the preset {each.preset!r}, which is taken.")
        return classes

    def __iter__(self) -> Iterator[type[Kind]]:
        return iter(self._classes.values())

    def __contains__(self, preset: str) -> bool:
        return preset in self._classes

    def __getitem__(self, preset: str) -> type[Kind]:
        return self._classes[preset]

    def add(self, component: type[Kind], base: type[Kind]) -> None:
        """One from outside the package, which derives from the public class `base`."""
        refuse([f"{component.__name__} {objection}" for objection in objections(component, base)])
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
            forgotten = [each for each in plugin_classes(self.kind) if vars(each).get("preset") == preset]
            advice = f"Put @register above {forgotten[0].__name__}." if forgotten else suggest(preset, self._classes)
            raise invalid(Problem(f"there is no {key} {preset!r}. {advice}"))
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
            if "description" in schema:  # the class's docstring
                schema["description"] = schema["description"].partition("\n")[0]
            schemas.append(schema)
        return schemas

    def __get_pydantic_core_schema__(self, source: object, handler: GetCoreSchemaHandler) -> CoreSchema:
        as_config = core_schema.plain_serializer_function_ser_schema(lambda component: component.as_config())
        return core_schema.no_info_plain_validator_function(self.read, serialization=as_config)

    def __get_pydantic_json_schema__(self, schema: CoreSchema, handler: GetJsonSchemaHandler) -> JsonSchemaValue:
        return {"anyOf": [{"enum": list(self._classes)}, *self.schemas()]}


def objections(component: type[Component], kind: type[Component]) -> Iterator[str]:
    """Each follows the class's name."""
    preset = vars(component).get("preset")
    if "preset" in component.model_fields:
        yield 'has `preset` as a setting. Write it without an annotation: `preset = "my_name"`.'
    elif not isinstance(preset, str) or not preset:
        yield 'needs a name for configs. Give it a line `preset = "my_name"`.'
    for method in sorted(component.__abstractmethods__):
        yield f"lacks the method {method}. Define it."
    for ancestor in component.__mro__:
        if issubclass(kind, ancestor):
            continue
        if ancestor.__module__.startswith("lvqflow."):
            yield f"derives from {ancestor.__name__}, which is internal. Derive it from {kind.__name__}."
            return
        yield from _taken_names(ancestor, kind)
    for name in component.model_fields:
        if name not in kind.model_fields:
            yield from _setting_objections(component, name)


def _taken_names(ancestor: type, kind: type[Component]) -> Iterator[str]:
    own = {*vars(ancestor), *inspect.get_annotations(ancestor)} - kind.open_names - kind.__abstractmethods__
    for name in sorted(own):
        if not name.startswith("_") and (hasattr(kind, name) or name in kind.model_fields):
            yield f"uses the name {name!r}, which {kind.__name__} needs for itself. Choose another."


def _setting_objections(component: type[Component], name: str) -> Iterator[str]:
    field = component.model_fields[name]
    if not _is_plain(field.annotation):
        yield f"has the setting {name!r} of a type that a config cannot give. Use int, float, str, bool or a list."
    elif not field.is_required():
        default, problems = field.get_default(call_default_factory=True), list[Problem]()
        component.read_value(name, default, problems)
        if problems or not _fits_json(default):
            yield f"has the default {default!r} for {name!r}, which has to be {component.allows(name)}."


def _fits_json(value: object) -> bool:
    try:
        json.dumps(value)
    except TypeError:
        return False
    return True


def _is_plain(annotation: object) -> bool:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _is_plain(arguments[0])
    if origin is Literal:
        return all(_is_plain(type(choice)) for choice in arguments)
    if origin in (list, dict, Union, UnionType):
        return all(map(_is_plain, arguments))
    return annotation in (int, float, str, bool, NoneType, list, dict)
