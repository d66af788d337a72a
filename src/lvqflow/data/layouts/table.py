"""The user's own features: the columns of a table, or a NumPy array with a row for each of a table's."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from lvqflow.core.blocks import Table, by_blocks
from lvqflow.core.bounds import Distinct, UserPath, in_words, one_of
from lvqflow.core.errors import InputError, Problem, refuse
from lvqflow.core.fingerprint import bytes_digest, digest
from lvqflow.core.samples import FeatureTable, TableSchema
from lvqflow.data.cells import FeatureReader, in_pieces
from lvqflow.data.checks import apply_renaming, check_text, empty_labels, labels_left_out
from lvqflow.data.columns import SAMPLE, Breakdown, Name, Names, Sheet, breakdown_keys, column_titles
from lvqflow.data.files import OF_FEATURES
from lvqflow.data.formats.arrays import array_rows, float_type, open_array
from lvqflow.data.formats.records import Record
from lvqflow.data.header import ONE_SHEET, TRANSPOSE, Arrangement, Wanted
from lvqflow.data.kinds import NO_CATEGORY
from lvqflow.data.layouts.base import LabelledLayout, Location, NoSubjects, Preview, contradicts_no_subjects
from lvqflow.data.listing import Entry, split_problems
from lvqflow.data.longitudinal import filled, on_labels_that_stand_once
from lvqflow.data.numbers import DETECTION_LIMITS, plain_numbers
from lvqflow.data.roles import ID_KEYS, Column, Role, with_roles
from lvqflow.data.table import Header, stream_table, unused_columns
from lvqflow.data.table_listing import TableListing
from lvqflow.data.titles import Titles, column_key, numbered
from lvqflow.storage.digests import content_digests

FEATURE_SET = "table"
_MOST_UNUSED = 50  # columns that are searched for subjects
_BESIDE_AN_ARRAY = "as the features come from an array"
_OF_OWN_COLUMNS = ("use", "categories", "missing", "detection_limits")
FeatureArray = Annotated[
    UserPath | None, Field(description="a .npy file with a row for each of the table's, in place of its own columns")
]


class NumberTable(LabelledLayout):
    preset = "table"

    path: Location
    features: FeatureArray = None
    sheet: Sheet = None
    transposed: Annotated[bool, Field(description="true if each sample is a column, and each feature a row")] = False
    header: Annotated[bool | None, Field(description="false if there is none; null goes by the first row")] = None
    columns: Annotated[dict[str, Name], *column_titles("label", "subject", "split", "id")] = {}
    use: Annotated[Names, Field(description="the only columns that are features, if any are listed")] = []
    ignore: Annotated[Names, Field(description="columns that are no features")] = []
    keep: Annotated[Names, Field(description="columns that are features, although they look like an id or a leak")] = []
    categories: Annotated[Names, Field(description="columns that hold categories, whatever they look like")] = []
    fill: Annotated[Names, Field(description="columns whose empty cells take the value of their subject's rows")] = []
    missing: Annotated[
        Distinct[Name],
        in_words("a list of texts or numbers"),
        Field(description="further cells that mean unknown, such as -999 or n.d."),
    ] = []
    detection_limits: Annotated[
        Annotated[str, one_of(DETECTION_LIMITS)] | None,
        Field(description="what <2 counts as: 1, 2, 0 or a gap. >9 counts as 9, or also as a gap"),
    ] = None
    breakdown: Breakdown = []
    no_subjects: NoSubjects = False

    def problems(self) -> Iterator[Problem]:
        if self.no_subjects and "subject" in self.columns:
            yield contradicts_no_subjects("columns")
        for setting in _OF_OWN_COLUMNS if self.features else ():
            if getattr(self, setting):
                yield Problem("it is for the table's own columns, which `features` replaces. Remove one.", (setting,))

    def preview(self) -> Preview:
        listing = self.read()
        refuse(listing.problems)
        return self.preview_of(listing)

    def read(self) -> TableListing:
        """The rows, renamed and checked, and what each column holds. No number is read yet."""
        header, columns, records = self._opened()
        subject = next((column for column in columns if column.role is Role.SUBJECT), None)
        listing = TableListing(has_subjects=bool(subject) and not self.no_subjects, columns=columns)
        breakdown = breakdown_keys(self.breakdown, header.titles, self.path)
        listing.take_in(header, records, breakdown, labels_left_out(self.rename), self.missing)
        if subject and self.no_subjects:
            subject.leave_out("as `no_subjects` is set")
            listing.notes.append(f"The column {subject.title!r} is not used, as `no_subjects` is set.")
        if self.features:
            listing.problems += self._count_problems(len(listing.entries))
            known = [column.key for column in columns if column.reason != _BESIDE_AN_ARRAY or not column.title]
            listing.unused = unused_columns(header.titles, known)
        if self.fill:
            listing.leave_out_rows_that_only_fill(self._opened()[2])
        apply_renaming(listing, self.rename, self.path)
        if not listing.features and not self.features:
            sheet = f" on the sheet {header.reading.sheet!r}. {ONE_SHEET}" if header.reading.sheet else "."
            remedy = "Add them, or name a .npy file in `features`."
            raise InputError(" ".join([f"{self.path} has no columns of features{sheet}", remedy, *listing.notes]))
        if not listing.has_subjects and not self.no_subjects:
            listing.take_shared_ids_for_subjects()
        for entry in listing.entries:
            entry.path = entry.path or str(entry.position + 1)
        listing.problems[:0] = empty_labels(listing)
        check_text(listing, self.rename, self.path)
        lacks_labels = listing.problems and any(entry.label.lower() in NO_CATEGORY for entry in listing.entries)
        if (
            lacks_labels
            and not self.fill
            and (cause := on_labels_that_stand_once(self.path, self._opened()[2], columns))
        ):
            listing.problems = [cause]
        return listing

    def preview_of(self, listing: TableListing) -> Preview:
        files = [self.path, self.features] if self.features else [self.path]
        columns = numbered(open_array(self.features).shape[1]) if self.features else listing.feature_names
        return Preview(
            listing.rows(),
            digest(content_digests(files, self.path), columns, listing.content()),
            split_problems=split_problems(listing),
            columns=columns,
            categories={column.title: column.categories for column in listing.features if column.categories},
            unused=listing.unused,
        )

    def bytes_per_value(self) -> int:
        return float_type(open_array(self.features)).itemsize if self.features else 8

    def feature_table(self, listing: TableListing) -> FeatureTable:
        """With the numbers as exact as they are given. NaN stands for a missing value."""
        X: Table
        renamed = {old: new for old, new in self.rename.items() if new}
        schema = replace(
            listing.schema(), renamed=renamed, missing=self.missing, detection_limits=self.detection_limits
        )
        if self.features:
            X, names = array_rows(self.features, [entry.position for entry in listing.entries]), None
        else:
            X, names = self._cells_as_numbers(listing, schema), listing.feature_names
        empty = np.flatnonzero(np.isnan(by_blocks(partial(np.fmax.reduce, axis=1), X)))
        refuse([f"{listing.entries[row].place}: all its features are missing. Remove the row." for row in empty])
        return FeatureTable(X, replace(listing.rows(), digest=row_digests(X, names)), None, names, schema)

    def unused_cells(self, listing: TableListing) -> dict[str, np.ndarray]:
        """By name, the columns that play no part in the splits, and could name subjects."""
        records = self._opened()[2]
        first = list(islice(records, SAMPLE))
        unused = (each for each in listing.columns if each.role in (Role.UNUSED, Role.BREAKDOWN, Role.ID))
        columns = list(islice((each for each in unused if not _has_fractions(each, first)), _MOST_UNUSED))
        if not columns:
            return {}
        cells = [[record.cell(column.position) for column in columns] for record in chain(first, records)]
        kept = np.array([cells[entry.position] for entry in listing.entries], object)
        return {column.name: own for column, own in zip(columns, kept.T, strict=True)}

    def _cells_as_numbers(self, listing: TableListing, schema: TableSchema) -> np.ndarray:
        header, _, records = self._opened()
        entries, positions = listing.entries, [column.position for column in listing.features]
        kept = {entry.position for entry in entries}
        rows = ([each.cells[at] for at in positions] for position, each in enumerate(records) if position in kept)
        reader = FeatureReader(listing.feature_names, schema, header.reading.separator)
        X, done, faults = np.empty((len(entries), len(positions))), 0, dict[str, str]()
        for cells in in_pieces(rows, len(positions)):
            place = partial(_place_of, entries[done : done + len(cells)])
            piece = reader.read(list(zip(*cells, strict=True)), place)
            for odd in piece.faults:  # the first of each column
                if odd.feature not in faults:
                    faults[odd.feature] = f"{place(odd.row)}: {odd.fault()}{odd.settings_for_it()}"
            X[done : done + len(cells)], done = piece.X, done + len(cells)
        refuse(list(faults.values()))
        reader.require_clear_marks()
        return X

    def _count_problems(self, rows: int) -> list[str]:
        vectors = len(open_array(str(self.features)))
        if vectors == rows:
            return []
        return [f"{self.features} has {vectors} rows, but {self.path} has {rows}. Give one for each, in that order."]

    def _streamed(self) -> tuple[Header, Iterator[Record]]:
        otherwise_used = [*self.ignore, *self.keep, *self.breakdown]
        wanted = Wanted(("label",), ("subject", "split", *ID_KEYS), self.columns, otherwise_used, any_will_do=ID_KEYS)
        return stream_table(Path(self.path), wanted, OF_FEATURES, Arrangement(self.sheet, self.transposed, self.header))

    def _opened(self) -> tuple[Header, list[Column], Iterator[Record]]:
        header, records = self._streamed()
        if not self.transposed:
            _refuse_a_row_of_labels(header)
        first = list(islice(records, SAMPLE))
        settings = {setting: getattr(self, setting) for setting in ("use", "ignore", "breakdown", "categories")}
        settings |= {"keep": [] if self.features else self.keep, "columns": list(self.columns)}
        columns = with_roles(header, first, settings, self.no_subjects)
        for column in columns if self.features else ():
            if column.role is Role.FEATURE:
                column.leave_out(_BESIDE_AN_ARRAY)
        if not self.fill:
            return header, columns, chain(first, records)
        subject = next((each for key in ("subject", "id") for each in columns if each.key == key), None)
        if subject is None:
            raise InputError(
                f"{self.path}: `fill` needs the subjects. Name their column, as in `columns: {{subject: pid}}`."
            )
        for position in Titles(list(header.titles.values())).in_setting(self.fill, "fill", self.path):
            columns[position].is_filled = True
        to_fill = {column.position: column.name for column in columns if column.is_filled}
        return header, columns, filled(lambda: self._streamed()[1], subject.position, to_fill, header.place)


def _place_of(entries: list[Entry], row: int) -> str:
    return entries[row].place


def _has_fractions(column: Column, records: list[Record]) -> bool:
    """Nearly all of them different, as measurements are."""
    values = plain_numbers([record.cell(column.position) for record in records])
    return any(value % 1 for value in values) and len(set(values)) > 0.9 * len(values)


def _refuse_a_row_of_labels(header: Header) -> None:
    """It begins with `label`, and so looks like a header."""
    first, *others = header.titles
    titles = [title for key in others if (title := header.titles[key])]
    if first == "label" and len(titles) >= 4 and len(set(titles)) <= len(titles) / 2:
        raise InputError(
            f"{header.file}: the row that begins with {header.titles[first]!r} seems to hold the labels. {TRANSPOSE}"
        )


def row_digests(X: Table, names: list[str] | None) -> np.ndarray:
    """Another table may have the same columns in another order."""
    by_name = np.lexsort((names, list(map(column_key, names)))) if names else slice(None)
    return by_blocks(lambda block: np.array([bytes_digest(row[by_name].tobytes()) for row in block]), X)
