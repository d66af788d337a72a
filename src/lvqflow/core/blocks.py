"""A table of numbers in blocks of rows, so that it need not fit into memory. A small table is one block.

The blocks follow from the table's shape alone, and their sums are added in a fixed order. So neither the memory nor
the number of workers changes a result.
"""

import math
import mmap
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise
from typing import TYPE_CHECKING, Generic, Protocol, TypeVar, cast

import numpy as np

from lvqflow.core.crew import Crew

if TYPE_CHECKING:
    from dask.array import Array
    from dask.delayed import Delayed

Result = TypeVar("Result")
Piece = TypeVar("Piece")
Sums = TypeVar("Sums", bound=tuple)
Step = Callable[[np.ndarray], np.ndarray]  # it treats each row by itself, and leaves its argument as it is
Index = slice | np.ndarray

SMALL_VALUES = 1 << 24  # a table of so many, 64 MB in float32, may always be held whole
_LEAST_VALUES, MOST_VALUES = 1 << 21, 1 << 23  # of a block
_MOST_ROWS = 1 << 16
_ENOUGH_BLOCKS = 16


class Source(Protocol):
    """Rows that can be read in any order. An array is one."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    @property
    def dtype(self) -> np.dtype: ...

    def __getitem__(self, rows: Index, /) -> np.ndarray: ...


def is_dask_array(X: object) -> bool:
    """Without importing Dask."""
    return isinstance(X, getattr(sys.modules.get("dask.array"), "Array", ()))


def block_count(rows: int, features: int) -> int:
    """Where it is free to choose, a power of two, which workers share evenly."""
    worthwhile = max(rows * features / _LEAST_VALUES, rows / _MOST_ROWS, 1)
    count = min(2 ** math.ceil(math.log2(worthwhile)), _ENOUGH_BLOCKS)
    return max(1, min(rows, max(count, math.ceil(rows * features / MOST_VALUES), math.ceil(rows / _MOST_ROWS))))


@dataclass(frozen=True)
class Blocks:
    """Indexing reads rows. `take` and `mapped` read nothing, unless the table is small."""

    source: Source  # or a Dask array
    crew: Crew
    width_read: int = 0  # if its rows are made from wider ones

    @classmethod
    def of(cls, X: "Table") -> "Blocks":
        return X if isinstance(X, Blocks) else cls(X, Crew())

    @property
    def shape(self) -> tuple[int, ...]:
        return self.source.shape

    @property
    def dtype(self) -> np.dtype:
        return self.source.dtype

    @property
    def size(self) -> int:
        return self.shape[0] * self.shape[1]

    @property
    def in_memory(self) -> bool:
        return isinstance(self.source, np.ndarray)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: Index) -> np.ndarray:
        return np.asarray(self.source[rows])

    @cached_property
    def slices(self) -> list[slice]:
        count = block_count(len(self), self._width)
        return [slice(*ends) for ends in pairwise(len(self) * number // count for number in range(count + 1))]

    def take(self, rows: np.ndarray) -> "Blocks":
        """By their numbers."""
        if block_count(len(rows), self._width) == 1 or (self.in_memory and self.size <= SMALL_VALUES):
            return Blocks(self[rows], self.crew)
        return replace(self, source=self.source[rows] if is_dask_array(self.source) else _View(self.source, rows))

    def mapped(self, step: Step) -> "Blocks":
        if len(self.slices) == 1:
            return Blocks(step(self[:]), self.crew)
        if not is_dask_array(self.source):
            return Blocks(_View(self.source, step=step), self.crew, self._width)
        empty = step(np.empty((0, self.shape[1]), self.dtype))
        chunks = self._array.chunks[0], empty.shape[1:]
        return Blocks(self._array.map_blocks(step, chunks=chunks, meta=empty), self.crew, self._width)

    def held(self) -> "Blocks":
        """In memory, whatever the room."""
        if self.in_memory:
            return self
        array = np.empty(self.shape, self.dtype)
        for rows, block in zip(self.slices, self.stream(), strict=True):
            array[rows] = block
        return Blocks(array, self.crew)

    def at_hand(self) -> "Blocks":
        """For many passes in any order: in memory if there is room. A Dask array else goes into a temporary file."""
        if self.size <= SMALL_VALUES or self.size * self.dtype.itemsize <= self.crew.room:
            return self.held()
        if not is_dask_array(self.source):
            return self
        with tempfile.TemporaryFile() as file:
            for block in self.stream():
                block.tofile(file)
            return Blocks(MappedRows(np.memmap(file, self.dtype, "r", shape=self.shape)), self.crew)

    def columns(self, numbers: np.ndarray | list[int]) -> np.ndarray:
        """In one pass."""
        found = np.empty((len(self), len(numbers)), self.dtype, order="F")
        for rows in self.slices if len(numbers) else ():
            found[rows] = self[rows].take(numbers, axis=1)
        return found

    def stream(self) -> Iterator[np.ndarray]:
        """The blocks in order, as the crew works them out."""
        return self.each(np.asarray)

    def each(self, function: Callable[..., Result], *per_row: np.ndarray) -> Iterator[Result]:
        """The function gets each block, and its part of the further arrays."""
        if len(self.slices) == 1:
            return iter([function(self[:], *per_row)])
        return self.crew.in_turn(self._tasks(function, per_row))

    def sum(self, function: Callable[..., Sums], *per_row: np.ndarray) -> Sums:
        """As `each`, for a function that gives a tuple of sums over its rows."""
        if len(self.slices) == 1:
            return function(self[:], *per_row)
        return self.crew.compute([_total(self._tasks(function, per_row))])[0]

    def prepared(self, function: Callable[..., Piece], *per_row: np.ndarray, size: int) -> "Pieces[Piece]":
        """As `each`, for many sums to come. The results take `size` bytes, and are kept if there is room."""
        if len(self.slices) == 1:
            return Pieces([function(self[:], *per_row)], None)
        return Pieces(self.crew.persist(self._tasks(function, per_row), size), self.crew)

    @property
    def _width(self) -> int:
        return max(self.shape[1], self.width_read)

    def _tasks(self, function: Callable[..., object], per_row: Sequence[np.ndarray]) -> list["Delayed"]:
        shared = _once(function, self.crew)
        return [
            _task(shared, block, *(values[rows] for values in per_row))
            for rows, block in zip(self.slices, self._delayed, strict=True)
        ]

    @cached_property
    def _delayed(self) -> list["Delayed"]:
        return list(self._array.to_delayed(optimize_graph=is_dask_array(self.source)).ravel())

    @cached_property
    def _array(self) -> "Array":
        import dask.array as da

        chunks = tuple(rows.stop - rows.start for rows in self.slices), self.shape[1:]
        if is_dask_array(self.source):
            return cast("Array", self.source).rechunk(chunks)
        meta = np.empty((0, 0), self.dtype)
        return da.from_array(
            _View(self.source), chunks, name=False, meta=meta, getitem=partial(_rows_of, self.crew.before_a_task)
        )


Table = np.ndarray | Blocks


def whole(X: Table) -> np.ndarray:
    """For a method that cannot work in blocks."""
    return X.held()[:] if isinstance(X, Blocks) else X


def by_blocks(function: Step, X: Table) -> np.ndarray:
    """Its results for each block, joined. They are worked out here, in turn, so the function may be anyone's."""
    X = Blocks.of(X)
    return function(X[:]) if len(X.slices) == 1 else np.concatenate([function(X[rows]) for rows in X.slices])


@dataclass(frozen=True)
class Pieces(Generic[Piece]):
    """What `Blocks.prepared` has made of each block."""

    _pieces: list  # tasks, or without a crew the only piece
    _crew: Crew | None

    def sum(self, function: Callable[[Piece], Sums]) -> Sums:
        if self._crew is None:
            return function(self._pieces[0])
        shared = _once(function, self._crew)
        return self._crew.compute([_total([_task(shared, piece) for piece in self._pieces])])[0]


def _once(function: Callable[..., object], crew: Crew) -> "Delayed":
    """So that what it carries is sent to each worker once, and not with each block."""
    from dask import delayed

    return delayed(_Carried(function, crew.before_a_task), traverse=False)


@dataclass(frozen=True, eq=False)
class _Carried:
    function: Callable[..., object]
    before: Callable[[], None]


def _task(carried: "Delayed", *arguments: object) -> "Delayed":
    from dask import delayed

    return delayed(_call)(carried, *arguments)


def _call(carried: _Carried, *arguments: object) -> object:
    carried.before()
    return carried.function(*arguments)


def _total(tasks: list["Delayed"]) -> "Delayed":
    """In pairs, so that few sums wait at a time."""
    from dask import delayed

    if len(tasks) == 1:
        return tasks[0]
    return delayed(_added)(_total(tasks[: len(tasks) // 2]), _total(tasks[len(tasks) // 2 :]))


def _added(first: tuple, second: tuple) -> tuple:
    return tuple(a + b for a, b in zip(first, second, strict=True))


def _rows_of(before: Callable[[], None], source: Source, index: tuple[slice, slice]) -> np.ndarray:
    before()
    return source[index[0]]


class _View:
    """Some rows of a source, or what a step makes of them."""

    ndim = 2

    def __init__(self, source: Source, rows: np.ndarray | None = None, step: Step | None = None) -> None:
        self._source, self._rows, self._step = source, rows, step
        empty = self[:0]
        self.shape, self.dtype = (source.shape[0] if rows is None else len(rows), empty.shape[1]), empty.dtype

    def __getitem__(self, rows: Index) -> np.ndarray:
        block = self._source[rows if self._rows is None else self._rows[rows]]
        return self._step(block) if self._step else block


class MappedRows:
    """A memory map, whose pages leave the process again after each read."""

    def __init__(self, array: np.memmap) -> None:
        self._array, self.shape, self.dtype = array, array.shape, array.dtype

    def __getitem__(self, rows: Index) -> np.ndarray:
        block = np.array(self._array[rows], order="C", subok=False)
        mapping: object = self._array
        while isinstance(mapping, np.ndarray):
            mapping = mapping.base
        if isinstance(mapping, mmap.mmap) and self._array.mode != "c":  # whose changes are in those pages alone
            mapping.madvise(mmap.MADV_DONTNEED)
        return block


class Stacked:
    """The rows of one table, and below them those of another."""

    def __init__(self, upper: Blocks, lower: Blocks) -> None:
        self._upper, self._lower = upper.source, lower.source
        self.shape, self.dtype = (len(upper) + len(lower), upper.shape[1]), np.result_type(upper.dtype, lower.dtype)

    def __getitem__(self, rows: Index) -> np.ndarray:
        numbers = np.arange(self.shape[0])[rows]
        block, is_upper = np.empty((len(numbers), self.shape[1]), self.dtype), numbers < self._upper.shape[0]
        block[is_upper] = self._upper[numbers[is_upper]]
        block[~is_upper] = self._lower[numbers[~is_upper] - self._upper.shape[0]]
        return block
