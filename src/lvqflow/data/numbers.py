"""Numbers as people and spreadsheets write them in tables, and as NumPy files hold them."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from lvqflow.core.blocks import Blocks, MappedRows, by_blocks
from lvqflow.core.crew import Crew
from lvqflow.core.errors import InputError, refuse
from lvqflow.data.files import require_file
from lvqflow.data.records import CALCULATE, UNCALCULATED

MAX_FEATURES = 1_000_000
LARGEST = 1e30  # classifiers square their features
MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "?")
_WORDS = dict.fromkeys(MISSING, np.nan) | {"true": 1.0, "false": 0.0}
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?")
_THOUSANDS_OR_DECIMAL = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_LARGEST_SINGLE = 1e15  # sums of squares have to fit float32
_REMEDY = "Save one array of numbers, of shape (rows, features), with numpy.save."


def plain_numbers(cells: Sequence[str]) -> list[float]:
    """Without the missing ones. It is empty if any other cell is no number."""
    present = [cell.lower() for cell in cells if cell.lower() not in MISSING]
    return [float(cell.replace(",", ".")) for cell in present] if all(map(_NUMBER.fullmatch, present)) else []


class NumberReader:
    """Reads the feature cells of one table, row by row. Only the whole table tells what a mark in a number means."""

    def __init__(self, titles: Sequence[str], separator: str = "") -> None:
        self._titles, self._separator = titles, separator
        self._faults: dict[str, str] = {}  # the first of each column
        self._point = self._comma = ""  # where each was first seen
        self._comma_is_decimal = self._point_is_decimal = False
        self._undecided = set(range(len(titles)))  # the columns in which a point may still mark thousands
        self._pointed: dict[int, str] = {}  # where each of them first has one
        self._have_hundreds = set[int]()  # as in 903, which stands beside 12.500 only if that is no twelve and a half

    def read(self, cells: list[str], place: str) -> np.ndarray:
        """NaN stands for a missing value."""
        text = "\0".join(cells)
        self._note_marks(text, cells, place)
        self._note_thousands(cells, place)
        if "_" not in text:  # Python would read 1_2 as 12
            try:
                numbers = np.array(text.replace(",", ".").split("\0"), float)
            except ValueError:
                pass
            else:
                if len(numbers) == len(cells) and not (np.abs(numbers) > LARGEST).any():
                    return numbers
        return np.array([self._number(cell, title, place) for cell, title in zip(cells, self._titles, strict=True)])

    def finish(self) -> None:
        """Refuse the table, if any of its cells was no number or could be two."""
        refuse(list(self._faults.values()))
        if self._comma and self._point:
            raise InputError(
                f"{self._comma} has a comma, but {self._point} has a point. "
                "Write all numbers with one decimal mark, and without a mark for thousands."
            )
        if self._comma and not self._comma_is_decimal:
            raise InputError(
                f"{self._comma} is ambiguous, for its comma may mark thousands. "
                "Write decimals with a point, and thousands without a mark."
            )
        is_continental = self._separator == ";" and not self._point_is_decimal  # where a comma is the decimal mark
        refuse(
            [
                f"{place} is ambiguous, for its point may mark thousands. If it does, remove these points. "
                "If not, add a zero to that number."
                for column, place in self._pointed.items()
                if column in self._undecided and (is_continental or column in self._have_hundreds)
            ]
        )

    def _note_thousands(self, cells: list[str], place: str) -> None:
        for column in list(self._undecided):
            cell = cells[column]
            if "." in cell:
                if not _THOUSANDS_OR_DECIMAL.fullmatch(cell):
                    self._point_is_decimal = True
                    self._undecided.remove(column)
                elif column not in self._pointed:
                    self._pointed[column] = f"{place}: {cell!r} in {self._titles[column]}"
            elif len(cell) == 3 and cell.isdigit():
                self._have_hundreds.add(column)

    def _note_marks(self, text: str, cells: list[str], place: str) -> None:
        if "." in text and not self._point:
            self._point = self._first_with(".", cells, place)
        if "," in text and not self._comma_is_decimal:
            self._comma = self._comma or self._first_with(",", cells, place)
            self._comma_is_decimal = any("," in cell and not _THOUSANDS_OR_DECIMAL.fullmatch(cell) for cell in cells)

    def _first_with(self, mark: str, cells: list[str], place: str) -> str:
        column = next(column for column, cell in enumerate(cells) if mark in cell)
        return f"{place}: {cells[column]!r} in {self._titles[column]}"

    def _number(self, cell: str, title: str, place: str) -> float:
        text = cell.lower().replace("\N{MINUS SIGN}", "-")
        if text in _WORDS:
            return _WORDS[text]
        if not _NUMBER.fullmatch(text):
            remedy = (
                "Write a plain number, or nothing. Give a column of subjects as `columns: {subject: its title}`, "
                "and list any other that is no feature in `ignore` or `breakdown`."
            )
            remedy = CALCULATE if cell == UNCALCULATED else remedy
            self._faults.setdefault(title, f"{place}: {title} is {cell[:40]!r}, which is no number. {remedy}")
            return np.nan
        number = float(text.replace(",", "."))
        if abs(number) > LARGEST:
            self._faults.setdefault(title, f"{place}: {title} is {cell}, past the limit of {LARGEST:g}. Scale it down.")
        return number


def open_array(file: str) -> np.memmap:
    """Only its header is read. A pickle is refused."""
    require_file(Path(file))
    try:
        array = np.lib.format.open_memmap(file, mode="r")
    except (OSError, ValueError) as error:
        raise InputError(f"{file} cannot be read as a .npy file of numbers ({error}). {_REMEDY}") from error
    if array.ndim != 2 or not array.size or array.dtype.kind not in "biuf":
        raise InputError(f"{file} holds {array.dtype} of shape {array.shape}. {_REMEDY}")
    if array.shape[1] > MAX_FEATURES:
        raise InputError(
            f"{file} has the shape {array.shape}, past the limit of {MAX_FEATURES:,} features. "
            "If its rows are the features, save it transposed. Else select some of them."
        )
    return array


def float_type(array: np.ndarray) -> np.dtype:
    """Floats of up to 32 bits become float32, and all else float64."""
    return np.dtype(np.float32 if array.dtype.kind == "f" and array.dtype.itemsize <= 4 else float)


def array_rows(file: str, rows: list[int]) -> Blocks:
    """A large array stays in its file."""
    array = open_array(file)
    as_floats = partial(np.ascontiguousarray, dtype=float_type(array))
    X = Blocks(MappedRows(array), Crew()).take(np.array(rows)).mapped(as_floats)
    limit = _LARGEST_SINGLE if X.dtype == np.float32 else LARGEST
    too_large = np.flatnonzero(by_blocks(lambda block: np.fmax.reduce(np.abs(block), axis=1) > limit, X))
    if too_large.size:
        raise InputError(
            f"{file}, row {rows[too_large[0]]} (counted from 0): a value is infinite or past the limit of {limit:g}. "
            "Scale it down, or write NaN for a missing value."
        )
    return X
