"""What a plugin imports to add an extractor, a protocol or a classifier. docs/architecture.md has an example."""

from typing import TypeVar

from lvqflow.classifiers import CLASSIFIERS
from lvqflow.classifiers.base import Classifier
from lvqflow.core.errors import InputError
from lvqflow.core.model import Scorer
from lvqflow.core.plugins import registering
from lvqflow.core.samples import Rows
from lvqflow.core.split import Split
from lvqflow.extractors import EXTRACTORS
from lvqflow.extractors.base import Extractor
from lvqflow.protocols import PROTOCOLS
from lvqflow.protocols.base import Protocol

__all__ = ["Classifier", "Extractor", "Protocol", "Rows", "Scorer", "Split", "register"]

_Component = TypeVar("_Component", bound=Extractor | Protocol | Classifier)


def register(component: type[_Component]) -> type[_Component]:
    """Let configs name a class by its `preset`. Use it as a decorator, in a file that the config lists in `plugins`."""
    if not registering.get():
        return component
    if issubclass(component, Extractor):
        EXTRACTORS.add(component)
    elif issubclass(component, Protocol):
        PROTOCOLS.add(component)
    elif issubclass(component, Classifier):
        CLASSIFIERS.add(component)
    else:
        raise InputError(
            f"{component.__name__} cannot be registered. Derive it from Extractor, Protocol or Classifier."
        )
    return component
