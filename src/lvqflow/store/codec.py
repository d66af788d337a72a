"""A file format: one encoder for its newest version, and a decoder for each version that was ever released."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from lvqflow.store import hdf5
from lvqflow.store.atomic import StrPath

Value = TypeVar("Value")


class Content(NamedTuple):
    arrays: Mapping[str, ArrayLike]
    metadata: Mapping[str, object]


@dataclass(frozen=True)
class Format(Generic[Value]):
    kind: str
    encode: Callable[[Value], Content]
    decoders: Mapping[int, Callable[[hdf5.Reader], Value]]  # by version

    @property
    def version(self) -> int:
        return max(self.decoders)

    def write(self, path: StrPath, value: Value, in_blocks: Mapping[str, Iterable[np.ndarray]] | None = None) -> None:
        """`in_blocks` gives the rows of arrays that are too large for memory, in place of those that `value` has."""
        content, in_blocks = self.encode(value), in_blocks or {}
        with hdf5.create(path, self.kind, self.version) as file:
            file.describe(content.metadata)
            for name, values in content.arrays.items():
                if name not in in_blocks:
                    file.put(name, values)
            for name, blocks in in_blocks.items():
                for block in blocks:
                    file.append(name, block)

    def read(self, path: StrPath) -> Value:
        with self.opened(path) as file:
            return self.decoders[file.version](file)

    def opened(self, path: StrPath) -> AbstractContextManager[hdf5.Reader]:
        return hdf5.opened(path, self.kind, self.version)
