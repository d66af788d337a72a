"""The sentences about components that all methods paragraphs share."""

import json
from collections.abc import Iterable, Mapping

from lvqflow.core.component import Component, NamedComponent
from lvqflow.report.content import Sentence


def described(subject: str, component: Component) -> Sentence:
    """What it is, with the settings that this run gave it."""
    description, settings = component.own_description(), component.settings_in_use()
    text = f"{subject} is {description.phrase}"
    return Sentence(f"{text}, with {listed_settings(settings)}" if settings else text, description.works)


def listed_settings(settings: Mapping[str, object]) -> str:
    return ", ".join(f"{name} = {_value(value)}" for name, value in settings.items())


def terms_of(components: Iterable[NamedComponent]) -> dict[str, str]:
    """Of components under their names in the config."""
    terms = {}
    for component in components:
        printed, meaning = component.as_printed().name, f"{component.own_description().phrase}."
        if printed != component.name:
            meaning += f" The config and the result files call it {component.name}."
        terms[printed] = meaning
    return terms


def _value(value: object) -> str:
    if isinstance(value, Mapping):
        return f"({listed_settings(value)})"
    if isinstance(value, float):
        return f"{value:.10g}"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
