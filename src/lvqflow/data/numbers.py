"""Numbers as people, laboratories and spreadsheets write them."""

import re
from collections.abc import Callable, Collection, Sequence

import numpy as np

from lvqflow.core.errors import InputError, refuse

LARGEST = 1e30  # classifiers square their features
MISSING = ("", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "?")
DETECTION_LIMITS = {"half": 0.5, "limit": 1.0, "zero": 0.0, "missing": np.nan}  # times the limit, for a value below it

Place = Callable[[int], str]  # of a row, by its number among those that are being read

_WORDS = dict.fromkeys(MISSING, "nan") | {"true": "1", "false": "0"}
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?")
_THOUSANDS_OR_DECIMAL = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,' ])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")
_TWO_MARKS = re.compile(r"[.,]\d{3}[.,]\d")
_NEGATIVE = re.compile(r"\(([\d.,' ]+)\)|([\d.,' ]+)-")  # as accountants write it
_BEYOND_A_LIMIT = re.compile(r"([<>≤≥])=?\s*(.+)")
_TYPESET = str.maketrans("\u2212\uff0d\uff0b\uff0e\uff0c\u00a0\u202f\u2009\u2019", "--+.,   '")


def _tidy(cell: str) -> str:
    text = cell.lower().translate(_TYPESET)
    return f"-{negative[1] or negative[2]}" if (negative := _NEGATIVE.fullmatch(text)) else text


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell) or _NUMBER.fullmatch(text := _tidy(cell)) or _GROUPED.fullmatch(text))


def is_value(cell: str) -> bool:
    """A number or a gap."""
    return is_number(cell) or cell.lower() in MISSING


def is_beyond_a_limit(cell: str) -> bool:
    """As a laboratory's <2.0."""
    return bool((found := _BEYOND_A_LIMIT.fullmatch(cell)) and is_number(found[2]))


def plain_numbers(cells: Sequence[str]) -> list[float]:
    """Without the missing ones. It is empty if any other cell is no number."""
    present = [cell.lower() for cell in cells if cell.lower() not in MISSING]
    return [float(cell.replace(",", ".")) for cell in present] if all(map(_NUMBER.fullmatch, present)) else []


class NumberReader:
    """Reads a table's columns of numbers, piece by piece. Only all of them together tell what a mark in one means."""

    def __init__(self, separator: str = "", missing: Collection[str] = (), detection_limits: str | None = None) -> None:
        self._separator, self._detection_limits = separator, detection_limits
        self._gaps = {spelling: "nan" for each in MISSING for spelling in (each, each.upper())} | {"NaN": "nan"}
        self._own_gaps = {each.lower() for each in missing}
        self._gap_values = plain_numbers([each for each in self._own_gaps if _NUMBER.fullmatch(each)])
        self._thousands = ""  # the mark, once a number has had two
        self._point = self._comma = ""  # where each was first seen as a decimal mark
        self._comma_is_decimal = self._point_is_decimal = False
        self._with_decimals = set[str]()  # the columns whose points cannot mark thousands
        self._pointed: dict[str, str] = {}  # where each of the others first has one
        self._have_hundreds = set[str]()  # as in 903, which stands beside 12.500 only if that is no twelve and a half

    def look_for_thousands(self, cells: Sequence[str]) -> None:
        """For all columns of a piece, before any is read."""
        if not self._thousands and _TWO_MARKS.search("\0".join(cells)):
            marks = (
                found[1] for cell in cells if (found := _GROUPED.fullmatch(_tidy(cell))) and (found[2] or found[3])
            )
            self._thousands = next((mark for mark in marks if mark in ".,"), "")

    def read(self, title: str, cells: Sequence[str], place: Place) -> np.ndarray:
        """NaN stands for a gap, and infinity for a cell that is no number."""
        texts: Sequence[str] = list(map(self._gaps.get, cells, cells))
        numbers = None if self._thousands else _converted(texts)
        if numbers is None:
            plain = {cell: self._plain(cell) for cell in set(cells)}
            texts = [plain[cell][0] for cell in cells]
            numbers = np.array(
                [float(text.replace(",", ".")) * factor for text, factor in map(plain.__getitem__, cells)]
            )
        self._note_marks(title, texts, lambda row: f"{place(row)}: {cells[row]!r} in {title}")
        return numbers

    def checked(self, numbers: np.ndarray) -> np.ndarray:
        """With the table's own codes for a gap as NaN, and with infinity for a number that is too large."""
        if self._gap_values:
            numbers = np.where(np.isin(numbers, self._gap_values), np.nan, numbers)
        return np.where(np.abs(numbers) > LARGEST, np.inf, numbers)

    def require_clear_marks(self) -> None:
        """Refuse the table, if a number so far could be two."""
        if self._comma and (self._point or self._thousands == ","):
            other = f"{self._point} has a point" if self._point else "commas mark thousands further down"
            raise InputError(
                f"{self._comma} has a comma, but {other}. "
                "Write all numbers with one decimal mark, and without a mark for thousands."
            )
        if self._comma and not self._comma_is_decimal and not self._thousands:
            raise InputError(
                f"{self._comma} is ambiguous, for its comma may mark thousands. "
                "Write decimals with a point, and thousands without a mark."
            )
        is_continental = self._thousands == "." or (self._separator == ";" and not self._point_is_decimal)
        refuse(
            [
                f"{place} is ambiguous, for its point may mark thousands. If it does, remove these points. "
                "If not, add a zero to that number."
                for title, place in self._pointed.items()
                if title not in self._with_decimals and (is_continental or title in self._have_hundreds)
            ]
        )

    def _plain(self, cell: str) -> tuple[str, float]:
        """With at most a decimal mark, and the factor that it counts with."""
        if cell.lower() in self._own_gaps:
            return "nan", 1
        factor = 1.0
        if self._detection_limits and (beyond := _BEYOND_A_LIMIT.fullmatch(cell)):
            factor = DETECTION_LIMITS[self._detection_limits]
            cell, factor = beyond[2], factor if beyond[1] in "<≤" or np.isnan(factor) else 1
        text = _tidy(cell)
        if (grouped := _GROUPED.fullmatch(text)) and grouped[1] in f" '{self._thousands}":
            text = text.replace(grouped[1], "")
        return (text, factor) if _NUMBER.fullmatch(text) else (_WORDS.get(text, "inf"), 1)

    def _note_marks(self, title: str, texts: Sequence[str], place: Place) -> None:
        joined = "".join(texts)
        if title in self._with_decimals and "," not in joined:
            return
        if "," in joined and not self._comma_is_decimal:
            rows = [row for row, text in enumerate(texts) if "," in text]
            self._comma = self._comma or place(rows[0])
            self._comma_is_decimal = not all(_THOUSANDS_OR_DECIMAL.fullmatch(texts[row]) for row in rows)
        if "." in joined:
            rows = [row for row, text in enumerate(texts) if "." in text]
            self._point = self._point or place(rows[0])
            self._pointed.setdefault(title, place(rows[0]))
            if not all(self._may_have_thousands(texts[row]) for row in rows):
                self._point_is_decimal = True
                self._with_decimals.add(title)
        if title not in self._have_hundreds and any(len(text) == 3 and text.isdigit() for text in texts):
            self._have_hundreds.add(title)

    def _may_have_thousands(self, text: str) -> bool:
        """A format with types gives its numbers as Python writes them: with a decimal point, and no zero at the end."""
        return bool(_THOUSANDS_OR_DECIMAL.fullmatch(text) and (self._separator or text.endswith("0")))


def _converted(texts: Sequence[str]) -> np.ndarray | None:
    """The quick way, for plain numbers."""
    joined = "\0".join(texts)
    if "_" in joined:  # Python would read 1_2 as 12
        return None
    try:
        return np.array(joined.replace(",", ".").split("\0") if "," in joined else texts, float)
    except ValueError:
        return None
