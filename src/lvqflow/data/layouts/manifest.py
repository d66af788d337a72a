"""Images listed in a table: path, subject, label and perhaps the eyes."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from lvqflow.core.errors import InputError, Problem
from lvqflow.data.columns import (
    EYE_COLUMNS,
    Breakdown,
    column_titles,
    entry_of,
    eyes_in,
    has_decimal_commas,
    named_columns,
    require_all_eye_columns_or_none,
)
from lvqflow.data.layouts.base import SubjectsOptional, contradicts_no_subjects
from lvqflow.data.listing import Listing
from lvqflow.data.table import Wanted, empty_cells, missing_images, read_table, unused_columns


class Manifest(SubjectsOptional):
    preset = "manifest"

    columns: Annotated[dict[str, str], *column_titles("path", "subject", "label", "split", *EYE_COLUMNS)] = {}
    breakdown: Breakdown = []

    def problems(self) -> Iterator[Problem]:
        if self.no_subjects and "subject" in self.columns:
            yield contradicts_no_subjects("columns")

    def find(self) -> Listing:
        required = ("path", "label") if self.no_subjects else ("path", "subject", "label")
        optional = (*EYE_COLUMNS, "split")
        table = read_table(Path(self.path), Wanted(required, optional, self.columns))
        require_all_eye_columns_or_none(Path(self.path), table.titles)
        breakdown = named_columns(self.breakdown, table.titles, "breakdown", self.path)
        listing = Listing([], list(table.notes), empty_cells(table.rows, required) + missing_images(table.rows))
        listing.unused = unused_columns(table.titles, (*required, *optional, *breakdown))
        decimal_commas = has_decimal_commas(table.rows)
        for row in table.rows:
            path, file = row.image()
            entry = entry_of(row, path, str(file), breakdown)
            listing.entries.append(entry)
            try:
                entry.eyes = eyes_in(row, decimal_commas)
            except InputError as error:
                listing.problems.append(str(error))
        return listing
