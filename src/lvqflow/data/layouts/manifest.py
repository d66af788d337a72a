"""Images listed in a table: path, subject, label and perhaps the eyes."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from lvqflow.core.errors import InputError, Problem
from lvqflow.data.checks import labels_left_out
from lvqflow.data.columns import (
    EYE_COLUMNS,
    Breakdown,
    Name,
    Sheet,
    breakdown_keys,
    column_titles,
    entry_of,
    eyes_in,
    has_decimal_commas,
    require_all_eye_columns_or_none,
)
from lvqflow.data.header import Arrangement, Wanted
from lvqflow.data.layouts.base import SubjectsOptional, contradicts_no_subjects
from lvqflow.data.listing import Listing
from lvqflow.data.table import empty_cells, missing_images, read_table, unused_columns


class Manifest(SubjectsOptional):
    preset = "manifest"

    sheet: Sheet = None
    columns: Annotated[dict[str, Name], *column_titles("path", "subject", "label", "split", *EYE_COLUMNS)] = {}
    breakdown: Breakdown = []

    def problems(self) -> Iterator[Problem]:
        if self.no_subjects and "subject" in self.columns:
            yield contradicts_no_subjects("columns")

    def find(self) -> Listing:
        required = ("path", "label") if self.no_subjects else ("path", "subject", "label")
        optional = (*EYE_COLUMNS, "split")
        table = read_table(Path(self.path), Wanted(required, optional, self.columns), Arrangement(self.sheet))
        require_all_eye_columns_or_none(Path(self.path), table.titles)
        breakdown = breakdown_keys(self.breakdown, table.titles, self.path)
        left_out = labels_left_out(self.rename)
        kept = [row for row in table.rows if row["label"] not in left_out]
        listing = Listing([], list(table.notes), empty_cells(kept, required[:-1]) + missing_images(kept))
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
