"""From the crops to one feature table."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from lvqflow.core.errors import InputError
from lvqflow.core.fingerprint import source_digest
from lvqflow.core.preprocessing import Preprocessing, Whites
from lvqflow.core.samples import Samples
from lvqflow.evaluation.robustness import Disturbance
from lvqflow.storage import work_files
from lvqflow.storage.digests import require_unchanged
from lvqflow.storage.feature_table import write_in_blocks
from lvqflow.vision.features import AnyExtractor
from lvqflow.vision.features.base import Extractor
from lvqflow.vision.features.join import Join
from lvqflow.workflow.cache import Arrays, Cache
from lvqflow.workflow.classification.crops import Crops, read_pixels
from lvqflow.workflow.extraction import cached_blocks, network_blocks
from lvqflow.workflow.workers import Workers


def extract_features(
    crops: str,
    table: str,
    extractor: AnyExtractor,
    workers: Workers,
    cache: Cache,
    samples: str = "",
    disturbance: Disturbance | None = None,
) -> None:
    """With `samples`, networks read the pictures themselves, and `disturbance` is what the crops went through."""
    images, extractor = work_files.read(crops, Crops), extractor.with_weights_pinned()
    assert images.rows.digest is not None
    keys = images.rows.digest.tolist()

    def load(rows: list[int]) -> list[tuple[str, np.ndarray]]:
        return list(zip(images.rows.path[rows].tolist(), read_pixels(crops, rows), strict=True))

    def blocks(of: Extractor) -> Iterator[np.ndarray]:
        """A join's parts share the cache with the feature sets of their own."""
        if isinstance(of, Join):
            return map(of.joined, zip(*map(blocks, of.join), strict=True))
        shelf = partial(cache.shelf, "features", of.fingerprint())
        if not of.network_input_size():
            found = cached_blocks(shelf(), workers, partial(_records, of), keys, load)
        elif samples:
            found = _of_pictures(of, work_files.read(samples, Samples), images, disturbance, workers, cache)
        else:
            found = network_blocks(shelf, workers, partial(_records, of), keys, load)
        return (block["X"] for block in found)

    if extractor.network_input_size():  # before any part starts, since a join's blocks have to match
        workers.expect_slow_images()
    made = Preprocessing(images.cropping, images.eyes_given, extractor.preset, extractor.settings(), images.whites)
    write_in_blocks(table, blocks(extractor), images.rows, made)


def _records(extractor: Extractor, crops: Sequence[tuple[str, np.ndarray]]) -> list[Arrays]:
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


def _of_pictures(
    network: Extractor, samples: Samples, crops: Crops, disturbance: Disturbance | None, workers: Workers, cache: Cache
) -> Iterator[Arrays]:
    assert disturbance is None or disturbance.kind == "resolution"
    keys, resolution = samples.digest[crops.sample].tolist(), disturbance.level if disturbance else None

    def load(rows: list[int]) -> list[tuple[str, str]]:
        return [(str(samples.image(crops.sample[row])), keys[row]) for row in rows]

    shelf = partial(cache.shelf, "features", network.fingerprint(), source_digest(__file__), crops.whites, resolution)
    return network_blocks(shelf, workers, partial(_picture_records, network, crops.whites, resolution), keys, load)


def _picture_records(
    network: Extractor, whites: Whites, resolution: float | None, files: Sequence[tuple[str, str]]
) -> list[Arrays]:
    """Each file comes with its digest."""
    from lvqflow.vision.reading import UnusableImage, at_resolution, read_in_colour, resized

    [scaling], inputs = network.own_scalings(), []
    for file, digest in files:
        try:
            pixels = resized(read_in_colour(file, whites), *scaling)
        except UnusableImage as error:
            raise InputError(f"{file} can no longer be used ({error}). Run the workflow again.") from error
        require_unchanged(file, digest)
        inputs.append(at_resolution(pixels, resolution) if resolution else pixels)
    return [{"X": features} for features in network.checked_batch(inputs)]
