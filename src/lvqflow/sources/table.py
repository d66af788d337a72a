"""Tables as spreadsheets save them. Every cell stays text."""

import os
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from lvqflow.core.errors import InputError, nearest, refuse
from lvqflow.sources.header import INDEX_COLUMN, Wanted, column_keys, find_header
from lvqflow.sources.records import Record, readings
from lvqflow.sources.text_files import MAX_BYTES, is_file

_MOST_NAMED = 5


@dataclass(frozen=True)
class Row:
    file: Path
    line: int
    cells: dict[str, str]  # by column key; a short row lacks its last columns

    @property
    def place(self) -> str:
        return f"{self.file}, row {self.line}"

    def __getitem__(self, column: str) -> str:
        """The cell, with accents in one form unless it has to match a file's name."""
        text = self.cells.get(column, "")
        return text if column in ("path", "mask") else unicodedata.normalize("NFC", text)

    def image(self, column: str = "path") -> tuple[str, Path]:
        """The cell with forward slashes, and the file that it names."""
        path = self[column]
        if "\\" in path and not is_file(self.file.parent / path):
            path = path.replace("\\", "/")
        return path, self.file.parent / os.path.expanduser(path)  # noqa: PTH111 - never raises


@dataclass(frozen=True)
class Table:
    titles: dict[str, str]  # each column's key, and its header as typed
    rows: list[Row]
    notes: list[str]  # on how it was read


@dataclass(frozen=True)
class Header:
    file: Path
    titles: dict[str, str]  # as in a Table
    notes: list[str]  # complete once the records are read
    separator: str  # empty for a workbook

    @property
    def width(self) -> int:
        """Up to the last column that has a title."""
        return max((position + 1 for position, title in enumerate(self.titles.values()) if title), default=0)

    def row(self, record: Record) -> Row:
        return Row(self.file, record.line, dict(zip(self.titles, record.cells, strict=False)))


def read_table(file: Path, wanted: Wanted) -> Table:
    """Read the rows below the line that has the required columns."""
    header, records = stream_table(file, wanted)
    rows = [header.row(record) for record in records]
    filled = {key for row in rows for key, cell in row.cells.items() if cell}
    return Table({key: title for key, title in header.titles.items() if title or key in filled}, rows, header.notes)


def stream_table(file: Path, wanted: Wanted, most_bytes: int = MAX_BYTES) -> tuple[Header, Iterator[Record]]:
    """The same row by row, for a table that is too large to hold as text."""
    notes = list[str]()
    reading, found = find_header(file, readings(file, most_bytes, notes), wanted)
    records = reading.from_line(found.line)
    titles = next(records)
    keys = column_keys(f"{file}, row {titles.line}", titles, wanted, notes)
    header = Header(file, dict(zip(keys, titles.cells, strict=True)), notes, reading.separator)
    remedy = "Give each column a title."
    if reading.separator:
        remedy = f"Put a cell that contains {reading.separator!r} in quotes."
    return header, _within_the_header(header, records, remedy)


def _within_the_header(header: Header, records: Iterable[Record], remedy: str) -> Iterator[Record]:
    width, problems, is_empty, all_have_one_more = header.width, [], True, True
    for record in records:
        is_empty, all_have_one_more = False, all_have_one_more and len(record.cells) == width + 1
        if any(record.cells[width:]):
            problems.append(f"{header.file}, row {record.line}: it has more cells than the header. {remedy}")
        else:
            yield record
    if all_have_one_more and len(problems) > 1:
        cause = (
            "Every row has one cell more. If the first is a row name, as R writes it, begin the header with `index`."
        )
        problems.insert(0, f"{header.file}: {cause}")
    refuse(problems)
    if is_empty:
        raise InputError(f"{header.file} has no rows below its header. Add one for each entry.")


def empty_cells(rows: Iterable[Row], columns: Sequence[str]) -> list[str]:
    return [
        f"{row.place}: {column} is empty. Fill it in, or remove the row."
        for row in rows
        for column in columns
        if not row[column]
    ]


def missing_images(rows: Sequence[Row], column: str = "path") -> list[str]:
    """The first few, and a count: a wrong folder loses them all."""
    missing = [row for row in rows if row[column] and not is_file(row.image(column)[1])]
    remedy = "Paths are relative to the table's folder, and case matters."
    problems = [f"{row.place}: there is no file {row.image(column)[0]!r}. {remedy}" for row in missing[:_MOST_NAMED]]
    if len(missing) > _MOST_NAMED:
        problems.append(f"{rows[0].file}: in all, {len(missing):,} of its {len(rows):,} rows name no file.")
    return problems


def unused_columns(titles: Mapping[str, str], known: Sequence[str]) -> list[str]:
    unused = [key for key in titles if key not in known and not INDEX_COLUMN.fullmatch(key)]
    absent, notes = [key for key in known if key not in titles], []
    for key in unused[:_MOST_NAMED]:
        notes.append(f"The column {titles[key] or key!r} is not used.")
        if meant := nearest(key, absent):
            notes[-1] += f" Did you mean {meant!r}?"
    if len(unused) > _MOST_NAMED:
        notes.append(f"Nor are {len(unused) - _MOST_NAMED:,} more columns.")
    return notes
