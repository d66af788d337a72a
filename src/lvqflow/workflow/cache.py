"""Per-image results, kept outside the workflow's outputs because Snakemake deletes those before a rerun."""

import logging
import os
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from lvqflow.core.errors import InputError
from lvqflow.core.fingerprint import SourceStamps, digest, library_versions
from lvqflow.storage import hdf5
from lvqflow.storage.digests import CACHE_FOLDER

Record = Mapping[str, ArrayLike]
Arrays = dict[str, np.ndarray]
_KIND, _VERSION = "cache", 1
_LONGEST_WRITE_SECONDS = 600
log = logging.getLogger(__name__)


class Cache:
    """The folder of all shelves. When it is full, the shards that were used longest ago make room.

    A job never removes those that it has used itself. So of a set that is too large, the first part stays cached.
    `sources` are those of the job. Once one is edited, it is unknown which code ran, and nothing more is stored.
    """

    checkpoints = CACHE_FOLDER / "training" / "checkpoints"  # they make room as shards do

    def __init__(self, gigabytes: float, sources: SourceStamps | None = None) -> None:
        self._limit, self._sources = gigabytes * 1e9, sources
        self._in_use: set[Path] = set()

    def shelf(self, stage: str, *recipe: object) -> "Shelf":
        """The recipe is the code and the settings, as values that JSON can hold."""
        return Shelf(self, stage, CACHE_FOLDER / stage / digest(recipe, library_versions()))

    def mark_used(self, shard: Path) -> None:
        self._in_use.add(shard)
        with suppress(OSError):
            os.utime(shard)

    def admits(self, size: int) -> bool:
        """Makes room for so many bytes, if it can."""
        if self._sources and self._sources.edited_since():
            return False
        return self.trim(size)

    def trim(self, room: int = 0) -> bool:
        """Whether that leaves the room."""
        files = _by_last_use()
        excess = sum(size for _, size in files) + room - self._limit
        removable = [(file, size) for file, size in files if file not in self._in_use]
        if excess > sum(size for _, size in removable):
            return False
        for file, size in removable:
            if excess <= 0:
                break
            with suppress(OSError):
                file.unlink()
            excess -= size
        return True


class Shelf:
    """The records that one recipe made, in shards that are written once and never changed."""

    def __init__(self, cache: Cache, stage: str, folder: Path) -> None:
        self._cache, self.stage, self._folder = cache, stage, folder
        self._places: dict[str, tuple[Path, int]] = {}
        for shard in sorted(folder.glob("*.h5")):
            self._note(shard, self._read(shard, None, ["key"]).get("key", ()))

    def get(self, keys: Iterable[str]) -> dict[str, Record]:
        """The records of those keys that the cache holds."""
        wanted: dict[Path, list[int]] = defaultdict(list)
        for key in self._places.keys() & set(keys):
            shard, row = self._places[key]
            wanted[shard].append(row)
        records: dict[str, Record] = {}
        for shard, rows in wanted.items():
            self._cache.mark_used(shard)
            arrays = self._read(shard, sorted(rows))
            for row, key in enumerate(arrays.pop("key", ())):
                records[str(key)] = {name: values[row] for name, values in arrays.items()}
        return records

    def add(self, keys: list[str], records: Arrays) -> None:
        """Each array has a row for each key."""
        arrays = {"key": np.array(keys)} | {name: _narrowed(values) for name, values in records.items()}
        if not self._cache.admits(hdf5.most_bytes(arrays.values())):
            return
        shard = self._folder / f"{digest(keys)}.h5"
        with hdf5.create(shard, _KIND, _VERSION) as file:
            file.describe({name: values.dtype.str for name, values in records.items() if values.dtype.kind in "iu"})
            for name, values in arrays.items():
                file.put(name, values)
        self._cache.mark_used(shard)
        self._note(shard, keys)

    def _note(self, shard: Path, keys: Iterable[str]) -> None:
        self._places.update({str(key): (shard, row) for row, key in enumerate(keys)})

    def _read(self, shard: Path, rows: list[int] | None, names: Iterable[str] | None = None) -> Arrays:
        try:
            with hdf5.opened(shard, _KIND, _VERSION) as file:
                arrays, types = {name: file.array(name, rows) for name in names or file.names()}, file.metadata()
            return {name: values.astype(types.get(name, values.dtype), copy=False) for name, values in arrays.items()}
        except InputError:
            if shard.exists():  # else it had to make room
                log.warning("The cache file %s is damaged, so its work is done again.", shard)
                shard.unlink(missing_ok=True)
            return {}


def stack(records: Sequence[Record]) -> Arrays:
    arrays = {}
    for name in records[0]:
        values = [record[name] for record in records]
        if len({np.shape(value) for value in values}) > 1:
            raise InputError("An extractor's vectors differ from image to image. Let all have the same length.")
        arrays[name] = np.array(values)
    return arrays


def _narrowed(values: np.ndarray) -> np.ndarray:
    """Counts mostly fit into a byte or two."""
    if values.dtype.kind not in "iu" or not values.size or values.min() < 0:
        return values
    return values.astype(np.min_scalar_type(values.max()), copy=False)


def _by_last_use() -> list[tuple[Path, int]]:
    """Each shard and its size. Of the partial files, those count that a killed job left behind."""
    found = []
    for file in CACHE_FOLDER.glob("*/*/*"):
        with suppress(FileNotFoundError):  # another job removed it
            status = file.stat()
            if file.suffix == ".h5" or time.time() - status.st_mtime > _LONGEST_WRITE_SECONDS:
                found.append((status.st_mtime_ns, file, status.st_size))
    return [(file, size) for _, file, size in sorted(found)]
