"""The rows of an array in one of our HDF5 files, for many passes by many threads or machines."""

import os
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np

from lvqflow.core.blocks import SMALL_VALUES, Blocks, Index, block_count
from lvqflow.core.crew import Cluster, Crew
from lvqflow.core.errors import InputError
from lvqflow.storage.atomic import StrPath
from lvqflow.storage.hdf5 import Reader


def stored_blocks(path: StrPath, file: Reader, name: str, crew: Crew) -> Blocks:
    """As classifiers take them: in float32, unless they are stored in float64.

    A small table is read at once, unless a cluster's workers are to read it.
    """
    kind, (rows, features) = np.dtype(float if file.dtype(name) == np.float64 else np.float32), file.shape(name)
    if block_count(rows, features) == 1 or (rows * features <= SMALL_VALUES and not isinstance(crew, Cluster)):
        return Blocks(file.array(name).astype(kind, copy=False), crew)
    return Blocks(StoredRows(path, file, name, kind), crew)


class StoredRows:
    """HDF5 tests the checksums once, and tells where the chunks lie. From then on, rows come straight from the file.

    Through h5py, threads would wait for each other, and each row would cost its whole chunk.
    """

    def __init__(self, path: StrPath, file: Reader, name: str, dtype: np.dtype) -> None:
        self.shape, self.dtype, self._stored_as = file.shape(name), dtype, file.dtype(name)
        self._chunk_rows, self._places = file.checked_places(name)
        self._path, self._stamp = Path(path).absolute(), _stamp(Path(path).stat())

    def __getitem__(self, rows: Index) -> np.ndarray:
        numbers = np.arange(*rows.indices(self.shape[0])) if isinstance(rows, slice) else rows
        block = np.empty((len(numbers), self.shape[1]), self._stored_as)
        if not block.size:
            return block.astype(self.dtype)
        row_bytes, target = block[0].nbytes, block.data.cast("B")
        places = self._places[numbers // self._chunk_rows] + numbers % self._chunk_rows * row_bytes
        runs = list(pairwise([0, *(np.flatnonzero(np.diff(places) != row_bytes) + 1).tolist(), len(places)]))
        with self._path.open("rb", buffering=0) as file:
            if sys.platform == "linux":  # told of all runs at once, a disk fetches them side by side
                for first, end in runs:
                    os.posix_fadvise(file.fileno(), places[first], (end - first) * row_bytes, os.POSIX_FADV_WILLNEED)
            for first, end in runs:
                os.preadv(file.fileno(), [target[first * row_bytes : end * row_bytes]], places[first])
            if _stamp(os.fstat(file.fileno())) != self._stamp:
                raise InputError(f"{self._path} changed while it was in use. Run the workflow again.")
        return block.astype(self.dtype, copy=False)


def _stamp(status: os.stat_result) -> tuple[int, int]:
    """What all machines that share the file agree on."""
    return status.st_size, status.st_mtime_ns
