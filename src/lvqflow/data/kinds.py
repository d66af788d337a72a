"""What a column holds, judged by its cells: numbers, yes and no, categories, or text that is no feature."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import Enum

from lvqflow.data.formats.workbooks import UNCALCULATED
from lvqflow.data.numbers import MISSING, is_beyond_a_limit, is_number, is_value, plain_numbers

MOST_CATEGORIES, MOST_DECLARED_CATEGORIES = 100, 1000
YES_NO = {
    **dict.fromkeys(("1", "yes", "y", "true", "t", "ja", "oui", "si", "sí", "wahr", "vrai"), 1),
    **dict.fromkeys(("0", "no", "n", "false", "f", "nein", "non", "falsch", "faux"), 0),
}
TICKS = {"x", "✓", "✔", "checked", *(word for word, value in YES_NO.items() if value)}
NO_CATEGORY = frozenset(MISSING) - {"none"}  # which is an answer, as to "complications?"
_FEW_CATEGORIES, _LEAST_ROWS_FOR_EACH = 12, 4
_ENOUGH_NUMBERS, _LONGEST_CATEGORY = 10, 200
_DATE = re.compile(
    r"(\d{1,4}([-/.])\d\d?\2\d{1,4}|(\d\d?\.?[ -])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?[ -]"
    r"(\d\d?,? )?\d\d(\d\d)?|\d\d?:\d\d(:[\d.]+)?)([ t]\d\d?:.*| ?[ap]m)?",
    re.I,
)
_DATE_TITLE = re.compile(r"(?<![a-z])(date|datum|dob)(?![a-z])|(?-i:[a-z]Date)", re.I)
_WITH_A_UNIT = re.compile(r"([$€£]) ?[-\d.,]+|[+-]?[\d.,]*\d ?([%$€£°]|°?[^\W\d_][^\d\s]{0,9})")


class Kind(Enum):
    NUMBER = "numbers"
    YES_NO = "yes or no"
    CHECKBOX = "ticked, or empty for no"
    CATEGORY = "categories"
    IDENTIFIER = "identifiers"
    FREE_TEXT = "free text"
    DATE = "dates"
    MANY_VALUES = f"over {MOST_CATEGORIES} different texts"
    ONE_VALUE = "one text only"
    EMPTY = "nothing"

    @property
    def can_be_learned(self) -> bool:
        return self in (Kind.NUMBER, Kind.YES_NO, Kind.CHECKBOX, Kind.CATEGORY)


def as_typed(cell: str) -> str:
    """But for what programs change: the form of accents, and 1 into 1.0."""
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", unicodedata.normalize("NFC", cell))


def category_key(cell: str) -> str:
    """The same for the ways in which people type one word."""
    return " ".join(unicodedata.normalize("NFKC", as_typed(cell)).casefold().removesuffix(".").split())


class ColumnSurvey:
    """It counts a column's values, and notes those that more than one subject has."""

    def __init__(self, title: str, missing: Collection[str], is_declared: bool, is_nominal: bool) -> None:
        """A declared column holds categories, whatever they look like. A format's nominal one holds no numbers."""
        self._title, self._is_declared, self._is_nominal = title, is_declared, is_nominal
        self._gaps = NO_CATEGORY | {each.lower() for each in missing}
        self._counts, self._only_in = Counter[str](), dict[str, object]()
        self._numbers, self._has_text, self._has_empty_cells = 0, is_declared or is_nominal, False

    def add(self, cell: str, subject: object) -> bool:
        """Whether more cells could still change its kind."""
        if cell.lower() in self._gaps:
            self._has_empty_cells = self._has_empty_cells or not cell
            return True
        if cell not in self._counts:
            self._only_in[cell] = subject
            self._has_text = self._has_text or not is_value(cell)
        elif self._only_in.get(cell, subject) != subject:
            del self._only_in[cell]
        self._counts[cell] += 1
        self._numbers += not self._has_text and cell.lower() not in MISSING
        return self._numbers < _ENOUGH_NUMBERS and not self.is_cut_short

    @property
    def is_cut_short(self) -> bool:
        return len(self._counts) > MOST_DECLARED_CATEGORIES

    def kind(self, is_kept: bool = False) -> Kind:
        """A column that the user keeps is a feature of some kind."""
        kind = self._judged()
        if not is_kept or kind.can_be_learned:
            return kind
        return Kind.CATEGORY if self._has_text and self._counts else Kind.NUMBER

    def _judged(self) -> Kind:
        counts = Counter({cell: count for cell, count in self._counts.items() if cell.lower() != "none"})
        if not counts:
            return Kind.EMPTY
        if not self._has_text:
            return Kind.DATE if self._counts_days(counts) else Kind.NUMBER
        keys = set(map(category_key, counts))
        if self._has_empty_cells and len(keys) == 1 and keys <= TICKS:
            return Kind.CHECKBOX
        if _are_yes_and_no(keys):
            return Kind.YES_NO
        if self._is_declared:
            return Kind.CATEGORY
        if sum(count for cell, count in counts.items() if _DATE.fullmatch(cell)) > counts.total() / 2:
            return Kind.DATE
        return Kind.NUMBER if not self._is_nominal and _are_measurements(counts) else self._kind_of_text()

    def spellings(self) -> list[list[str]]:
        """Of each category, the most frequent first. Case counts if declared, or if it is all that differs: Aa, aa."""
        for key in (as_typed,) if self._is_declared else (category_key, as_typed):
            by_key = defaultdict(list)
            for cell in sorted(self._counts, key=lambda cell: (-self._counts[cell], cell)):
                by_key[key(cell)].append(cell)
            if len(by_key) > 1:
                break
        return sorted(by_key.values(), key=lambda cells: (category_key(cells[0]), cells[0]))

    def _kind_of_text(self) -> Kind:
        counts, distinct = self._counts, len(self.spellings())
        if distinct == 1:
            return Kind.ONE_VALUE
        are_own = sum(counts[cell] for cell in self._only_in) > counts.total() / 2
        are_rare = distinct > _FEW_CATEGORIES and counts.total() < _LEAST_ROWS_FOR_EACH * distinct
        if are_own or are_rare or max(map(len, counts)) > _LONGEST_CATEGORY:
            return Kind.FREE_TEXT if sum(cell.count(" ") for cell in counts) > 1.5 * len(counts) else Kind.IDENTIFIER
        return Kind.MANY_VALUES if distinct > MOST_CATEGORIES else Kind.CATEGORY

    def _counts_days(self, cells: Iterable[str]) -> bool:
        """A spreadsheet's dates, saved without their format, are the days since 1900."""
        days = plain_numbers(list(cells)) if _DATE_TITLE.search(self._title) else []
        return bool(days) and min(days) >= 5_000 and max(days) <= 60_000


def _are_yes_and_no(keys: set[str]) -> bool:
    """T, N and F are three things."""
    letters = {key for key in keys if len(key) == 1 and key.isalpha()}
    return keys <= YES_NO.keys() and (letters <= {"y", "n"} or letters <= {"t", "f"})


def _are_measurements(counts: Mapping[str, int]) -> bool:
    """Then the cells that are no numbers are faults. Classes of age, such as <30, 30-50 and >50, are categories."""
    numbers = [cell for cell in counts if is_number(cell) or cell == UNCALCULATED]
    limits = [cell for cell in counts if is_beyond_a_limit(cell)] if numbers else []
    if 2 * sum(counts[cell] for cell in numbers + limits) >= sum(counts.values()) or 2 * len(numbers) > len(counts):
        return True
    units = Counter(found[1] or found[2] for cell in counts if (found := _WITH_A_UNIT.fullmatch(cell)))
    return len(counts) > _FEW_CATEGORIES and len(numbers) + max(units.values(), default=0) >= 0.9 * len(counts)


def in_places(categories: list[str]) -> list[str]:
    """A code such as 1 or 3 keeps its number, with empty texts between, so that an array can hold it as it is."""
    if not all(re.fullmatch(r"0|[1-9][0-9]{0,2}", each) for each in categories):
        return categories
    return [str(number) * (str(number) in categories) for number in range(max(map(int, categories)) + 1)]


class CategoryNumbers:
    """A cell's place among the categories: as it is typed, or else in any spelling that fits only one."""

    def __init__(self, categories: Sequence[str]) -> None:
        keys = list(map(category_key, categories))
        self._as_typed, fits = {category: number for number, category in enumerate(categories)}, Counter(keys)
        self._by_key = {key: number for number, key in enumerate(keys) if key and fits[key] == 1}

    def __call__(self, cell: str) -> int | None:
        return self._as_typed.get(as_typed(cell), self._by_key.get(category_key(cell)))
