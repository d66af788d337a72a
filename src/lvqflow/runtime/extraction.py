"""Per-image work in blocks of bounded size: from the cache where it can, else over Dask."""

import logging
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from lvqflow.core.progress import progress
from lvqflow.runtime.cache import Arrays, Record, Shelf, stack
from lvqflow.runtime.workers import Workers

Task = TypeVar("Task")
log = logging.getLogger(__name__)


def cached_blocks(
    shelf: Shelf,
    workers: Workers,
    function: Callable[[Sequence[Task]], Sequence[Record]],
    keys: Sequence[str],
    load: Callable[[list[int]], Sequence[Task]],
) -> Iterator[Arrays]:
    """Yield the records of all keys, in order. `load` gives increasing rows their tasks; `function` does a batch."""
    computed = 0
    with progress(shelf.stage, len(keys)) as bar:
        for start in range(0, len(keys), workers.block_size):
            block = keys[start : start + workers.block_size]
            records = shelf.get(block)
            row_of = {key: row for row, key in enumerate(block, start) if key not in records}  # copies count once
            missing = sorted(row_of.values())
            if missing:
                fresh_keys, fresh = [keys[row] for row in missing], workers.map_batches(function, load(missing))
                shelf.add(fresh_keys, stack(fresh))
                records.update(zip(fresh_keys, fresh, strict=True))
            computed += len(missing)
            bar.update(len(block))
            yield stack([records[key] for key in block])
    log.info("%s: computed %d of %d images, the rest were cached", shelf.stage, computed, len(keys))
