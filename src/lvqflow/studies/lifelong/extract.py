"""From the views and the detectors to the feature table."""

import logging
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from lvqflow.core.fingerprint import bytes_digest, source_digest
from lvqflow.core.objects import ViewFile, Views
from lvqflow.extractors.object_table import Detectors
from lvqflow.extractors.with_network import WithNetwork
from lvqflow.formats.object_table import CHOSEN_PARTS, write_in_blocks
from lvqflow.runtime.cache import Cache, Record
from lvqflow.runtime.extraction import cached_blocks, network_blocks
from lvqflow.runtime.workers import Workers
from lvqflow.sources.guards import listed
from lvqflow.store import work_files
from lvqflow.studies.lifelong.views import read_view

log = logging.getLogger(__name__)


def extract_views(views: str, detectors: str, table: str, workers: Workers, cache: Cache) -> None:
    given, chosen = work_files.read(views, Views), CHOSEN_PARTS.read(detectors).detectors
    keys = [given.key(row) for row in range(len(given.file))]

    def tasks(rows: list[int]) -> list[ViewFile]:
        return [given.files(row, chosen.whites) for row in rows]

    vectors = bytes_digest(chosen.vectors.tobytes())
    recipe = source_digest(__file__), chosen.extractor.fingerprint(), vectors, chosen.whites
    shelf, records = partial(cache.shelf, "responses", *recipe), partial(_records, chosen)
    if isinstance(chosen.extractor, WithNetwork):
        blocks = network_blocks(shelf, workers, records, keys, tasks)
    else:
        blocks = cached_blocks(shelf(), workers, records, keys, tasks)
    blank: list[bool] = []
    whole: list[bool] = []

    def features() -> Iterator[np.ndarray]:
        for block in blocks:
            blank.extend(block["blank"])
            whole.extend(~block["isolated"])
            yield block["X"]

    write_in_blocks(table, features(), given.rows, chosen)
    notes = listed("Views that show no object, but count as one", given.rows.path[blank].tolist())
    if chosen.extractor.isolate:
        notes += listed(
            "Views without a plain ground or a mask, whose ground counts too", given.rows.path[whole].tolist()
        )
    for note in notes:
        log.warning(note)


def _records(detectors: Detectors, files: Sequence[ViewFile]) -> list[Record]:
    views = [read_view(detectors.extractor, file) for file in files]
    return [
        {"X": row, "blank": view.blank, "isolated": view.isolated}
        for row, view in zip(detectors.features(views), views, strict=True)
    ]
