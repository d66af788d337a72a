"""Tables as spreadsheets save them. Every cell stays text."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lvqflow.core.errors import InputError, nearest, refuse
from lvqflow.data.files import MAX_BYTES, is_file
from lvqflow.data.records import Reading, Record, readings

INDEX_COLUMN = re.compile(r"#1|index|level_0|unnamed:_\d+(\.\d+)*|\.\.\.\d+")  # as pandas and R leave them behind
_OTHER_NAMES = {  # without spaces, underscores and points
    "path": r"(file|image|img|photo|picture)(name|path|file|filename)?|fname|relativepath",
    "subject": r"(subject|subj|participant|person|patient|identity|actor)(id|no|nr|number|name)?",
    "label": r"labels|(class|category|emotion|expression|target)(label|name)?",
    "object": r"(object|obj|item)(id|no|nr|number|name)?",
    "mask": r"mask(name|path|file|filename)",
}
_MOST_SHOWN = 12
_MOST_NAMED = 5


def column_key(title: str) -> str:
    return re.sub(r"[\s_-]+", "_", title.strip().lower())


@dataclass(frozen=True)
class Wanted:
    """The columns that a reader looks for, by their usual names."""

    required: Sequence[str]
    optional: Sequence[str] = ()
    named: Mapping[str, str] = field(default_factory=dict)  # the titles that the config's `columns` gives them
    otherwise_used: Collection[str] = ()  # titles that are no optional column under another name
    has_config: bool = True  # in which `columns` could be given

    def or_by_config(self, column: str, title: str) -> str:
        if not self.has_config:
            return ""
        return f" Or give its title in the data set's config, as in `columns: {{{column}: {title}}}`."

    def fitting(self, column: str, keys: Sequence[str]) -> list[str]:
        """The config's name comes before the usual one, and that before any other."""
        if column in self.named:
            return [key for key in keys if key == column_key(self.named[column])]
        taken = set(map(column_key, self.named.values()))
        if column in keys and column not in taken:
            return [column]
        if column not in self.required:
            taken |= set(map(column_key, self.otherwise_used))
        names = re.compile(f"{column.replace('_', '')}|{_OTHER_NAMES.get(column, '(?!)')}")
        return [key for key in keys if names.fullmatch(re.sub(r"[_.]", "", key)) and key not in taken]

    def missing(self, record: Record) -> list[str]:
        keys = _keys(record)
        return [column for column in self.required if not self.fitting(column, keys)]


def find_header(file: Path, readings: Sequence[Reading], wanted: Wanted) -> tuple[Reading, Record]:
    found = [(reading, header) for reading in readings if (header := _header_in(reading.top, wanted))]
    if not found:
        raise _no_header(file, readings, wanted)
    if len(sheets := [repr(reading.sheet) for reading, _ in found if reading.sheet]) > 1:
        raise InputError(f"{file}: the sheets {' and '.join(sheets)} could each be meant. Hide or remove all but one.")

    def merit(choice: tuple[Reading, Record]) -> tuple[int, int]:
        """A title may have the columns' names by another separator, but few rows below it have as many cells."""
        reading, header = choice
        alike = sum(len(record.cells) == len(header.cells) > 1 for record in reading.top if record.line >= header.line)
        return alike, _filled(header)

    reading, header = max(found, key=merit)
    _refuse_rows_above(file, reading.top, header, wanted)
    return reading, header


def column_keys(place: str, header: Record, wanted: Wanted, notes: list[str]) -> list[str]:
    """Each column's key. That of a wanted column is its usual name, whatever its title."""
    keys = _keys(header)
    repeated = sorted(key for key, count in Counter(keys).items() if count > 1)
    refuse([f"{place}: the column {key!r} stands twice. Remove one." for key in repeated])
    titles, renamed, problems = dict(zip(keys, header.cells, strict=True)), {}, []
    for column in (*wanted.required, *wanted.optional):
        fitting = wanted.fitting(column, keys)
        if len(fitting) > 1:
            choices = " and ".join(repr(titles[key]) for key in fitting)
            problems.append(
                f"{place}: {choices} could each be the {column}. Call one of them {column!r}."
                + wanted.or_by_config(column, titles[fitting[0]])
            )
        elif not fitting and column in wanted.named:
            problems.append(f"{place}: there is no column {wanted.named[column]!r}, which `columns` names. Check it.")
        elif fitting and fitting != [column]:
            renamed[fitting[0]] = column
            renamed.setdefault(column, f"{column} ")  # one that has the usual name makes way; no title gives this key
            if column not in wanted.named:
                notes.append(f"The column {titles[fitting[0]]!r} is taken for the {column}.")
    refuse(problems)
    return [renamed.get(key, key) for key in keys]


def _keys(record: Record) -> list[str]:
    return [column_key(title) or f"#{position + 1}" for position, title in enumerate(record.cells)]


def _filled(record: Record) -> int:
    return sum(map(bool, record.cells))


def _header_in(top: Sequence[Record], wanted: Wanted) -> Record | None:
    """The first row that has the required columns, unless it is a title that happens to name them."""
    header, between = None, list[Record]()
    for record in top:
        if header and _filled(record) <= max(map(_filled, between), default=0):
            continue
        if not wanted.missing(record) and (header is None or _is_title_above(header, record, wanted)):
            header, between = record, []
        elif header:
            between.append(record)
    return header


def _refuse_rows_above(file: Path, top: Sequence[Record], header: Record, wanted: Wanted) -> None:
    """A title that names the columns and has rows below it may be the first of two tables."""
    above = [record for record in top if record.line < header.line]
    least_cells = len(wanted.required) if "path" in wanted.required else 2  # of a row; only a path is of use alone
    for position, first in enumerate(above):
        if not wanted.missing(first) and any(_filled(below) >= least_cells for below in above[position + 1 :]):
            raise InputError(
                f"{file}: rows {first.line} and {header.line} could each be the header. "
                f"Make it one table with one header, or remove the title in row {first.line}."
            )


def _is_title_above(first: Record, second: Record, wanted: Wanted) -> bool:
    """The second could also be a row whose label is `target`, or a header that is repeated."""
    if any(second.cells[len(first.cells) :]) or _filled(first) == 1 < _filled(second):
        return True
    keys = _keys(second)
    has_numbers = any(re.fullmatch(r"[+-]?[\d.,]+", cell) for cell in second.cells)
    return set(wanted.required) <= set(keys) and keys != _keys(first) and not has_numbers


def _no_header(file: Path, readings: Sequence[Reading], wanted: Wanted) -> InputError:
    records = sorted((record for reading in readings for record in reading.top), key=lambda record: record.line)
    nearest = min(records, key=lambda row: (len(wanted.missing(row)), _filled(row) < 2), default=Record(1, []))
    missing = wanted.missing(nearest)
    sought = " or ".join(repr(wanted.named.get(column, column)) for column in missing)
    found = ", ".join(repr(title[:40]) for title in nearest.cells[:_MOST_SHOWN] if title) or "nothing"
    hint = " For images without subjects, set `no_subjects: true`." if missing == ["subject"] else ""
    return InputError(
        f"{file}: no header row has the column {sought}. Row {nearest.line} has {found}. "
        f"Name the columns {', '.join(wanted.required)}, and part them by commas, semicolons or tabs."
        f"{wanted.or_by_config(missing[0], 'Title')}{hint}"
    )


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
