"""Images listed in a table: path, subject, label and perhaps the eyes."""

import re
from pathlib import Path

from lvqflow.core.errors import InputError
from lvqflow.sources.base import SubjectsOptional
from lvqflow.sources.columns import Breakdown, entry_of, named_columns
from lvqflow.sources.listing import Listing
from lvqflow.sources.table import Row, empty_cells, missing_image, read_table, unused_columns

EYE_COLUMNS = ("left_eye_x", "left_eye_y", "right_eye_x", "right_eye_y")
_NOT_GIVEN = ("", "na", "nan", "n/a")


class Manifest(SubjectsOptional):
    preset = "manifest"

    breakdown: Breakdown = []

    def find(self) -> Listing:
        required = ("path", "label") if self.no_subjects else ("path", "subject", "label")
        table = read_table(Path(self.path), required)
        breakdown = named_columns(self.breakdown, table.titles, "breakdown", self.path)
        unused = unused_columns(table.titles, (*required, *EYE_COLUMNS, "split", *breakdown))
        listing = Listing([], unused, empty_cells(table.rows, required))
        absent = [column for column in EYE_COLUMNS if column not in table.titles]
        if 0 < len(absent) < len(EYE_COLUMNS):
            raise InputError(f"{self.path} has eye columns, but not {', '.join(absent)}. Give all four, or none.")
        decimal_commas = _has_decimal_commas(table.rows)
        for row in table.rows:
            path, file = row.image()
            entry = entry_of(row, path, str(file), breakdown)
            listing.entries.append(entry)
            listing.problems += missing_image(row)
            try:
                entry.eyes = _eyes(row, decimal_commas)
            except InputError as error:
                listing.problems.append(str(error))
        return listing


def _has_decimal_commas(rows: list[Row]) -> bool:
    """1,250 could be a thousand and more, unless other cells show that the comma is a decimal one."""
    cells = (row[column] for row in rows for column in EYE_COLUMNS)
    return any(re.fullmatch(r"\d+,(\d\d?|\d{4,})|\d{3,},\d+", cell) for cell in cells)


def _eyes(row: Row, decimal_commas: bool) -> list[float] | None:
    if all(row[column].lower() in _NOT_GIVEN for column in EYE_COLUMNS):
        return None
    for column in EYE_COLUMNS:
        text = row[column]
        if not re.fullmatch(r"[+-]?\d+([.,]\d*)?([eE][+-]?\d{1,2})?", text):
            raise InputError(f"{row.place}: {column} is {text!r}. Give all four eye positions in pixels, or none.")
        if re.fullmatch(r"[1-9],\d{3}", text) or (re.fullmatch(r"\d\d,\d{3}", text) and not decimal_commas):
            raise InputError(f"{row.place}: the comma in {text!r} is ambiguous. Write {column} with a point, or none.")
    return [float(row[column].replace(",", ".")) for column in EYE_COLUMNS]
