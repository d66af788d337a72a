"""Tables as spreadsheets save them. Every cell stays text."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, product
from pathlib import Path
from typing import NamedTuple

from lvqflow.core.errors import InputError, nearest, refuse

MAX_BYTES, MAX_ROWS = 100_000_000, 500_000
_SEPARATORS = ",;\t|"
_MOST_TITLE_LINES = 50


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
        return path, self.file.parent / path


@dataclass(frozen=True)
class Table:
    titles: dict[str, str]  # each column's key, and its header as typed
    rows: list[Row]


class Record(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Header:
    file: Path
    separator: str
    titles: dict[str, str]  # as in a Table

    @property
    def width(self) -> int:
        """Up to the last column that has a title."""
        return max((position + 1 for position, title in enumerate(self.titles.values()) if title), default=0)

    def row(self, record: Record) -> Row:
        return Row(self.file, record.line, dict(zip(self.titles, record.cells, strict=False)))


def is_file(path: Path | str) -> bool:
    try:
        return Path(path).is_file()
    except OSError:  # a name too long to be a file's
        return False


def read_table(file: Path, required: Sequence[str]) -> Table:
    """Read the rows below the first line that has the required columns."""
    header, records = stream_table(file, required, MAX_BYTES)
    rows = [header.row(record) for record in records]
    used = {key: title for key, title in header.titles.items() if title or any(row[key] for row in rows)}
    return Table(used, rows)


def stream_table(file: Path, required: Sequence[str], most_bytes: int) -> tuple[Header, Iterator[Record]]:
    """The same row by row, for a table that is too large to hold as text."""
    lines = text_lines(file, most_bytes)
    top = list(islice(lines, _MOST_TITLE_LINES))
    first, separator = _find_header(file, top, required)
    records = _records(file, chain(top[first:], lines), first, separator)
    _, titles = next(records)
    keys = [column_key(title) or f"#{position + 1}" for position, title in enumerate(titles)]
    refuse([f"{file}, row {first + 1}: the column {key!r} stands twice. Remove one." for key in _repeated(keys)])
    header = Header(file, separator, dict(zip(keys, titles, strict=True)))
    return header, _within_the_header(header, records)


def _within_the_header(header: Header, records: Iterable[Record]) -> Iterator[Record]:
    width, problems, is_empty = header.width, [], True
    for record in records:
        is_empty = False
        if any(record.cells[width:]):
            remedy = f"Put a cell that contains {header.separator!r} in quotes."
            problems.append(f"{header.file}, row {record.line}: it has more cells than the header. {remedy}")
        else:
            yield record
    refuse(problems)
    if is_empty:
        raise InputError(f"{header.file} has no rows below its header. Add one for each entry.")


def require_file(file: Path) -> None:
    if not is_file(file):
        raise InputError(f"{file} is not a file. Paths in the config are relative to the working directory.")


def text_lines(file: Path, most_bytes: int) -> Iterator[str]:
    require_file(file)
    if file.stat().st_size > most_bytes:
        raise InputError(f"{file} is larger than the limit of {most_bytes // 10**6} MB. Split the data set.")
    count = 0
    try:
        with file.open(encoding="utf-8-sig") as text:
            for count, line in enumerate(text, 1):
                if count > MAX_ROWS + _MOST_TITLE_LINES:
                    raise InputError(f"{file} has more rows than the limit of {MAX_ROWS:,}. Split the data set.")
                yield line
    except UnicodeDecodeError as error:
        row = count + error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f'{file}, row {row}: this is not UTF-8 text. Save the table as "CSV UTF-8".') from error
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. Check its permissions.") from error


def column_key(title: str) -> str:
    return re.sub(r"[\s_-]+", "_", title.strip().lower())


def _repeated(keys: list[str]) -> list[str]:
    return sorted(key for key, count in Counter(keys).items() if count > 1)


def _find_header(file: Path, lines: list[str], required: Sequence[str]) -> tuple[int, str]:
    """The first line that has the most of the required columns, and its separator."""
    best_merit, number, separator, keys = (-1, False), 0, ",", list[str]()
    for (position, line), candidate in product(enumerate(lines), _SEPARATORS):
        cells = [column_key(cell.strip().strip('"')) for cell in line.split(candidate)]
        merit = len(set(required) & set(cells)), sum(map(bool, cells)) > 1
        if merit > best_merit:
            best_merit, number, separator, keys = merit, position, candidate, cells
        if best_merit == (len(required), True):
            break
    if missing := [column for column in required if column not in keys]:
        found = ", ".join(repr(key[:40]) for key in keys[:12] if key) or "nothing"
        hint = " For images without subjects, set `no_subjects: true`." if missing == ["subject"] else ""
        raise InputError(
            f"{file}: no header row has the column {' or '.join(map(repr, missing))}. Row {number + 1} has {found}. "
            f"Name the columns {', '.join(required)}, and part them by commas, semicolons or tabs.{hint}"
        )
    return number, separator


def _records(file: Path, lines: Iterable[str], first: int, separator: str) -> Iterator[Record]:
    padding = re.compile(f'" +(?={re.escape(separator)}|$)')
    unpadded = (padding.sub('"', line) for line in lines)
    reader, line = csv.reader(unpadded, delimiter=separator, skipinitialspace=True, strict=True), first + 1
    try:
        for record in reader:
            cells = [cell.strip() for cell in record]
            if any(cells):
                yield Record(line, cells)
            line = first + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{file}, row {line}: cannot be read ({error}). Check the quotation marks.") from error


def empty_cells(rows: Iterable[Row], columns: Sequence[str]) -> list[str]:
    return [
        f"{row.place}: {column} is empty. Fill it in, or remove the row."
        for row in rows
        for column in columns
        if not row[column]
    ]


def missing_image(row: Row, column: str = "path") -> list[str]:
    path, file = row.image(column)
    if not path or is_file(file):
        return []
    return [f"{row.place}: there is no file {path!r}. Paths are relative to the table's folder, and case matters."]


def unused_columns(titles: Mapping[str, str], known: Sequence[str]) -> list[str]:
    notes = []
    for key, title in titles.items():
        if key not in known:
            note = f"The column {title or key!r} is not used."
            if meant := nearest(key, known):
                note += f" Did you mean {meant!r}?"
            notes.append(note)
    return notes
