"""Tables as text, by each separator that they may have."""

import csv
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path

from lvqflow.core.errors import InputError
from lvqflow.data.files import MOST_TITLE_LINES, SAVE_AS_UTF_8
from lvqflow.data.formats.records import Reading, Record
from lvqflow.data.numbers import is_number, is_value

SEPARATORS, SPACE = "\t;|,", " "  # the comma may also be a decimal mark, so it loses a tie
_LONGEST_CELL = 100_000_000


def text_readings(file: Path, lines: Iterator[str]) -> list[Reading]:
    csv.field_size_limit(_LONGEST_CELL)  # a long note in an unused column is no cause to stop
    top = list(islice(lines, MOST_TITLE_LINES))
    if top and "\0" in top[0]:
        raise InputError(f"{file} is not text, or is UTF-16 without a byte order mark. {SAVE_AS_UTF_8}")
    quoted = {number for number, line in enumerate(top, 1) if line.startswith('"')}
    return [
        Reading(
            _each_alone(top, separator),
            partial(_records, file, chain(top, lines), separator),
            separator,
            quoted_lines=quoted,
        )
        for separator in (*SEPARATORS, SPACE)
    ]


def _rows(lines: Iterable[str], separator: str, strict: bool = False, quote: str | None = '"') -> Iterator[list[str]]:
    if separator == SPACE:
        lines = (line.replace("\t", SPACE).strip() + "\n" for line in lines)
    cleaned = (line.replace("\0", "") for line in lines)  # exports of a fixed width pad with them
    for row in csv.reader(cleaned, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=strict):
        yield list(map(str.strip, row))


def _each_alone(lines: list[str], separator: str) -> list[Record]:
    """So that a stray quotation mark in a title cannot swallow the header."""
    records = (Record(number, next(_rows([line], separator), [])) for number, line in enumerate(lines, 1))
    return [record for record in records if any(record.cells)]


def _records(file: Path, lines: Iterable[str], separator: str, first: int) -> Iterator[Record]:
    """Only a row of several lines needs faultless quotation marks, since a stray one would swallow rows."""
    taken, number, width = list[str](), first, 0

    def noted() -> Iterator[str]:
        for line in islice(lines, first - 1, None):
            taken.append(line)
            yield line

    try:
        for cells in _rows(noted(), separator):
            width = width or len(cells)
            if len(taken) > 1 and (swallowed := _as_whole_rows(taken, separator, width)):
                yield from (Record(number + offset, row) for offset, row in enumerate(swallowed) if any(row))
            elif any(cells):
                yield Record(number, next(_rows(taken, separator, strict=True)) if len(taken) > 1 else cells)
            number += len(taken)
            taken.clear()
    except csv.Error as error:
        raise InputError(f"{file}, row {number}: cannot be read ({error}). Check the quotation marks.") from error


def _as_whole_rows(lines: list[str], separator: str, width: int) -> list[list[str]]:
    """If a stray quotation mark has joined lines that each fill the table, and have numbers in one column."""
    rows = []
    for line in lines:
        ways = (next(_rows([line], separator, quote=quote), []) for quote in ('"', None))
        if (row := next((cells for cells in ways if len(cells) == width or not any(cells)), None)) is None:
            return []
        rows.append(row)
    columns = zip(*filter(any, rows), strict=True)
    return rows if any(is_number(cells[0]) and all(map(is_value, cells)) for cells in columns) and rows[-1] else []
