"""How files record the extractor of an object's views."""

from lvqflow.extractors.colour_parts import ColourAndParts
from lvqflow.extractors.view_base import ViewExtractor
from lvqflow.extractors.view_registry import VIEW_EXTRACTORS
from lvqflow.store import hdf5


def encode_view_extractor(extractor: ViewExtractor) -> dict[str, object]:
    return {"extractor": extractor.preset, "features": extractor.settings()}


def decode_view_extractor(stored: hdf5.Metadata) -> ViewExtractor:
    """Of versions 1 and 2. The first has only colour and parts."""
    return VIEW_EXTRACTORS[stored.get("extractor", ColourAndParts.preset)].restored(stored["features"])
