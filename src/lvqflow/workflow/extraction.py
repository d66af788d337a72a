"""Per-image work in blocks of bounded size: from the cache where it can, else over Dask."""

import logging
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from lvqflow.core.errors import InputError
from lvqflow.core.fingerprint import source_digest
from lvqflow.core.preprocessing import Whites, shared_white
from lvqflow.core.progress import progress
from lvqflow.storage.digests import require_unchanged
from lvqflow.vision.features.weights import device_name
from lvqflow.vision.reading import is_jpeg, own_white
from lvqflow.workflow.cache import Arrays, Cache, Record, Shelf, stack
from lvqflow.workflow.workers import Workers, one_by_one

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


def network_blocks(
    shelf_for: Callable[[str], Shelf],
    workers: Workers,
    function: Callable[[Sequence[Task]], Sequence[Record]],
    keys: Sequence[str],
    load: Callable[[list[int]], Sequence[Task]],
) -> Iterator[Arrays]:
    """`cached_blocks` for a function that runs a network. All come from one kind of device, which has its own shelf."""
    workers.expect_slow_images()
    [device] = workers.map(_device, [None])  # only a worker knows what it has
    return cached_blocks(shelf_for(device), workers, partial(_on_device, device, function), keys, load)


def _device(_: None) -> str:
    return device_name()


def _on_device(
    device: str, function: Callable[[Sequence[Task]], Sequence[Record]], tasks: Sequence[Task]
) -> Sequence[Record]:
    if (own := device_name()) != device:
        raise InputError(
            f"One Dask worker runs networks on {device}, and another on {own}, which rounds differently. "
            "Give all workers the same kind of device, or hide their GPUs with CUDA_VISIBLE_DEVICES=''."
        )
    return function(tasks)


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
    white = 0 if is_jpeg(file) else own_white(file)
    require_unchanged(file, digest)
    return {"white": white}
