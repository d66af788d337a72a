"""The sheets of an Excel workbook, by openpyxl."""

import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import cache, partial
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import ZipFile

from lvqflow.core.errors import InputError
from lvqflow.data.formats.records import Reading, Record

if TYPE_CHECKING:
    from openpyxl import Workbook
    from openpyxl.cell import ReadOnlyCell
    from openpyxl.worksheet._read_only import ReadOnlyWorksheet

UNCALCULATED = "(a formula without a value)"  # what such a cell reads as
CALCULATE = "Open the workbook in a spreadsheet program and save it, so that its formulas get values."
SAVE_AGAIN = 'Save it as .xlsx without a password, or as "CSV UTF-8".'
_MOST_PACKING, _ALWAYS_UNPACKED_BYTES, _MOST_UNPACKED_BYTES = 50, 100_000_000, 1_000_000_000


def sheets_of(file: Path) -> list[Reading]:
    """The visible ones."""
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

    return [
        Reading.of(partial(_sheet_records, file, partial(rows_as_text, sheet)), sheet=sheet.title) for sheet in visible
    ]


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
    rows, width = rows_from(max(first, 1)), 0
    while True:
        with _as_workbook_error(file):
            line, cells = next(rows, (0, []))
        if not line:
            return
        if any(cells):
            width = width or len(cells)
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
        raise InputError(f"{file} cannot be read as a workbook ({error}). {SAVE_AGAIN}") from error
