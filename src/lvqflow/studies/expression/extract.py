"""From the registered faces to one feature table."""

from functools import partial

import numpy as np

from lvqflow.core.preprocessing import Preprocessing
from lvqflow.extractors import AnyExtractor
from lvqflow.extractors.base import Extractor
from lvqflow.formats.feature_table import write_in_blocks
from lvqflow.runtime.cache import Cache
from lvqflow.runtime.extraction import cached_blocks
from lvqflow.runtime.workers import Workers
from lvqflow.store import work_files
from lvqflow.studies.expression.crops import Crops, read_pixels


def extract_features(crops: str, table: str, extractor: AnyExtractor, workers: Workers, cache: Cache) -> None:
    faces = work_files.read(crops, Crops)
    shelf, keys = cache.shelf("features", extractor.fingerprint()), faces.digest.tolist()
    blocks = cached_blocks(
        shelf, workers, partial(_record, extractor), keys, lambda rows: list(read_pixels(crops, rows))
    )
    preprocessing = Preprocessing(faces.registration, faces.eyes_given, extractor.stored_preset(), extractor.settings())
    write_in_blocks(table, (block["X"] for block in blocks), faces.rows, preprocessing)


def _record(extractor: Extractor, crop: np.ndarray) -> dict[str, np.ndarray]:
    return {"X": extractor.checked_features(crop)}
