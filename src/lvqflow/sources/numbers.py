"""Numbers as people and spreadsheets write them in a table."""

import re
from collections.abc import Sequence

import numpy as np

from lvqflow.core.errors import InputError, refuse

LARGEST = 1e30  # classifiers square their features
MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "?")
_WORDS = dict.fromkeys(MISSING, np.nan) | {"true": 1.0, "false": 0.0}
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?")
_THOUSANDS_OR_DECIMAL = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


class NumberReader:
    """Reads the feature cells of one table, row by row. Only the whole table tells what a comma in a number means."""

    def __init__(self, titles: Sequence[str]) -> None:
        self._titles = titles
        self._faults: dict[str, str] = {}  # the first of each column
        self._point = self._comma = ""  # where each was first seen
        self._comma_is_decimal = False

    def read(self, cells: list[str], place: str) -> np.ndarray:
        """NaN stands for a missing value."""
        text = "\0".join(cells)
        self._note_marks(text, cells, place)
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
            remedy = "Write a plain number, or nothing. List a column that is no feature in `ignore` or `breakdown`."
            self._faults.setdefault(title, f"{place}: {title} is {cell[:40]!r}, which is no number. {remedy}")
            return np.nan
        number = float(text.replace(",", "."))
        if abs(number) > LARGEST:
            self._faults.setdefault(title, f"{place}: {title} is {cell}, past the limit of {LARGEST:g}. Scale it down.")
        return number
