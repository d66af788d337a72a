"""From the views and the detectors to the feature table."""

from functools import partial
from pathlib import Path

import numpy as np

from lvqflow.core.fingerprint import bytes_digest, source_digest
from lvqflow.core.objects import Views
from lvqflow.extractors.object_table import Detectors
from lvqflow.formats.object_table import CHOSEN_PARTS, write_in_blocks
from lvqflow.imaging.views import read_view
from lvqflow.runtime.cache import Cache
from lvqflow.runtime.extraction import cached_blocks
from lvqflow.runtime.workers import Workers
from lvqflow.store import work_files
from lvqflow.store.digests import require_unchanged


def extract_views(views: str, detectors: str, table: str, workers: Workers, cache: Cache) -> None:
    given, chosen = work_files.read(views, Views), CHOSEN_PARTS.read(detectors).detectors
    keys = given.digest.tolist()

    def tasks(rows: list[int]) -> list[tuple[str, str]]:
        return [(str(Path(given.file[row]).absolute()), keys[row]) for row in rows]

    vectors = bytes_digest(chosen.vectors.tobytes())
    shelf = cache.shelf("responses", source_digest(__file__), chosen.extractor.fingerprint(), vectors)
    blocks = cached_blocks(shelf, workers, partial(_record, chosen), keys, tasks)
    write_in_blocks(table, (block["X"] for block in blocks), given.rows, chosen)


def _record(detectors: Detectors, task: tuple[str, str]) -> dict[str, np.ndarray]:
    file, content = task
    pixels = read_view(file, detectors.extractor.size)
    require_unchanged(file, content)
    return {"X": detectors.features(pixels)}
