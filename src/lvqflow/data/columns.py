"""The columns that manifests and tables share, the eyes among them, and whether a column bears out its role."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from lvqflow.core.bounds import Distinct, Text, in_words
from lvqflow.core.errors import InputError, Problem, invalid, suggest
from lvqflow.data.listing import Entry, split_named
from lvqflow.data.numbers import MISSING, plain_numbers
from lvqflow.data.table import Row
from lvqflow.data.titles import Titles


def _as_text(given: object) -> object:
    """YAML reads a position, or a title such as 850, as a number."""
    return str(given) if type(given) in (int, float) else given


Name = Annotated[Text, BeforeValidator(_as_text, json_schema_input_type=Text | float)]
Names = Annotated[Distinct[Name], in_words("a list of titles, positions from 1, or patterns such as AU*")]
Sheet = Annotated[
    Name | None, in_words("null, a name, or a position from 1"), Field(description="the sheet of a workbook")
]
Breakdown = Annotated[
    Names, Field(description="columns, such as sex or age group, whose values each get a score of their own")
]

EYE_COLUMNS = ("left_eye_x", "left_eye_y", "right_eye_x", "right_eye_y")

SAMPLE = 1000  # the first rows, from which the roles are judged
_MOST_SPLITS, _LEAST_POSITIONS = 10, 20


def column_titles(*columns: str) -> tuple[object, ...]:
    """The annotations of the setting `columns`, for a table that can have these."""

    def checked(titles: dict[str, str]) -> dict[str, str]:
        for column in titles:
            if column not in columns:
                advice = suggest(column, columns)
                raise invalid(Problem(f"{column!r} is no column that lvqflow reads. Its name comes first. {advice}"))
        if len(set(titles.values())) < len(titles):
            raise invalid(Problem("it gives two columns one title. Give each its own."))
        return titles

    return (
        AfterValidator(checked),
        in_words(f"`name: title` or `name: position` for any of {', '.join(columns)}"),
        Field(description="the columns that are called otherwise"),
    )


def breakdown_keys(names: Sequence[str], titles: Mapping[str, str], file: str) -> list[str]:
    """`titles` has all columns, by their keys. A column that has a role also goes by that."""
    keys = list(titles)
    positions = Titles(list(titles.values())).in_setting(
        [titles.get(name) or name for name in names], "breakdown", file
    )
    return [keys[position] for position in positions]


def entry_of(row: Row, path: str, file: str, breakdown: Sequence[str]) -> Entry:
    return Entry(
        path,
        file,
        row["subject"],
        row["label"],
        row.place,
        split=split_named(row["split"]) or row["split"],
        groups={column: row[column] for column in breakdown},
    )


def require_all_eye_columns_or_none(file: Path, titles: Mapping[str, str]) -> None:
    absent = [column for column in EYE_COLUMNS if column not in titles]
    if 0 < len(absent) < len(EYE_COLUMNS):
        raise InputError(f"{file} has eye columns, but not {', '.join(absent)}. Give all four, or none.")


def has_decimal_commas(rows: Iterable[Row]) -> bool:
    """1,250 could be a thousand and more, unless other cells show that the comma is a decimal one."""
    cells = (row[column] for row in rows for column in EYE_COLUMNS)
    return any(re.fullmatch(r"\d+,(\d\d?|\d{4,})|\d{3,},\d+", cell) for cell in cells)


def eyes_in(row: Row, decimal_commas: bool) -> list[float] | None:
    if all(row[column].lower() in MISSING for column in EYE_COLUMNS):
        return None
    for column in EYE_COLUMNS:
        text = row[column]
        if not re.fullmatch(r"[+-]?\d+([.,]\d*)?([eE][+-]?\d{1,2})?", text):
            raise InputError(f"{row.place}: {column} is {text!r}. Give all four eye positions in pixels, or none.")
        if re.fullmatch(r"[1-9],\d{3}", text) or (re.fullmatch(r"\d\d,\d{3}", text) and not decimal_commas):
            raise InputError(f"{row.place}: the comma in {text!r} is ambiguous. Write {column} with a point, or none.")
    return [float(row[column].replace(",", ".")) for column in EYE_COLUMNS]


def eyes_problem(place: str, eyes: list[float]) -> str:
    if min(eyes) >= 0 and 0 < max(eyes) <= 1:
        return f"{place}: the eyes seem to be fractions of the image's size. Give them in pixels."
    if not eyes[0] + 1 <= eyes[2]:
        return f"{place}: the eyes are swapped or coincide. Left is the image's left, in pixels."
    if min(eyes) < 0:
        return f"{place}: an eye lies outside the image. Count pixels from its top left."
    return ""


def holds_measurements(role: str, cells: Sequence[str]) -> bool:
    """Of a column that is titled as a subject, split, id, path or index."""
    values = plain_numbers(cells)
    if not values:
        return False
    distinct, steps = set(values), [second - first for first, second in pairwise(values)]
    if any(value % 1 for value in distinct):
        return not _are_numbered_in_parts(values)
    if role == "split":
        return len(distinct) > _MOST_SPLITS
    if role == "id":
        return distinct == {0, 1} and (len(cells) < SAMPLE or len(steps) - steps.count(0) > 1)
    if role == "index":
        return len(distinct) < 0.8 * len(values) and not _are_positions(values, steps)
    return False


def _are_numbered_in_parts(values: list[float]) -> bool:
    """As 1.1, 1.2, 2.1 are, for a site and its patients: the second part is counted from 1 again and again."""
    by_whole: dict[float, set[float]] = {}
    for value in values:
        by_whole.setdefault(value // 1, set()).add(round(value % 1, 6))
    firsts = Counter(min(parts) for parts in by_whole.values())
    first, times = firsts.most_common(1)[0]
    return first in (0.1, 0.01, 0.001, 0.0001) and times >= 0.8 * len(by_whole) > 1


def _are_positions(values: list[float], steps: list[float]) -> bool:
    """Tables that were put below one another, and perhaps shuffled, repeat their rows' numbers."""
    if steps.count(1) > len(steps) / 2:
        return True
    counts = [count for _, count in sorted(Counter(values).items())]
    is_gapless = min(values) in (0, 1) and max(values) - min(values) + 1 == len(counts)
    return is_gapless and len(counts) >= _LEAST_POSITIONS and counts == sorted(counts, reverse=True)
