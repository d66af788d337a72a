"""The features of objects that a config can name."""

from typing import Annotated

from pydantic import BeforeValidator

from lvqflow.core.registry import Registry
from lvqflow.extractors.view_base import ViewExtractor

VIEW_EXTRACTORS = Registry(
    ViewExtractor,
    [
        "lvqflow.extractors.colour_parts:ColourAndParts",
        "lvqflow.extractors.colour_network:ColourAndNetwork",
        "lvqflow.extractors.colour_network:ColourAndDinov2",
    ],
)


def _by_default_the_first(entry: object) -> object:
    return {"preset": next(iter(VIEW_EXTRACTORS)).preset} | entry if isinstance(entry, dict) else entry


AnyViewExtractor = Annotated[ViewExtractor, VIEW_EXTRACTORS, BeforeValidator(_by_default_the_first)]
