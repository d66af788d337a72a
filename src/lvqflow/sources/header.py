"""Which row of a table is its header, and which of its columns is which."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lvqflow.core.errors import InputError, refuse
from lvqflow.sources.records import Reading, Record

INDEX_COLUMN = re.compile(r"#1|index|level_0|unnamed:_\d+(\.\d+)*|\.\.\.\d+")  # as pandas and R leave them behind
_OTHER_NAMES = {  # without spaces, underscores and points
    "path": r"(file|image|img|photo|picture)(name|path|file|filename)?|fname|relativepath",
    "subject": r"(subject|subj|participant|person|patient|identity|actor)(id|no|nr|number|name)?",
    "label": r"labels|(class|category|emotion|expression|target)(label|name)?",
    "object": r"(object|obj|item)(id|no|nr|number|name)?",
    "mask": r"mask(name|path|file|filename)",
}
_MOST_SHOWN = 12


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
