"""How files record the way from an object's views to their features."""

import numpy as np

from lvqflow.extractors.colour_parts import ColourAndParts
from lvqflow.extractors.object_table import Detectors
from lvqflow.extractors.view_registry import VIEW_EXTRACTORS
from lvqflow.formats.preprocessing import decode_whites
from lvqflow.store import hdf5


def encode_detectors(detectors: Detectors) -> dict[str, object]:
    """All but their arrays."""
    extractor = detectors.extractor
    return {"extractor": extractor.preset, "features": extractor.settings(), "whites": list(detectors.whites)}


def decode_detectors(stored: hdf5.Metadata, vectors: np.ndarray, thresholds: np.ndarray) -> Detectors:
    """Version 1 has only colour and parts."""
    extractor = VIEW_EXTRACTORS[stored.get("extractor", ColourAndParts.preset)].restored(stored["features"])
    return Detectors(extractor, vectors, thresholds, decode_whites(stored))
