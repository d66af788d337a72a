"""What a plugin imports, to add a component of any kind. docs/how-to/plugins.md has an example of each."""

from typing import TypeVar

from lvqflow.classifiers import CLASSIFIERS
from lvqflow.classifiers.base import Classifier
from lvqflow.core.component import Component
from lvqflow.core.errors import InputError
from lvqflow.core.model import Scorer
from lvqflow.core.plugins import registering
from lvqflow.core.registry import Registry
from lvqflow.core.samples import Rows, Split
from lvqflow.data.layouts import GENERAL_LAYOUTS, LAYOUTS, OBJECT_LAYOUTS
from lvqflow.data.layouts.simple import LabelledObject, Layout, ObjectLayout, Sample
from lvqflow.evaluation.protocols import PROTOCOLS, Protocol
from lvqflow.lifelong import LEARNERS
from lvqflow.lifelong.base import Learner
from lvqflow.lifelong.state import LearnerState, Stream
from lvqflow.vision.features import EXTRACTORS
from lvqflow.vision.features.base import Extractor

__all__ = [
    "Classifier",
    "Extractor",
    "LabelledObject",
    "Layout",
    "Learner",
    "LearnerState",
    "ObjectLayout",
    "Protocol",
    "Rows",
    "Sample",
    "Scorer",
    "Split",
    "Stream",
    "register",
]
_REGISTRIES: dict[type[Component], list[Registry]] = {
    Layout: [LAYOUTS, GENERAL_LAYOUTS],
    ObjectLayout: [OBJECT_LAYOUTS],
    Extractor: [EXTRACTORS],
    Protocol: [PROTOCOLS],
    Classifier: [CLASSIFIERS],
    Learner: [LEARNERS],
}
_Component = TypeVar("_Component", bound=Component)


def register(component: type[_Component]) -> type[_Component]:
    """Let configs name a class by its `preset`. Use it as a decorator, in a file that the config lists in `plugins`."""
    if not registering.get():
        return component
    base = next((each for each in _REGISTRIES if issubclass(component, each)), None)
    if base is None:
        bases = ", ".join(each.__name__ for each in _REGISTRIES)
        raise InputError(f"{component.__name__} cannot be registered. Derive it from one of: {bases}.")
    for registry in _REGISTRIES[base]:
        registry.add(component, base)
    return component
