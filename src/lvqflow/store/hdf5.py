"""The container that all our HDF5 files share: a kind, a version, JSON metadata and checksummed arrays."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import ArrayLike

from lvqflow.core.errors import InputError
from lvqflow.store.atomic import StrPath, replacing

FORMAT_VERSION = 1
_CHUNK_BYTES = 1 << 18
_REBUILD = "If the workflow made it, delete it and run the workflow again to rebuild it; else restore a copy."

Arrays = dict[str, np.ndarray]


@contextmanager
def create(path: StrPath, kind: str, metadata: Mapping[str, Any] | None = None) -> Iterator[h5py.File]:
    # A Python file object needs no HDF5 lock, and turns a full disk into a plain OSError.
    # The 1.10 layout checksums HDF5's own structures.
    with (
        replacing(path) as partial,
        partial.open("w+b") as stream,
        h5py.File(stream, "w", libver=("v110", "v110"), rdcc_nbytes=0) as file,
    ):
        file.attrs["format"] = np.bytes_(f"lvqflow {kind}")
        file.attrs["format_version"] = FORMAT_VERSION
        describe(file, metadata or {})
        yield file


def describe(file: h5py.File, metadata: Mapping[str, Any]) -> None:
    file.attrs["metadata"] = np.bytes_(json.dumps(metadata, default=lambda scalar: scalar.item()))


def put(file: h5py.File, name: str, values: ArrayLike) -> None:
    array = np.asarray(values)
    if array.dtype.kind == "U":  # fixed length, since HDF5 cannot checksum variable-length text
        encoded = np.char.encode(array, "utf-8", "surrogateescape") if array.size else array.astype("S1")
        array = encoded.astype(h5py.string_dtype("utf-8", max(encoded.itemsize, 1)))
    checked = {"fletcher32": True, "chunks": _chunks(array, len(array))} if array.size else {}
    file.create_dataset(name, data=array, **checked)


def append(file: h5py.File, name: str, rows: np.ndarray) -> None:
    """Add rows to an array that is too large to hold in memory."""
    if name not in file:
        shape, chunks = rows.shape[1:], _chunks(rows, _CHUNK_BYTES)
        file.create_dataset(name, (0, *shape), rows.dtype, maxshape=(None, *shape), chunks=chunks, fletcher32=True)
    start = len(file[name])
    file[name].resize(start + len(rows), axis=0)
    file[name][start:] = rows


def write(path: StrPath, kind: str, arrays: Mapping[str, ArrayLike], metadata: Mapping[str, Any] | None = None) -> None:
    with create(path, kind, metadata) as file:
        for name, values in arrays.items():
            put(file, name, values)


@contextmanager
def opened(path: StrPath, kind: str) -> Iterator[h5py.File]:
    """Open a file for reading. Damage that shows inside the block is reported by the file's name."""
    if not Path(path).is_file():
        raise InputError(f"{path} is not a file. Check the path.")
    try:
        with h5py.File(path, "r", locking=False) as file:
            if file.attrs.get("format") != f"lvqflow {kind}".encode():
                raise InputError(f"{path} is not an lvqflow {kind} file. Check the path.")
            if (version := file.attrs["format_version"]) > FORMAT_VERSION:
                raise InputError(
                    f"{path} has format version {version}, which is newer than this lvqflow reads "
                    f"(up to {FORMAT_VERSION}). Upgrade lvqflow."
                )
            yield file
    except InputError:
        raise
    except (OSError, KeyError, RuntimeError, TypeError, ValueError) as error:
        raise damaged(path, error) from error


def damaged(path: StrPath, cause: object) -> InputError:
    return InputError(f"{path} is damaged or unreadable ({cause}). {_REBUILD}")


def get(file: h5py.File, name: str, rows: Any = ()) -> np.ndarray:
    array = file[name][rows]
    if array.dtype.kind != "S":
        return array
    return np.char.decode(array, "utf-8", "surrogateescape") if array.size else array.astype(str)


def metadata_of(file: h5py.File) -> dict[str, Any]:
    return json.loads(file.attrs["metadata"])


def read(path: StrPath, kind: str, names: Iterable[str] | None = None) -> tuple[Arrays, dict[str, Any]]:
    """The named arrays, or all of them, and the metadata."""
    with opened(path, kind) as file:
        return {name: get(file, name) for name in (file if names is None else names)}, metadata_of(file)


def read_rows(path: StrPath, kind: str, name: str, rows: Any) -> np.ndarray:
    """A slice of one array, or its rows at increasing indices."""
    with opened(path, kind) as file:
        return get(file, name, rows)


def _chunks(array: np.ndarray, most_rows: int) -> tuple[int, ...]:
    row_bytes = array.itemsize * int(np.prod(array.shape[1:]))
    return (max(1, min(most_rows, _CHUNK_BYTES // row_bytes)), *array.shape[1:])
