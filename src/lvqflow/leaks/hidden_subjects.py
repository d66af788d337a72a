"""Subjects that a table names in a column which is no feature, or in the first part of its ids."""

import re
from collections.abc import Iterator

import numpy as np

from lvqflow.leaks.columns import Table
from lvqflow.sources.numbers import MISSING, plain_numbers

_STEMS = (
    re.compile(r"([^\W_]+)[\W_]"),  # P01 in P01_v2_left
    re.compile(r"(.+)[\W_][^\W_]"),  # TCGA-02-0001 in TCGA-02-0001-01
    re.compile(r"(\D*\d+)[^\W\d_]"),  # P01 in P01b
)


def subject_in(cells: np.ndarray, table: Table) -> tuple[str, str] | None:
    """If the cells name subjects: one of them, and the part of it that does."""
    for names in (cells, *_stems(cells)):
        if table.names_subjects(ranks := _ranks(names)):
            row = np.flatnonzero(~np.isnan(ranks))[0]
            return str(cells[row]), str(names[row])
    return None


def _stems(cells: np.ndarray) -> Iterator[np.ndarray]:
    if all(cell.isdecimal() for cell in cells):
        for digits in (1, 2):  # as in 1011, 1012, 1021: a plain count would use all endings
            if 1 < len({cell[-digits:] for cell in cells}) < 10 * digits**2:
                yield np.array([cell[:-digits] for cell in cells], object)
        return
    for stem in _STEMS:
        yield np.array([found[1] if (found := stem.match(cell)) else "" for cell in cells], object)


def _ranks(cells: np.ndarray) -> np.ndarray:
    """In the order of the numbers, if that is what they are, so that neighbouring values stay neighbours."""
    distinct = sorted(set(cells))
    if len(numbers := plain_numbers(present := [cell for cell in distinct if cell.lower() not in MISSING])):
        present = [cell for _, cell in sorted(zip(numbers, present, strict=True))]
    rank = {cell: number for number, cell in enumerate(present)}
    return np.array([rank.get(cell, np.nan) for cell in cells], float)
