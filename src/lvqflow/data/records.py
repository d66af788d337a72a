"""The ways in which a file can be read as rows of cells: by each separator of a text, or each sheet of a workbook."""

import csv
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cache, partial
from io import BytesIO
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from zipfile import ZipFile

from lvqflow.core.errors import InputError
from lvqflow.data.files import MOST_TITLE_LINES, SAVE_AS_UTF_8, require_few_rows, require_within, text_lines

if TYPE_CHECKING:
    from openpyxl import Workbook
    from openpyxl.cell import ReadOnlyCell
    from openpyxl.worksheet._read_only import ReadOnlyWorksheet


_WORKBOOKS, _OTHER_WORKBOOKS = (".xlsx", ".xlsm"), (".xls", ".xlsb", ".ods", ".numbers")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", *_WORKBOOKS, *_OTHER_WORKBOOKS)
UNCALCULATED = "(a formula without a value)"  # what such a cell reads as
CALCULATE = "Open the workbook in a spreadsheet program and save it, so that its formulas get values."
_MOST_PACKING, _ALWAYS_UNPACKED_BYTES, _MOST_UNPACKED_BYTES = 50, 100_000_000, 1_000_000_000
_SEPARATORS = ",;\t|"
_SAVE_AGAIN = 'Save it as .xlsx without a password, or as "CSV UTF-8".'


class Record(NamedTuple):
    """A row that is not empty."""

    line: int
    cells: list[str]


@dataclass(frozen=True)
class Reading:
    top: list[Record]  # among which the header has to be
    from_line: Callable[[int], Iterator[Record]]  # it may be called once, and for one reading of a file
    separator: str = ""
    sheet: str = ""


def readings(file: Path, most_bytes: int, notes: list[str]) -> list[Reading]:
    if file.suffix.lower() in _OTHER_WORKBOOKS:
        raise InputError(f"{file} is a kind of workbook that lvqflow does not read. {_SAVE_AGAIN}")
    if file.suffix.lower() in _WORKBOOKS:
        require_within(file, most_bytes)
        return _sheets(file)
    lines = text_lines(file, most_bytes, notes)
    top = list(islice(lines, MOST_TITLE_LINES))
    if any("\0" in line for line in top):
        raise InputError(f"{file} is not text, or is UTF-16 without a byte order mark. {SAVE_AS_UTF_8}")
    return [
        Reading(_each_alone(top, separator), partial(_text_records, file, chain(top, lines), separator), separator)
        for separator in _SEPARATORS
    ]


def _each_alone(lines: list[str], separator: str) -> list[Record]:
    """So that a stray quotation mark in a title cannot swallow the header."""
    records = []
    for number, line in enumerate(lines, 1):
        try:
            cells = [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
        except csv.Error:  # a wide table is one huge cell by the wrong separator
            continue
        if any(cells):
            records.append(Record(number, cells))
    return records


def _text_records(file: Path, lines: Iterable[str], separator: str, first: int) -> Iterator[Record]:
    padding = re.compile(f'" +(?={re.escape(separator)}|$)')
    unpadded = (padding.sub('"', line) for line in islice(lines, first - 1, None))
    reader, line = csv.reader(unpadded, delimiter=separator, skipinitialspace=True, strict=True), first
    try:
        for record in reader:
            cells = [cell.strip() for cell in record]
            if any(cells):
                yield Record(line, cells)
            line = first + reader.line_num
    except csv.Error as error:
        raise InputError(f"{file}, row {line}: cannot be read ({error}). Check the quotation marks.") from error


def _sheets(file: Path) -> list[Reading]:
    from openpyxl import load_workbook

    @cache
    def opened(values: bool) -> "Workbook":
        """openpyxl gives either the formulas or their values."""
        workbook = load_workbook(BytesIO(content), read_only=True, data_only=values)  # leaves no file open
        for sheet in workbook.worksheets:
            sheet.reset_dimensions()  # some programs record them wrongly
        return workbook

    with _as_workbook_error(file):
        content = file.read_bytes()
        archive = ZipFile(BytesIO(content))
    _require_modest_content(file, sum(member.file_size for member in archive.infolist()), len(content))
    with _as_workbook_error(file):
        visible = [sheet for sheet in opened(False).worksheets if sheet.sheet_state == "visible"]
        # A program that cannot calculate asks for it on opening, and may store 0 until then.
        settings = b"".join(archive.read(name) for name in archive.namelist() if name.endswith("/workbook.xml"))
    no_value = (None, 0) if b'fullCalcOnLoad="1"' in settings else (None,)

    def rows_as_text(sheet: "ReadOnlyWorksheet", first: int) -> Iterator[tuple[int, list[str]]]:
        values = None
        for line, row in enumerate(sheet.iter_rows(min_row=first), first):
            if values is None and any(cell.data_type == "f" for cell in row):
                values = opened(True)[sheet.title].iter_rows(min_row=line)
            texts = []
            for cell, value in zip(row, next(values) if values else row, strict=True):
                lacks_value = cell.data_type == "f" and value.data_type == "n" and value.value in no_value
                texts.append(UNCALCULATED if lacks_value else _as_text(value))
            yield line, texts

    sheets = []
    for sheet in visible:
        records = partial(_sheet_records, file, partial(rows_as_text, sheet))
        sheets.append(Reading(list(islice(records(1), MOST_TITLE_LINES)), records, sheet=sheet.title))
    return sheets


def _require_modest_content(file: Path, unpacked: int, packed: int) -> None:
    limit = min(max(_MOST_PACKING * packed, _ALWAYS_UNPACKED_BYTES), _MOST_UNPACKED_BYTES)
    if unpacked > limit:
        raise InputError(
            f"{file} unpacks to {unpacked // 10**6:,} MB, past the limit of {limit // 10**6:,} MB for a workbook of "
            'its size. Save the table\'s sheet as "CSV UTF-8".'
        )


def _sheet_records(
    file: Path, rows_from: Callable[[int], Iterator[tuple[int, list[str]]]], first: int
) -> Iterator[Record]:
    rows, count, width = rows_from(first), 0, 0
    while True:
        with _as_workbook_error(file):
            line, cells = next(rows, (0, []))
        if not line:
            return
        if any(cells):
            count, width = count + 1, width or len(cells)
            require_few_rows(file, count)
            yield Record(line, cells + [""] * (width - len(cells)))  # a sheet does not store empty cells


def _as_text(cell: "ReadOnlyCell") -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if type(value) in (int, float) and value == int(value):
        digits = len(cell.number_format) if re.fullmatch("0+", cell.number_format) else 1  # as the id 007 is shown
        return f"{int(value):0{digits}}"
    return str(value).strip()


@contextmanager
def _as_workbook_error(file: Path) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it passes over
            yield
    except Exception as error:  # zipfile, the XML parser and openpyxl each have errors of their own
        raise InputError(f"{file} cannot be read as a workbook ({error}). {_SAVE_AGAIN}") from error
