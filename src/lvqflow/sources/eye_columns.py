"""The eye positions that a manifest may give."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from lvqflow.core.errors import InputError
from lvqflow.sources.numbers import MISSING
from lvqflow.sources.table import Row

EYE_COLUMNS = ("left_eye_x", "left_eye_y", "right_eye_x", "right_eye_y")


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
