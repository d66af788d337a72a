"""The feature sets that a config can name."""

from typing import Annotated

from lvqflow.core.registry import Registry
from lvqflow.extractors.base import Extractor

EXTRACTORS = Registry(
    Extractor,
    [
        "lvqflow.extractors.texture:Lbp",
        "lvqflow.extractors.texture:LbpOverlap",
        "lvqflow.extractors.texture:Hog",
        "lvqflow.extractors.texture:Best",
        "lvqflow.extractors.colour:Colour",
        "lvqflow.extractors.pretrained:Pretrained",
        "lvqflow.extractors.pretrained:Dinov2",
        "lvqflow.extractors.join:Join",
    ],
)
AnyExtractor = Annotated[Extractor, EXTRACTORS]
