"""Tables as spreadsheets save them. Every cell stays text."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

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
        return text if column == "path" else unicodedata.normalize("NFC", text)

    def image(self) -> tuple[str, Path]:
        """The `path` cell with forward slashes, and the file that it names."""
        path = self["path"]
        if "\\" in path and not is_file(self.file.parent / path):
            path = path.replace("\\", "/")
        return path, self.file.parent / path


@dataclass(frozen=True)
class Table:
    titles: dict[str, str]  # each column's key, and its header as typed
    rows: list[Row]


def is_file(path: Path | str) -> bool:
    try:
        return Path(path).is_file()
    except OSError:  # a name too long to be a file's
        return False


def read_table(file: Path, required: Sequence[str]) -> Table:
    """Read the rows below the first line that has the required columns."""
    lines = io.StringIO(_read_text(file), newline=None).readlines()
    if len(lines) > MAX_ROWS + _MOST_TITLE_LINES:
        raise InputError(f"{file} has {len(lines):,} rows, and the limit is {MAX_ROWS:,}. Split the data set.")
    first, separator = _find_header(file, lines[:_MOST_TITLE_LINES], required)
    (_, header), *records = _records(file, lines, first, separator)
    keys = [_key(title) or f"#{position + 1}" for position, title in enumerate(header)]
    refuse([f"{file}, row {first + 1}: the column {key!r} stands twice. Remove one." for key in _repeated(keys)])
    width = max((position + 1 for position, title in enumerate(header) if title), default=0)
    refuse(
        [
            f"{file}, row {line}: it has more cells than the header. Put a cell that contains {separator!r} in quotes."
            for line, cells in records
            if any(cells[width:])
        ]
    )
    if not records:
        raise InputError(f"{file} has no rows below its header. Add one for each entry.")
    rows = [Row(file, line, dict(zip(keys, cells, strict=False))) for line, cells in records]
    used = {key: title for key, title in zip(keys, header, strict=True) if title or any(row[key] for row in rows)}
    return Table(used, rows)


def _read_text(file: Path) -> str:
    if not is_file(file):
        raise InputError(f"{file} is not a file. Paths in the config are relative to the working directory.")
    if file.stat().st_size > MAX_BYTES:
        raise InputError(f"{file} is larger than the limit of {MAX_BYTES // 10**6} MB. Split the data set.")
    try:
        return file.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        row = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f'{file}, row {row}: this is not UTF-8 text. Save the table as "CSV UTF-8".') from error
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. Check its permissions.") from error


def _key(title: str) -> str:
    return re.sub(r"[\s_-]+", "_", title.strip().lower())


def _repeated(keys: list[str]) -> list[str]:
    return sorted({key for key in keys if keys.count(key) > 1})


def _find_header(file: Path, lines: list[str], required: Sequence[str]) -> tuple[int, str]:
    splits = [
        (number, separator, [_key(cell.strip().strip('"')) for cell in line.split(separator)])
        for number, line in enumerate(lines)
        for separator in _SEPARATORS
    ]

    def merit(split: tuple[int, str, list[str]]) -> tuple[int, bool]:
        return len(set(required) & set(split[2])), sum(map(bool, split[2])) > 1

    number, separator, keys = max(splits, key=merit, default=(0, ",", []))
    if missing := [column for column in required if column not in keys]:
        found = ", ".join(repr(key[:40]) for key in keys[:12] if key) or "nothing"
        hint = " For images without subjects, set `no_subjects: true`." if missing == ["subject"] else ""
        raise InputError(
            f"{file}: no header row has the column {' or '.join(map(repr, missing))}. Row {number + 1} has {found}. "
            f"Name the columns {', '.join(required)}, and part them by commas, semicolons or tabs.{hint}"
        )
    return number, separator


def _records(file: Path, lines: list[str], first: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    unpadded = (re.sub(f'" +(?={re.escape(separator)}|$)', '"', line) for line in lines[first:])
    reader, line = csv.reader(unpadded, delimiter=separator, skipinitialspace=True, strict=True), first + 1
    try:
        for record in reader:
            cells = [cell.strip() for cell in record]
            if any(cells):
                yield line, cells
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


def missing_image(row: Row) -> list[str]:
    path, file = row.image()
    if not path or is_file(file):
        return []
    return [f"{row.place}: there is no file {path!r}. Paths are relative to the table's folder, and case matters."]


def unused_columns(table: Table, known: Sequence[str]) -> list[str]:
    notes = []
    for key, title in table.titles.items():
        if key not in known:
            note = f"The column {title or key!r} is not used."
            if meant := nearest(key, known):
                note += f" Did you mean {meant!r}?"
            notes.append(note)
    return notes
