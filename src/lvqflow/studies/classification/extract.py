"""From the crops to one feature table."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from lvqflow.core.errors import InputError
from lvqflow.core.preprocessing import Preprocessing
from lvqflow.extractors import AnyExtractor
from lvqflow.extractors.base import Extractor
from lvqflow.extractors.join import Join
from lvqflow.formats.feature_table import write_in_blocks
from lvqflow.runtime.cache import Cache
from lvqflow.runtime.extraction import cached_blocks
from lvqflow.runtime.workers import Workers
from lvqflow.store import work_files
from lvqflow.studies.classification.crops import Crops, read_pixels


def extract_features(crops: str, table: str, extractor: AnyExtractor, workers: Workers, cache: Cache) -> None:
    images, extractor = work_files.read(crops, Crops), extractor.with_weights_pinned()
    assert images.rows.digest is not None
    keys = images.rows.digest.tolist()
    if extractor.network_input_size():
        workers.expect_slow_images()

    def load(rows: list[int]) -> list[tuple[str, np.ndarray]]:
        return list(zip(images.rows.path[rows].tolist(), read_pixels(crops, rows), strict=True))

    def blocks(of: Extractor) -> Iterator[np.ndarray]:
        """A join's parts share the cache with the feature sets of their own."""
        if isinstance(of, Join):
            return map(of.joined, zip(*map(blocks, of.join), strict=True))
        shelf = cache.shelf("features", of.fingerprint())
        return (block["X"] for block in cached_blocks(shelf, workers, partial(_records, of), keys, load))

    preprocessing = Preprocessing(images.cropping, images.eyes_given, extractor.preset, extractor.settings())
    write_in_blocks(table, blocks(extractor), images.rows, preprocessing)


def _records(extractor: Extractor, crops: Sequence[tuple[str, np.ndarray]]) -> list[dict[str, np.ndarray]]:
    """Each crop comes with its image's path."""
    if extractor.network_input_size():
        return [{"X": features} for features in extractor.checked_batch([crop for _, crop in crops])]
    records = []
    for path, crop in crops:
        try:
            records.append({"X": extractor.checked_features(crop)})
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
        except Exception as error:  # in a plugin, whose author needs the traceback
            error.add_note(f"The image was {path}.")
            raise
    return records
