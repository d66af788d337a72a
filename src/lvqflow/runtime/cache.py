"""Per-image results, kept outside the workflow's outputs because Snakemake deletes those before a rerun."""

import inspect
import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from lvqflow.core.errors import InputError
from lvqflow.core.fingerprint import digest, library_versions, source_digest
from lvqflow.store import hdf5
from lvqflow.store.digests import CACHE_FOLDER

Record = dict[str, Any]
log = logging.getLogger(__name__)


class Cache:
    """The records that `function` made under `settings`, in shards that are written once and never changed."""

    def __init__(self, stage: str, function: Callable[..., Any], settings: object) -> None:
        self.stage = stage
        code = source_digest(inspect.getfile(function))
        self._folder = CACHE_FOLDER / stage / digest(code, library_versions(), settings)
        self._places: dict[str, tuple[Path, int]] = {}
        for shard in sorted(self._folder.glob("*.h5")):
            self._note(shard, self._read(shard, (), ["key"]).get("key", ()))

    def get(self, keys: Iterable[str]) -> dict[str, Record]:
        """The records of those keys that the cache holds."""
        wanted: dict[Path, list[int]] = defaultdict(list)
        for key in self._places.keys() & set(keys):
            shard, row = self._places[key]
            wanted[shard].append(row)
        records = {}
        for shard, rows in wanted.items():
            arrays = self._read(shard, sorted(rows))
            for row, key in enumerate(arrays.pop("key", ())):
                records[str(key)] = {name: values[row] for name, values in arrays.items()}
        return records

    def add(self, records: Mapping[str, Record]) -> None:
        if records:
            shard = self._folder / f"{digest(list(records))}.h5"
            hdf5.write(shard, "cache", {"key": list(records), **stack(list(records.values()))})
            self._note(shard, records)

    def _note(self, shard: Path, keys: Iterable[str]) -> None:
        self._places.update({str(key): (shard, row) for row, key in enumerate(keys)})

    def _read(self, shard: Path, rows: Any, names: Iterable[str] | None = None) -> hdf5.Arrays:
        try:
            with hdf5.opened(shard, "cache") as file:
                return {name: hdf5.get(file, name, rows) for name in names or file}
        except InputError:
            log.warning("The cache file %s is damaged or gone, so its work is done again.", shard)
            shard.unlink(missing_ok=True)
            return {}


def stack(records: list[Record]) -> hdf5.Arrays:
    return {name: np.array([record[name] for record in records]) for name in records[0]}
