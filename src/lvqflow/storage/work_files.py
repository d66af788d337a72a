"""The files in which one job hands a typed value to the next.

They are no part of any release: their layout follows the type's fields, and a change to those reruns both jobs.
A value is a dataclass of arrays, settings, plain values, lists and further dataclasses.
"""

from contextlib import AbstractContextManager
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from pydantic import ConfigDict, TypeAdapter

from lvqflow.core.fingerprint import file_stamp
from lvqflow.storage import hdf5
from lvqflow.storage.atomic import StrPath

Value = TypeVar("Value")
_VERSION = 1
_ARRAY = "$array"
_MOST_INLINE_VALUES = 500  # so few are read far more quickly from the metadata than from an array of their own
_MOST_KEPT_BYTES = 1 << 24
_adapters: dict[type, TypeAdapter[list[Any]]] = {}


def write(path: StrPath, value: object) -> None:
    with create(path, type(value)) as file:
        put(file, value)


def read(path: StrPath, kind: type[Value]) -> Value:
    """The value is checked against its type."""
    with opened(path, kind) as file:
        return get(file, kind)


def get(file: hdf5.Reader, kind: type[Value]) -> Value:
    [value] = _adapter(kind).validate_python([_with_arrays(file.metadata(), file)])
    return value


def read_shared(path: StrPath, kind: type[Value]) -> Value:
    """For a value that many jobs read, and none changes. A process keeps the last few, if they are small."""
    file = Path(path).absolute()
    if file.is_file() and file.stat().st_size <= _MOST_KEPT_BYTES:
        return _kept(file, cast(type, kind), file_stamp(file))
    return read(path, kind)


@lru_cache(maxsize=4)
def _kept(path: Path, kind: type, stamp: str) -> Any:
    return read(path, kind)


def create(path: StrPath, kind: type) -> AbstractContextManager[hdf5.Writer]:
    """For a file that also has arrays which are written or read in parts. Its value is given to `put`."""
    return hdf5.create(path, f"work {kind.__name__}", _VERSION)


def opened(path: StrPath, kind: type) -> AbstractContextManager[hdf5.Reader]:
    return hdf5.opened(path, f"work {kind.__name__}", _VERSION)


def put(file: hdf5.Writer, value: object) -> None:
    arrays: list[np.ndarray] = []
    [tree] = _adapter(type(value)).dump_python([value])
    file.describe(_without_arrays(tree, arrays))
    for number, array in enumerate(arrays):
        file.put(str(number), array)


def put_apart(file: hdf5.Writer, name: str, value: object) -> None:
    """A second value, for `get` on that part of the file."""
    put(file.part(name, _VERSION), value)


def _adapter(kind: Any) -> TypeAdapter[list[Any]]:
    """Of a list, because pydantic takes no config for a bare dataclass."""
    if kind not in _adapters:
        _adapters[kind] = TypeAdapter(list[kind], config=ConfigDict(arbitrary_types_allowed=True))
    return _adapters[kind]


def _without_arrays(tree: Any, arrays: list[np.ndarray]) -> Any:
    if isinstance(tree, np.ndarray) and tree.size <= _MOST_INLINE_VALUES:
        return {_ARRAY: tree.ravel().tolist(), "type": tree.dtype.str, "shape": tree.shape}
    if isinstance(tree, np.ndarray):
        arrays.append(tree)
        return {_ARRAY: len(arrays) - 1}
    if isinstance(tree, dict):
        return {key: _without_arrays(branch, arrays) for key, branch in tree.items()}
    if isinstance(tree, list):
        return [_without_arrays(branch, arrays) for branch in tree]
    return tree


def _with_arrays(tree: Any, file: hdf5.Reader) -> Any:
    if isinstance(tree, dict) and isinstance(tree.get(_ARRAY), list):
        return np.array(tree[_ARRAY], tree["type"]).reshape(tree["shape"])
    if isinstance(tree, dict) and _ARRAY in tree:
        return file.array(str(tree[_ARRAY]))
    if isinstance(tree, dict):
        return {key: _with_arrays(branch, file) for key, branch in tree.items()}
    if isinstance(tree, list):
        return [_with_arrays(branch, file) for branch in tree]
    return tree
