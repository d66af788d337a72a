"""The user's own features: the columns of a table, or a NumPy array with a row for each of a table's."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from lvqflow.core.blocks import Table, by_blocks
from lvqflow.core.bounds import Distinct, Text, UserPath
from lvqflow.core.errors import InputError, Problem, listed, refuse
from lvqflow.core.fingerprint import bytes_digest, digest
from lvqflow.core.samples import TEST, TRAIN, FeatureTable
from lvqflow.data.checks import apply_renaming, check_text
from lvqflow.data.columns import SAMPLE, Breakdown, column_titles, entry_of, holds_measurements, named_columns
from lvqflow.data.layouts.base import LabelledLayout, Location, NoSubjects, Preview, contradicts_no_subjects
from lvqflow.data.listing import Entry, Listing, split_problems
from lvqflow.data.numbers import NumberReader, array_rows, float_type, open_array
from lvqflow.data.records import Record
from lvqflow.data.table import INDEX_COLUMN, Header, Row, Wanted, column_key, empty_cells, stream_table, unused_columns
from lvqflow.storage.digests import content_digests

FEATURE_SET = "table"
MAX_BYTES = 1_000_000_000
_ID_COLUMNS = ("id", "path")
_MOST_UNUSED = 50  # columns that are searched for subjects


@dataclass(frozen=True)
class _Columns:
    """By their keys."""

    text: dict[str, int]  # the position of each that is no feature
    features: dict[str, int]
    id: str  # empty if the rows are only numbered
    breakdown: list[str]
    ignored: list[str]


class NumberTable(LabelledLayout):
    preset = "table"

    path: Location
    features: Annotated[
        UserPath | None,
        Field(description="a .npy file with a row for each of the table's, in place of its own columns"),
    ] = None
    columns: Annotated[dict[str, str], *column_titles("label", "subject", "split", "id")] = {}
    ignore: Annotated[Distinct[Text], Field(description="columns that are no features")] = []
    keep: Annotated[
        Distinct[Text], Field(description="columns that are features, although they look like an id or a leak")
    ] = []
    breakdown: Breakdown = []
    no_subjects: NoSubjects = False

    def problems(self) -> Iterator[Problem]:
        if self.no_subjects and "subject" in self.columns:
            yield contradicts_no_subjects("columns")

    def preview(self) -> Preview:
        listing = self.read()
        refuse(listing.problems)
        return self.preview_of(listing)

    def read(self) -> Listing:
        """The rows, renamed and checked, without their numbers."""
        header, columns, records = self._opened()
        listing = Listing(has_subjects="subject" in columns.text and not self.no_subjects)
        required = ["label", "subject"] if listing.has_subjects else ["label"]
        width = 0 if self.features else max(columns.features.values()) + 1
        for position, (line, cells) in enumerate(records):
            own_cells = {key: cells[column] for key, column in columns.text.items() if column < len(cells)}
            row = Row(header.file, line, own_cells)
            entry = entry_of(row, row[columns.id], "", columns.breakdown)
            entry.position = position
            if not listing.has_subjects:
                entry.subject = str(position + 1)
            listing.entries.append(entry)
            listing.problems += empty_cells([row], required)
            if len(cells) < width:
                remedy = "Give each column a cell, which may be empty."
                listing.problems.append(f"{row.place}: it has fewer cells than the header. {remedy}")
        listing.notes += header.notes
        if self.no_subjects and "subject" in columns.text and "subject" not in columns.ignored:
            listing.notes.append(f"The column {header.titles['subject']!r} is not used, as `no_subjects` is set.")
        if self.features:
            listing.problems += self._count_problems(len(listing.entries))
            listing.unused = unused_columns(
                {key: header.titles[key] for key in (*columns.text, *columns.features)}, list(columns.text)
            )
        apply_renaming(listing, self.rename, self.path)
        if not listing.has_subjects and not self.no_subjects and columns.id in _ID_COLUMNS:
            _take_shared_ids_for_subjects(listing, header.titles[columns.id], columns.id == "id")
        for entry in listing.entries:
            entry.path = entry.path or str(entry.position + 1)
        check_text(listing, self.rename, self.path)
        return listing

    def preview_of(self, listing: Listing) -> Preview:
        files = [self.path, self.features] if self.features else [self.path]
        if self.features:
            columns = [f"#{number + 1}" for number in range(open_array(self.features).shape[1])]
        else:
            columns = list(self._opened()[1].features)
        content = digest(content_digests(files, self.path), columns, listing.content())
        problems = split_problems(listing)
        return Preview(listing.rows(), content, split_problems=problems, columns=columns, unused=listing.unused)

    def bytes_per_value(self) -> int:
        return float_type(open_array(self.features)).itemsize if self.features else 8

    def feature_table(self, listing: Listing) -> FeatureTable:
        """With the numbers as exact as they are given. NaN stands for a missing value."""
        X: Table
        if self.features:
            X, names = array_rows(self.features, [entry.position for entry in listing.entries]), None
        else:
            X, names = self._cells_as_numbers(listing.entries)
        empty = np.flatnonzero(np.isnan(by_blocks(partial(np.fmax.reduce, axis=1), X)))
        refuse([f"{listing.entries[row].place}: all its features are missing. Remove the row." for row in empty])
        return FeatureTable(X, replace(listing.rows(), digest=row_digests(X, names)), None, names)

    def unused_cells(self, listing: Listing) -> dict[str, np.ndarray]:
        """By title, the columns that are no features, and play no part in the splits."""
        header, columns, records = self._opened()
        keys = [*columns.ignored, *columns.breakdown, *[columns.id] * (columns.id in _ID_COLUMNS)]
        unused = {key: columns.text[key] for key in keys if key not in ("label", "subject", "split")}
        unused |= columns.features if self.features else {}
        positions = dict(islice(unused.items(), _MOST_UNUSED))
        if not positions:
            return {}
        cells = [[row[at] if at < len(row) else "" for at in positions.values()] for _, row in records]
        kept = np.array([cells[entry.position] for entry in listing.entries], object)
        return {header.titles[key]: column for key, column in zip(positions, kept.T, strict=True)}

    def _cells_as_numbers(self, entries: list[Entry]) -> tuple[np.ndarray, list[str]]:
        header, columns, records = self._opened()
        names = [header.titles[key] for key in columns.features]
        row_of = {entry.position: row for row, entry in enumerate(entries)}
        X, reader = np.empty((len(entries), len(names))), NumberReader(names, header.separator)
        for position, (_, cells) in enumerate(records):
            if position in row_of:
                row = row_of[position]
                X[row] = reader.read([cells[column] for column in columns.features.values()], entries[row].place)
        reader.finish()
        return X, names

    def _count_problems(self, rows: int) -> list[str]:
        vectors = len(open_array(str(self.features)))
        if vectors == rows:
            return []
        return [f"{self.features} has {vectors} rows, but {self.path} has {rows}. Give one for each, in that order."]

    def _opened(self) -> tuple[Header, _Columns, Iterator[Record]]:
        optional = ("subject", "split", *_ID_COLUMNS)
        wanted = Wanted(("label",), optional, self.columns, otherwise_used=[*self.ignore, *self.keep, *self.breakdown])
        header, records = stream_table(Path(self.path), wanted, MAX_BYTES)
        breakdown = named_columns(self.breakdown, header.titles, "breakdown", self.path)
        ignored = named_columns(self.ignore, header.titles, "ignore", self.path)
        first = list(islice(records, SAMPLE))
        identifiers = [*_ID_COLUMNS, *filter(INDEX_COLUMN.fullmatch, header.titles)]
        set_aside = {"label", *self.columns, *breakdown, *ignored}
        kept = [] if self.features else named_columns(self.keep, header.titles, "keep", self.path)
        remedy = "Take it out of `keep`, or of the setting that gives it another role."
        refuse([f"{self.path}: {header.titles[key]!r} is no feature. {remedy}" for key in kept if key in set_aside])
        measured = self._measured(header, first, set_aside.union(kept))
        no_features = set_aside | ({"subject", "split", *identifiers} - {*kept, *measured})
        text, features = {}, {}
        for position, (key, title) in enumerate(islice(header.titles.items(), header.width)):
            if key.strip() in no_features:  # a `label` that made way for another column is no feature either
                text[key] = position
            elif title:
                features[key] = position
            else:
                raise InputError(f"{self.path}: column {position + 1} has no title. Give it one, or remove it.")
        if not features and not self.features:
            raise InputError(f"{self.path} has no columns of features. Add them, or name a .npy file in `features`.")
        id_column = next((key for key in identifiers if key in text), "")
        return header, _Columns(text, features, id_column, breakdown, ignored), chain(first, records)

    def _measured(self, header: Header, records: list[Record], settled: set[str]) -> list[str]:
        """The columns whose values contradict the role that their title suggests."""
        measured = []
        for position, (key, title) in enumerate(header.titles.items()):
            if key in settled or key not in ("subject", "split", "index", *_ID_COLUMNS):
                continue
            if holds_measurements(key, [cells[position] for _, cells in records if position < len(cells)]):
                as_role = f"`columns: {{{'id' if key in ('path', 'index') else key}: {title}}}`"
                if key == "subject" and not self.no_subjects:
                    raise InputError(
                        f"{self.path}: the column {title!r} is titled as subjects, but holds fractions. If it names "
                        f"them, set {as_role} for the data set. If it is a feature, set `keep: [{title}]`."
                    )
                header.notes.append(
                    f"The column {title!r} holds measurements, and no {key}. If it does, set {as_role}."
                )
                measured.append(key)
        return measured


def _take_shared_ids_for_subjects(listing: Listing, title: str, names_subjects: bool) -> None:
    """Rows of one id or file belong together. The parts of a given split may each be numbered by themselves."""
    entries = [entry for entry in listing.entries if entry.path]
    within_parts = Counter((entry.split in (TRAIN, TEST) and entry.split, entry.path) for entry in entries)
    if max(within_parts.values(), default=0) < 2:
        return
    for entry in listing.entries:
        entry.subject = entry.path or f"row {entry.position + 1}"
    listing.has_subjects = names_subjects
    shared = [name for name, count in Counter(entry.path for entry in entries).items() if count > 1]
    listing.notes += listed(f"Rows that share their {title!r} count as one subject", shared)


def row_digests(X: Table, names: list[str] | None) -> np.ndarray:
    """Another table may have the same columns in another order."""
    by_name = np.argsort(list(map(column_key, names))) if names else slice(None)
    return by_blocks(lambda block: np.array([bytes_digest(row[by_name].tobytes()) for row in block]), X)
