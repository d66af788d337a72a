"""Per-image results, kept outside the workflow's outputs because Snakemake deletes those before a rerun."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from lvqflow.core.errors import InputError
from lvqflow.core.fingerprint import digest, library_versions
from lvqflow.store import hdf5
from lvqflow.store.digests import CACHE_FOLDER

Record = Mapping[str, ArrayLike]
Arrays = dict[str, np.ndarray]
_KIND, _VERSION = "cache", 1
log = logging.getLogger(__name__)


class Cache:
    """The records that one recipe made, in shards that are written once and never changed.

    The recipe is the code and the settings, as values that JSON can hold.
    """

    def __init__(self, stage: str, *recipe: object) -> None:
        self.stage = stage
        self._folder = CACHE_FOLDER / stage / digest(recipe, library_versions())
        self._places: dict[str, tuple[Path, int]] = {}
        for shard in sorted(self._folder.glob("*.h5")):
            self._note(shard, self._read(shard, None, ["key"]).get("key", ()))

    def get(self, keys: Iterable[str]) -> dict[str, Record]:
        """The records of those keys that the cache holds."""
        wanted: dict[Path, list[int]] = defaultdict(list)
        for key in self._places.keys() & set(keys):
            shard, row = self._places[key]
            wanted[shard].append(row)
        records: dict[str, Record] = {}
        for shard, rows in wanted.items():
            arrays = self._read(shard, sorted(rows))
            for row, key in enumerate(arrays.pop("key", ())):
                records[str(key)] = {name: values[row] for name, values in arrays.items()}
        return records

    def add(self, records: Mapping[str, Record]) -> None:
        if not records:
            return
        shard = self._folder / f"{digest(list(records))}.h5"
        with hdf5.create(shard, _KIND, _VERSION) as file:
            file.describe({})
            file.put("key", list(records))
            for name, values in stack(list(records.values())).items():
                file.put(name, values)
        self._note(shard, records)

    def _note(self, shard: Path, keys: Iterable[str]) -> None:
        self._places.update({str(key): (shard, row) for row, key in enumerate(keys)})

    def _read(self, shard: Path, rows: list[int] | None, names: Iterable[str] | None = None) -> Arrays:
        try:
            with hdf5.opened(shard, _KIND, _VERSION) as file:
                return {name: file.array(name, rows) for name in names or file.names()}
        except InputError:
            log.warning("The cache file %s is damaged or gone, so its work is done again.", shard)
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
