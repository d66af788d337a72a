"""The life-long study's views of objects, and the extractors for them that a config can name."""

from typing import Annotated

from pydantic import BeforeValidator

from lvqflow.core.registry import Registry
from lvqflow.vision.objects.base import ViewExtractor

VIEW_EXTRACTORS = Registry(ViewExtractor, __name__, ["parts", "pretrained"])


def _by_default_the_first(entry: object) -> object:
    return {"preset": next(iter(VIEW_EXTRACTORS)).preset} | entry if isinstance(entry, dict) else entry


AnyViewExtractor = Annotated[ViewExtractor, VIEW_EXTRACTORS, BeforeValidator(_by_default_the_first)]
