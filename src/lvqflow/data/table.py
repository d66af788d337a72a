"""The rows below a table's header. Every cell stays text."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from lvqflow.core.errors import InputError, nearest, refuse
from lvqflow.data.files import OF_A_LIST, Limits, is_file, require_few_rows
from lvqflow.data.formats import readings
from lvqflow.data.formats.records import Reading, Record
from lvqflow.data.header import Arrangement, Wanted, column_keys, find_header
from lvqflow.data.numbers import is_beyond_a_limit, is_number, is_value

INDEX_COLUMN = re.compile(  # as pandas and R leave them behind
    r"#1|index|level_0|unnamed:_\d+(\.\d+)*|\.\.\.\d+|_index_level_\d+_"
)
TOO_FEW_CELLS = "it has fewer cells than the header. Give each column a cell, which may be empty."
_TOTALS = ("total", "totals", "total:", "grand total", "sum", "summe", "gesamt")
_MOST_NAMED = 5


class NoRows(InputError):
    """A table has only its header."""


@dataclass(frozen=True)
class Row:
    file: Path
    line: int
    cells: dict[str, str]  # by column key; a short row lacks its last columns
    unit: str = "row"

    @property
    def place(self) -> str:
        return f"{self.file}, {self.unit} {self.line}"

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
    reading: Reading

    def place(self, line: int) -> str:
        return f"{self.file}, {self.reading.unit} {line}"

    def row(self, record: Record) -> Row:
        return Row(self.file, record.line, dict(zip(self.titles, record.cells, strict=False)), self.reading.unit)


def read_table(file: Path, wanted: Wanted, arrangement: Arrangement | None = None) -> Table:
    """Read the rows below the line that has the required columns."""
    header, records = stream_table(file, wanted, OF_A_LIST, arrangement)
    rows = [header.row(record) for record in records]
    filled = {key for row in rows for key, cell in row.cells.items() if cell}
    return Table({key: title for key, title in header.titles.items() if title or key in filled}, rows, header.notes)


def stream_table(
    file: Path, wanted: Wanted, limits: Limits, arrangement: Arrangement | None = None
) -> tuple[Header, Iterator[Record]]:
    """The same row by row, for a table that is too large to hold as text."""
    notes = list[str]()
    reading, found, wanted = find_header(file, readings(file, limits, notes), wanted, arrangement, notes)
    header, records = below_header(file, reading, found.line, wanted, limits, notes)
    return header, _without_problems(header, records)


def below_header(
    file: Path, reading: Reading, line: int, wanted: Wanted, limits: Limits, notes: list[str]
) -> tuple[Header, Iterator[Record]]:
    """A record may have a problem."""
    records = reading.from_line(line)
    titles = next(records).cells
    below = [record for record in reading.top if record.line > line]
    if _have_row_names(reading, below, len(titles)):
        titles = ["", *titles]
    elif not reading.separator:  # a sheet's cells cannot slip into another column
        titles = titles + [""] * (max((len(record.cells) for record in below), default=0) - len(titles))
    keys = column_keys(f"{file}, {reading.unit} {line}", Record(line, titles), wanted, notes)
    header = Header(file, dict(zip(keys, titles, strict=True)), notes, reading)
    records = _without_remarks(header, records, below)
    return header, _within_the_header(header, records, reading.usual_width(below=line)[0], limits)


def _have_row_names(reading: Reading, rows: Sequence[Record], titles: int) -> bool:
    """R gives them no title. Among commas they have to be in quotes, since a decimal comma also adds a cell."""
    if not reading.separator or not rows or any(len(row.cells) != titles + 1 for row in rows):
        return False
    if reading.separator == "," and any(row.line not in reading.quoted_lines for row in rows):
        return False
    return any(row.cells[-1] for row in rows) and len({row.cells[0] for row in rows}) == len(rows)


def _without_remarks(header: Header, records: Iterator[Record], top: Sequence[Record]) -> Iterator[Record]:
    """A first row of units and a last row of totals are no samples. Nor is the end of a Markdown code block."""
    if len(top) > 1 and _holds_units(top[0], top[1:]):
        header.notes.append(f"{header.place(next(records).line)} holds units, and is left out.")
    last, is_a_name = None, False
    for record in records:
        if last:
            is_a_name = is_a_name or last.cells[0].lower() in _TOTALS
            yield last
        last = record
    if not last or (last.filled == 1 and last.cells[0] == "```"):
        return
    if not is_a_name and last.cells[0].lower() in _TOTALS and all(map(is_number, filter(None, last.cells[1:]))):
        header.notes.append(f"{header.place(last.line)} holds totals, and is left out.")
    else:
        yield last


def _holds_units(first: Record, others: Sequence[Record]) -> bool:
    """It has a word above each column that it fills, and all of those hold numbers."""
    if any(is_value(cell) or is_beyond_a_limit(cell) for cell in filter(None, first.cells)):
        return False
    columns = ([row.cell(at) for row in others] for at, cell in enumerate(first.cells) if cell)
    return all(any(map(is_number, cells)) and all(map(is_value, cells)) for cells in columns)


def _within_the_header(header: Header, records: Iterable[Record], usual: int, limits: Limits) -> Iterator[Record]:
    """`usual` is the number of cells that most rows have. In a longer one, a separator may have parted a cell."""
    titled = max((position + 1 for position, title in enumerate(header.titles.values()) if title), default=0)
    separator, count = header.reading.separator, 0
    width = max(titled, min(len(header.titles), usual)) if separator else len(header.titles)
    too_many = f"it has more cells than the header. Put a cell that contains {separator!r} in quotes."
    beyond = f"{header.file} has cells to the right of its last column, which are not used."
    for count, record in enumerate(records, 1):
        require_few_rows(header.file, count, limits)
        if len(record.cells) > width and any(record.cells[titled if separator else width :]):
            if separator:
                record = record._replace(problem=f"{header.place(record.line)}: {too_many}")
            elif beyond not in header.notes:
                header.notes.append(beyond)
        yield record
    if not count:
        raise NoRows(f"{header.file} has no rows below its header. Add one for each entry.")


def _without_problems(header: Header, records: Iterable[Record]) -> Iterator[Record]:
    """They are refused together, after the last row."""
    problems, all_have_one_more = [], True
    for record in records:
        all_have_one_more = all_have_one_more and len(record.cells) == len(header.titles) + 1
        if record.problem:
            problems.append(record.problem)
        else:
            yield record
    if all_have_one_more and len(problems) > 1:
        cause = "Every row has one cell more. If the first is the row's name, begin the header with `index`."
        problems.insert(0, f"{header.file}: {cause}")
    refuse(problems)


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
    unused = [key for key in titles if key not in known and not INDEX_COLUMN.fullmatch(key.strip())]
    absent, notes = [key for key in known if key not in titles], []
    for key in unused[:_MOST_NAMED]:
        notes.append(f"The column {titles[key] or key!r} is not used.")
        if meant := nearest(key, absent):
            notes[-1] += f" Did you mean {meant!r}?"
    if len(unused) > _MOST_NAMED:
        notes.append(f"Nor are {len(unused) - _MOST_NAMED:,} more columns.")
    return notes
