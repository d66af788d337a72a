"""One white level for all deep images of a data set."""

import logging
from collections.abc import Sequence
from pathlib import Path

from lvqflow.core.fingerprint import source_digest
from lvqflow.core.whites import Whites, shared_white
from lvqflow.imaging.reading import own_white
from lvqflow.runtime.cache import Cache
from lvqflow.runtime.extraction import cached_blocks
from lvqflow.runtime.workers import Workers, one_by_one
from lvqflow.store.digests import require_unchanged

log = logging.getLogger(__name__)


def white_of_files(files: Sequence[str], digests: Sequence[str], workers: Workers, cache: Cache) -> Whites:
    def tasks(rows: list[int]) -> list[tuple[str, str]]:
        return [(str(Path(files[row]).absolute()), digests[row]) for row in rows]

    blocks = cached_blocks(cache.shelf("depth", source_digest(__file__)), workers, one_by_one(_record), digests, tasks)
    levels = [level for block in blocks for level in block["white"].tolist()]
    if highest := max(levels, default=0):
        log.info("white is %d in all deep images, as %s needs", highest, files[levels.index(highest)])
    return shared_white(levels)


def _record(task: tuple[str, str]) -> dict[str, int]:
    file, digest = task
    white = own_white(file)
    require_unchanged(file, digest)
    return {"white": white}
