"""The container that all our HDF5 files share: a kind, a version, JSON metadata and checksummed arrays."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import h5py
import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from lvqflow.core.errors import InputError
from lvqflow.storage.atomic import StrPath, replacing

_CHUNK_BYTES, _CHUNKS_AT_ONCE = 1 << 18, 16
_STRUCTURE_BYTES = 1 << 13
_MOST_PACKING, _ALWAYS_READ_BYTES = 100, 100_000_000  # an array against its file, which a user may have compressed
_REMEDY = (
    "If a program has it open for writing, close it there. Else restore a copy, "
    "or if the workflow made it, run the workflow again to rebuild it."
)

Metadata = dict[str, Any]  # as JSON gives it; a codec turns it into typed values

Value = TypeVar("Value")


class Writer:
    def __init__(self, file: h5py.Group) -> None:
        self._file = file

    def describe(self, metadata: Mapping[str, object]) -> None:
        self._file.attrs["metadata"] = np.bytes_(json.dumps(metadata, default=lambda scalar: scalar.item()))

    def part(self, name: str, version: int) -> "Writer":
        """For a file within the file."""
        group = self._file.create_group(name)
        group.attrs["format_version"] = version
        return Writer(group)

    def put(self, name: str, values: ArrayLike, compressed: bool = False) -> None:
        array = _text_as_bytes(np.asarray(values))
        if array.size:
            chunks, compression = _chunks(array, len(array)), "gzip" if compressed else None
            self._file.create_dataset(name, data=array, fletcher32=True, chunks=chunks, compression=compression)
        else:  # HDF5 has no empty chunks
            self._file.create_dataset(name, data=array)

    def append(self, name: str, rows: np.ndarray) -> None:
        """Add rows to an array that is too large to hold in memory."""
        if name not in self._file:
            shape, chunks = rows.shape[1:], _chunks(rows, _CHUNK_BYTES)
            self._file.create_dataset(
                name, (0, *shape), rows.dtype, maxshape=(None, *shape), chunks=chunks, fletcher32=True
            )
        start = len(self._file[name])
        self._file[name].resize(start + len(rows), axis=0)
        self._file[name][start:] = rows


class Reader:
    def __init__(self, file: h5py.Group, most_bytes: int) -> None:
        self._file, self._most_bytes = file, most_bytes
        self.version = int(file.attrs["format_version"])

    def part(self, name: str) -> "Reader":
        return Reader(self._file[name], self._most_bytes)

    def metadata(self) -> Metadata:
        return json.loads(self._file.attrs["metadata"])

    def names(self) -> list[str]:
        return list(self._file)

    def shape(self, name: str) -> tuple[int, ...]:
        return self._file[name].shape

    def dtype(self, name: str) -> np.dtype:
        return self._file[name].dtype

    def rows(self, name: str, rows: np.ndarray, kind: DTypeLike) -> np.ndarray:
        """In any order. By one slice for each chunk, since HDF5 is several times slower with a list of rows."""
        dataset, order = self._file[name], np.argsort(rows, kind="stable")
        array, rising = np.empty((len(rows), *dataset.shape[1:]), kind), np.asarray(rows)[order]
        if not len(rows):
            return array
        chunk_rows = dataset.chunks[0] if dataset.chunks else len(dataset)
        for start, end in pairwise([0, *np.flatnonzero(np.diff(rising // chunk_rows)) + 1, len(rows)]):
            first, last = rising[start], rising[end - 1]
            array[order[start:end]] = dataset[first : last + 1][rising[start:end] - first]
        return array

    def checked_places(self, name: str) -> tuple[int, np.ndarray]:
        """The rows in a chunk, and where in the file each chunk starts. All their checksums are tested."""
        dataset, places = self._file[name], list[tuple[int, int]]()
        if dataset.compression or dataset.shuffle or dataset.chunks[1:] != dataset.shape[1:]:
            raise ValueError("it was packed anew")
        step = dataset.chunks[0] * _CHUNKS_AT_ONCE
        for first in range(0, len(dataset), step):
            dataset[first : first + step]
        dataset.id.chunk_iter(lambda chunk: places.append((chunk.chunk_offset[0], chunk.byte_offset)))
        return dataset.chunks[0], np.array([place for _, place in sorted(places)])

    def array(self, name: str, rows: np.ndarray | list[int] | None = None) -> np.ndarray:
        if (size := self._file[name].nbytes) > self._most_bytes:
            raise ValueError(f"its array {name} claims {size / 1e9:.1f} GB, far more than the file holds")
        array = self._file[name][()] if rows is None else self.rows(name, np.asarray(rows), self.dtype(name))
        if array.dtype.kind != "S":
            return array
        texts = [text.decode("utf-8", "surrogateescape") for text in array.ravel().tolist()]
        return np.array(texts, str).reshape(array.shape)


@contextmanager
def create(path: StrPath, kind: str, version: int) -> Iterator[Writer]:
    # A Python file object needs no HDF5 lock, and turns a full disk into a plain OSError.
    # The 1.10 layout checksums HDF5's own structures.
    with (
        replacing(path) as partial,
        partial.open("w+b") as stream,
        h5py.File(stream, "w", libver=("v110", "v110"), rdcc_nbytes=0) as file,
    ):
        file.attrs["format"] = np.bytes_(f"lvqflow {kind}")
        file.attrs["format_version"] = version
        yield Writer(file)


@contextmanager
def opened(path: StrPath, kind: str, newest: int) -> Iterator[Reader]:
    """Open a file of a version up to `newest`. Damage that shows inside the block is reported by the file's name."""
    if not Path(path).is_file():
        raise InputError(f"{path} is not a file. Check the path.")
    try:
        # Given a name, HDF5 would want a lock, or else refuse a file that this process has open with one.
        with Path(path).open("rb") as stream, h5py.File(stream, "r") as file:
            if file.attrs.get("format") != f"lvqflow {kind}".encode():
                raise InputError(f"{path} is not an lvqflow {kind} file. Check the path.")
            reader = Reader(file, max(_ALWAYS_READ_BYTES, _MOST_PACKING * os.fstat(stream.fileno()).st_size))
            if reader.version > newest:
                raise InputError(
                    f"{path} has format version {reader.version}, which is newer than this lvqflow reads "
                    f"(up to {newest}). Upgrade lvqflow."
                )
            yield reader
    except InputError:
        raise
    except PermissionError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from error
    except (OSError, KeyError, OverflowError, RuntimeError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged or unreadable ({error}). {_REMEDY}") from error


def most_bytes(arrays: Iterable[np.ndarray]) -> int:
    """The size of a file of these arrays, at most. An array's last chunk is stored whole."""
    return sum(_STRUCTURE_BYTES + int(1.01 * array.nbytes) + min(array.nbytes, _CHUNK_BYTES) for array in arrays)


def _text_as_bytes(array: np.ndarray) -> np.ndarray:
    """Of fixed length, since HDF5 cannot checksum variable-length text."""
    if array.dtype.kind != "U":
        return array
    encoded = np.char.encode(array, "utf-8", "surrogateescape") if array.size else array.astype("S1")
    return encoded.astype(h5py.string_dtype("utf-8", max(encoded.itemsize, 1)))


def _chunks(array: np.ndarray, most_rows: int) -> tuple[int, ...]:
    row_bytes = array.itemsize * int(np.prod(array.shape[1:]))
    return (max(1, min(most_rows, _CHUNK_BYTES // row_bytes)), *array.shape[1:])


class Content(NamedTuple):
    arrays: Mapping[str, ArrayLike]
    metadata: Mapping[str, object]


def _put_content(file: Writer, content: Content, in_blocks: Mapping[str, Iterable[np.ndarray]]) -> None:
    file.describe(content.metadata)
    for name, values in content.arrays.items():
        if name not in in_blocks:
            file.put(name, values)
    for name, blocks in in_blocks.items():
        for block in blocks:
            file.append(name, block)


@dataclass(frozen=True)
class Format(Generic[Value]):
    """One encoder for the newest version, and a decoder for each version that was ever released.

    To change a format, change its encoder, add a decoder under the next version, and add fixtures of that version.
    An old decoder stays for good, and fills in what its version lacks.
    """

    kind: str
    encode: Callable[[Value], Content]
    decoders: Mapping[int, Callable[[Reader], Value]]  # by version

    @property
    def version(self) -> int:
        return max(self.decoders)

    def write(self, path: StrPath, value: Value, in_blocks: Mapping[str, Iterable[np.ndarray]] | None = None) -> None:
        """`in_blocks` gives the rows of arrays that are too large for memory, in place of those that `value` has."""
        content = self.encode(value)
        with create(path, self.kind, self.version) as file:
            _put_content(file, content, in_blocks or {})

    def put(self, file: Writer, name: str, value: Value) -> None:
        """As a part of another file."""
        _put_content(file.part(name, self.version), self.encode(value), {})

    def get(self, file: Reader, name: str) -> Value:
        part = file.part(name)
        return self.decoders[part.version](part)

    def read(self, path: StrPath) -> Value:
        with self.opened(path) as file:
            return self.decoders[file.version](file)

    def opened(self, path: StrPath) -> AbstractContextManager[Reader]:
        return opened(path, self.kind, self.version)
