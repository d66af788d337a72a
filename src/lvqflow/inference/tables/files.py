"""New rows for a model, piece by piece, from any file that a study reads."""

import logging
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lvqflow.data.cells import FeatureReader, in_pieces
from lvqflow.data.files import UNLIMITED
from lvqflow.data.formats import readings
from lvqflow.data.formats.arrays import open_array
from lvqflow.data.formats.records import Reading, Record
from lvqflow.data.formats.text import SPACE
from lvqflow.data.header import (
    Wanted,
    holds_titles,
    is_parted_by_spaces,
    merit,
    most_regular,
    on_sheet,
    require_one_sheet,
)
from lvqflow.data.longitudinal import filled
from lvqflow.data.table import TOO_FEW_CELLS, Header, below_header
from lvqflow.data.titles import numbered
from lvqflow.inference.tables.columns import ModelColumns, NewRows, TableOptions
from lvqflow.inference.tables.frames import from_array

_CHOOSE_A_SHEET = "--sheet {}"
log = logging.getLogger(__name__)


class _Heading(NamedTuple):
    found: int  # how many of the model's columns it names
    reading: Reading
    record: Record

    def rank(self) -> tuple[int, ...]:
        """A MATLAB matrix that lies the wrong way has X1, X2 and so on too, but also more."""
        return self.found, *((-self.record.filled,) if self.reading.has_titles else merit(self.reading, self.record))


def from_file(columns: ModelColumns, file: Path, options: TableOptions) -> Iterator[NewRows]:
    if file.suffix.lower() == ".npy":
        yield from from_array(columns, open_array(str(file)), file)
        return
    header, records = _opened(columns, file, options)
    titles = list(header.titles.values())
    positions, carried = columns.features_in(titles, file), columns.to_carry_in(titles, options.carry, file)
    if to_fill := columns.to_fill_in(titles):
        records = filled(lambda: _opened(columns, file, options)[1], *to_fill, header.place)
    reader, width = FeatureReader(columns.names, columns.schema, header.reading.separator), max(positions) + 1
    for piece in in_pieces(records, len(titles)):
        problems = {
            row: record.problem or f"{header.place(record.line)}: {TOO_FEW_CELLS}"
            for row, record in enumerate(piece)
            if record.problem or len(record.cells) < width
        }
        usable = [[""] * width if row in problems else record.cells for row, record in enumerate(piece)]
        cells = [[each[position] for each in usable] for position in positions]
        rows = NewRows.read(reader, cells, partial(_place, header, piece))
        rows.carried.update({title: [each.cell(position) for each in piece] for title, position in carried.items()})
        rows.problems.update(problems)
        yield rows
    for note in header.notes:
        log.warning("Note: %s", note)


def _place(header: Header, piece: Sequence[Record], row: int) -> str:
    return header.place(piece[row].line)


def _opened(columns: ModelColumns, file: Path, options: TableOptions) -> tuple[Header, Iterator[Record]]:
    notes = list[str]()
    _, reading, header = _heading(
        columns, file, on_sheet(file, readings(file, UNLIMITED, notes), options.sheet), options.transposed
    )
    return below_header(file, reading, header.line, Wanted(()), UNLIMITED, notes)


def _heading(columns: ModelColumns, file: Path, ways: Sequence[Reading], transposed: bool) -> _Heading:
    """The row, or else the column, that names the most of the model's columns."""
    headings = [] if columns.go_by_position or transposed else [_best_row(columns, each) for each in ways]
    require_one_sheet(file, [each.reading for each in headings if each.found == len(columns.names)], _CHOOSE_A_SHEET)
    best = max((each for each in headings if each.found), key=_Heading.rank, default=None)
    if best and best.found == len(columns.names):
        return best
    reading = best.reading if best else most_regular(file, ways, _CHOOSE_A_SHEET)
    if transposed or columns.count_among([record.cells[0] for record in reading.top]) > (best.found if best else 0):
        reading, best = reading.transposed(), None
    elif columns.go_by_position and not (reading.has_titles or holds_titles(reading)):
        reading = reading.with_header(numbered(reading.usual_width()[0] or 1))
    return best or _Heading(0, reading, reading.header_or_first_sample())


def _best_row(columns: ModelColumns, reading: Reading) -> _Heading:
    best = _Heading(0, reading, Record(0, []))
    for record in reading.possible_headers():
        if best.found < min(record.filled, len(columns.names)):
            found = columns.count_among(record.cells)
            if found > best.found and (reading.separator != SPACE or is_parted_by_spaces(reading, record)):
                best = _Heading(found, reading, record)
    return best
