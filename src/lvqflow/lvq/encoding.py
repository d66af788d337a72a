"""Columns of categories as indicators of 0 and 1, so that all categories lie equally far apart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from lvqflow.core.blocks import Blocks, Table


@dataclass(frozen=True)
class Encoding:
    """A table holds a category as its number. One that is not among `seen` is a gap in all its column's indicators.

    Indicators take their column's place. Of just two categories only the second gets one, as if they were 0 and 1.
    """

    width: int  # of the table
    seen: Mapping[int, np.ndarray]  # by column, the sorted numbers of its categories

    @classmethod
    def of(cls, X: Table, categorical: Sequence[int]) -> Self:
        """With the categories that these rows have."""
        columns = zip(categorical, Blocks.of(X).columns(list(categorical)).T, strict=True)
        return cls(X.shape[1], {column: np.unique(own[~np.isnan(own)]).astype(int) for column, own in columns})

    @cached_property
    def columns(self) -> np.ndarray:
        """For each encoded feature, the table's column that it comes from."""
        counts = np.ones(self.width, int)
        counts[list(self.seen)] = [len(_indicated(numbers)) for numbers in self.seen.values()]
        return np.repeat(np.arange(self.width), counts)

    @cached_property
    def categories(self) -> np.ndarray:
        """For each encoded feature, the number of the category that it indicates, or -1 for one that is passed on."""
        categories = np.full(len(self.columns), -1)
        for column, numbers in self.seen.items():
            categories[self.features_of(column)] = _indicated(numbers)
        return categories

    def features_of(self, column: int) -> slice:
        return slice(*np.searchsorted(self.columns, [column, column + 1]).tolist())

    def apply(self, X: np.ndarray) -> np.ndarray:
        encoded = X.take(self.columns, axis=1)
        for column, numbers in self.seen.items():
            own = self.features_of(column)
            encoded[:, own] = encoded[:, own] == self.categories[own]
            encoded[~np.isin(X[:, column], numbers), own] = np.nan
        return encoded

    def is_unseen(self, X: np.ndarray) -> np.ndarray:
        """For each cell, whether it has a category that is not among `seen`."""
        found = np.zeros(X.shape, bool)
        for column, numbers in self.seen.items():
            found[:, column] = ~np.isnan(X[:, column]) & ~np.isin(X[:, column], numbers)
        return found

    def unseen(self, X: Table) -> np.ndarray:
        """For each column, in how many rows it has such a category."""
        return Blocks.of(X).sum(self._unseen_in_block)[0]

    def _unseen_in_block(self, X: np.ndarray) -> tuple[np.ndarray]:
        return (self.is_unseen(X).sum(axis=0),)

    def by_column(self, values: np.ndarray) -> np.ndarray:
        """Sums over each column's features, along the last axis."""
        return np.add.reduceat(values, np.searchsorted(self.columns, np.arange(self.width)), axis=-1)

    def shares(self, point: np.ndarray, column: int) -> np.ndarray:
        """Of each seen category, along the last axis of encoded points such as prototypes."""
        own = point[..., self.features_of(column)]
        return np.concatenate([1 - own, own], axis=-1) if len(self.seen[column]) == 2 else own

    def names(self, of_columns: Sequence[str], categories: Mapping[str, Sequence[str]]) -> list[str]:
        """Such as "ward = east"."""
        names = [of_columns[column] for column in self.columns]
        return [
            f"{name} = {categories[name][number]}" if number >= 0 else name
            for name, number in zip(names, self.categories, strict=True)
        ]


def _indicated(numbers: np.ndarray) -> np.ndarray:
    """A column without any category keeps one feature, which is always a gap."""
    if not len(numbers):
        return np.zeros(1, int)
    return numbers[1:] if len(numbers) == 2 else numbers
