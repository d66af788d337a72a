"""What a class from outside the package has to be, so that it cannot fail late or work wrongly in silence."""

import inspect
import json
from collections.abc import Iterator
from types import NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin

from lvqflow.core.component import Component
from lvqflow.core.problems import Problem

_OPEN_NAMES = {"preset", "in_colour", "tuning_grid", "model_config"}  # beside the kind's abstract methods


def objections(component: type[Component], kind: type[Component]) -> Iterator[str]:
    """Each follows the class's name."""
    preset = vars(component).get("preset")
    if not isinstance(preset, str) or not preset:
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
    own = {*vars(ancestor), *inspect.get_annotations(ancestor)} - _OPEN_NAMES - kind.__abstractmethods__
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
