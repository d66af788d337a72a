"""From a table's cells to rows of features, piece by piece. A study and its models read in this one way."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

import numpy as np

from lvqflow.core.samples import TableSchema
from lvqflow.data.formats.workbooks import CALCULATE, UNCALCULATED
from lvqflow.data.kinds import NO_CATEGORY, TICKS, YES_NO, CategoryNumbers, category_key
from lvqflow.data.numbers import LARGEST, MISSING, NumberReader, Place, is_beyond_a_limit, is_number
from lvqflow.data.titles import in_yaml

Item = TypeVar("Item")
Cells = Sequence[str] | np.ndarray  # of one column: texts, or numbers that need no reading
_CELLS_AT_ONCE, _MOST_ROWS_AT_ONCE = 1 << 19, 1 << 13


def rows_at_once(width: int) -> int:
    return int(np.clip(_CELLS_AT_ONCE // width, 1, _MOST_ROWS_AT_ONCE))


def in_pieces(rows: Iterable[Item], width: int) -> Iterator[list[Item]]:
    rows = iter(rows)
    while piece := list(islice(rows, rows_at_once(width))):
        yield piece


@dataclass(frozen=True)
class OddCell:
    row: int  # within its piece
    feature: str
    text: str

    def fault(self) -> str:
        """Why it is no number."""
        if self.text == UNCALCULATED:
            return f"{self.feature} is {self.text}. {CALCULATE}"
        if is_number(self.text):
            return f"{self.feature} is {self.text[:40]}, past the limit of {LARGEST:g}. Scale it down."
        return f"{self.feature} is {self.text[:40]!r}, which is no number. Write one without a unit, or nothing."

    def settings_for_it(self) -> str:
        """What a config can do about that."""
        if is_beyond_a_limit(self.text):
            return (
                " If it lies beyond a detection limit, set `detection_limits: half` for the data set, which counts "
                "<2 as 1 and >9 as 9. The other choices are limit, zero and missing."
            )
        if self.text == UNCALCULATED or is_number(self.text):
            return ""
        name = in_yaml(self.feature)
        return (
            f" If it means unknown, set `missing: [{in_yaml(self.text[:40])}]` for the data set. If the column holds "
            f"categories, set `categories: [{name}]`. To leave it out, set `ignore: [{name}]`."
        )


@dataclass(frozen=True)
class FeaturePiece:
    X: np.ndarray  # NaN for a gap, and for each of the cells below
    faults: list[OddCell]
    unknown: list[OddCell]  # categories


class FeatureReader:
    def __init__(self, names: Sequence[str], schema: TableSchema, separator: str = "") -> None:
        self._names, self._numbers = names, NumberReader(separator, schema.missing, schema.detection_limits)
        self._gaps = NO_CATEGORY | {each.lower() for each in schema.missing}
        self._lookups: dict[str, Callable[[str], float | None]] = dict.fromkeys(schema.yes_no, _yes_or_no)
        self._lookups |= dict.fromkeys(schema.checkboxes, _ticked)
        self._lookups |= {name: CategoryNumbers(categories) for name, categories in schema.categories.items()}
        self._of_numbers = np.array([name not in self._lookups for name in names])

    def read(self, columns: Sequence[Cells], place: Place) -> FeaturePiece:
        """`columns` has the cells of each feature."""
        piece = FeaturePiece(np.empty((len(columns[0]), len(columns))), [], [])
        for name, cells in zip(self._names, columns, strict=True):
            if name not in self._lookups and not isinstance(cells, np.ndarray):
                self._numbers.look_for_thousands(cells)
        for column, (name, cells) in enumerate(zip(self._names, columns, strict=True)):
            if isinstance(cells, np.ndarray):
                piece.X[:, column] = cells
            elif name in self._lookups:
                known = {cell: self._category(name, cell) for cell in set(cells)}
                piece.X[:, column] = list(map(known.__getitem__, cells))
            else:
                piece.X[:, column] = self._numbers.read(name, cells, place)
        piece.X[:, self._of_numbers] = self._numbers.checked(piece.X[:, self._of_numbers])
        for row, column in np.argwhere(np.isinf(piece.X)).tolist():
            odd = OddCell(row, self._names[column], str(columns[column][row]))
            (piece.unknown if odd.feature in self._lookups and odd.text != UNCALCULATED else piece.faults).append(odd)
            piece.X[row, column] = np.nan
        return piece

    def require_clear_marks(self) -> None:
        self._numbers.require_clear_marks()

    def _category(self, name: str, cell: str) -> float:
        if cell.lower() in self._gaps and (cell or self._lookups[name] is not _ticked):
            return np.nan
        number = None if cell == UNCALCULATED else self._lookups[name](cell)
        return np.inf if number is None else number


def _yes_or_no(cell: str) -> float | None:
    return np.nan if cell.lower() in MISSING else YES_NO.get(category_key(cell))


def _ticked(cell: str) -> float | None:
    return float(bool(cell)) if not cell or category_key(cell) in TICKS else _yes_or_no(cell)
