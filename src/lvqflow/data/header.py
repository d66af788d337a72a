"""Finding a table's header, and in it the columns that a reader looks for."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from lvqflow.core.errors import InputError, refuse, suggest
from lvqflow.data.formats.records import Reading, Record
from lvqflow.data.formats.text import SEPARATORS, SPACE
from lvqflow.data.numbers import is_value
from lvqflow.data.titles import POSITION, Titles, column_key, in_yaml, numbered

_OTHER_NAMES = {  # without spaces, underscores and points
    "path": r"(file|image|img|photo|picture)(name|path|file|filename)?|fname|relativepath",
    "subject": r"(subject|subj|participant|person|patient|identity|actor)(id|no|nr|number|name)?",
    "label": r"labels|(class|category|emotion|expression|target)(label|name)?",
    "object": r"(object|obj|item)(id|no|nr|number|name)?",
    "mask": r"mask(name|path|file|filename)",
}
_MOST_SHOWN = 12
ONE_SHEET = "The labels and the features have to stand on one sheet."
TRANSPOSE = "If its samples stand in columns, set `transposed: true` for the data set."


def is_a_name_of(column: str, key: str) -> bool:
    """Whether a title with this key usually stands for that column, as `patient_id` does for the subject."""
    names = f"{column.replace('_', '')}|{_OTHER_NAMES.get(column, '(?!)')}"
    return bool(re.fullmatch(names, key.replace("_", "").replace(".", "")))


@dataclass(frozen=True)
class Wanted:
    """The columns that a reader looks for, by their usual names."""

    required: Sequence[str]
    optional: Sequence[str] = ()
    named: Mapping[str, str] = field(default_factory=dict)  # the titles or positions that `columns` gives them
    otherwise_used: Collection[str] = ()  # titles and patterns that lose against any other column
    has_config: bool = True  # in which `columns` could be given
    any_will_do: Collection[str] = ()  # of several that fit one of these, the first is taken

    def or_by_config(self, column: str, title: str) -> str:
        if not self.has_config:
            return ""
        return f" Or give its title in the data set's config, as in `columns: {{{column}: {in_yaml(title)}}}`."

    def fitting(self, column: str, titles: Titles) -> list[int]:
        """The config's name comes before the usual one, and that before any other."""
        if column in self.named:
            return titles.named(self.named[column])
        taken = {position for name in self.named.values() for position in titles.named(name)}
        found = [position for position in titles.alike(column) if position not in taken]
        is_needed = bool(found) or column in self.required
        if not found:
            found = [at for at, key in enumerate(titles.keys) if is_a_name_of(column, key) and at not in taken]
        if found and self.otherwise_used:
            used = {position for name in self.otherwise_used for position in titles.matching(name)}
            found = [position for position in found if position not in used] or found * is_needed
        return found[:1] if column in self.any_will_do else found

    def missing(self, record: Record) -> list[str]:
        titles = Titles(record.cells)
        return [column for column in self.required if not self.fitting(column, titles)]


@dataclass(frozen=True)
class Arrangement:
    """What the config says of how a table lies in its file."""

    sheet: str | None = None
    transposed: bool = False
    header: bool | None = None  # None leaves it to the values


def on_sheet(file: Path, readings: list[Reading], sheet: str | None) -> list[Reading]:
    if sheet is None:
        return readings
    names = [reading.sheet for reading in readings if reading.sheet]
    if not names:
        raise InputError(f"{file} is no workbook, so it has no sheet {sheet!r}. Leave that out.")
    if not (found := Titles(names).named(sheet)):
        raise InputError(f"{file} has no visible sheet {sheet!r}. {suggest(sheet, names)}")
    return [readings[found[0]]]


def most_regular(file: Path, readings: Sequence[Reading], how_to_choose: str = "`sheet: {}`") -> Reading:
    """For a table whose titles tell nothing: that in which the most rows have the same number of cells."""
    usable = [reading for reading in readings if reading.usual_width()[1]] or [each for each in readings if each.top]
    if not usable:
        raise _empty(file)
    require_one_sheet(file, usable, how_to_choose)
    return max(usable, key=_regularity)


def _regularity(reading: Reading) -> int:
    return reading.usual_width()[1]


def _empty(file: Path) -> InputError:
    return InputError(f"{file} is empty: it has no header row. Export it again.")


def require_one_sheet(file: Path, readings: Sequence[Reading], how_to_choose: str) -> None:
    if len(sheets := [reading.sheet for reading in readings if reading.sheet]) > 1:
        choices = " or ".join(how_to_choose.format(in_yaml(sheet)) for sheet in sheets)
        remedy = f"Choose one, with {choices}." if how_to_choose else "Hide or remove all but one."
        raise InputError(f"{file}: the sheets {' and '.join(map(repr, sheets))} could each be meant. {remedy}")


def find_header(
    file: Path, readings: list[Reading], wanted: Wanted, arrangement: Arrangement | None, notes: list[str]
) -> tuple[Reading, Record, Wanted]:
    """With what is wanted now that the format has had its say. Without an `arrangement`, the config can give none."""
    given = arrangement or Arrangement()
    readings = on_sheet(file, readings, given.sheet)
    if not any(reading.top for reading in readings):
        raise _empty(file)
    if given.transposed:
        readings = [most_regular(file, readings).transposed()]
    if given.header is False or any(POSITION.fullmatch(wanted.named.get(each, "")) for each in wanted.required):
        return *_by_position(file, most_regular(file, readings), wanted, given.header), wanted
    if found := _headers_in(readings, wanted):
        require_one_sheet(file, [reading for reading, _ in found], "`sheet: {}`" if arrangement else "")
        reading, header = max(found, key=lambda choice: merit(*choice))
        _refuse_rows_above(file, reading.top, header, wanted)
        return reading, header, wanted
    if list(wanted.required) == ["label"] and "label" not in wanted.named:
        reading = max(readings, key=_regularity)
        if not reading.has_titles and not given.header and _ends_with_its_only_text(reading):
            reading = most_regular(file, readings)
            reading = replace(reading.with_header(numbered(reading.usual_width()[0])), label="-1")
            notes.append(f"{file} has no header, so its columns are called #1, #2 and so on.")
        if reading.label:
            notes.append(f"The {_in_words(reading.label)} is taken for the label. `columns` can name another.")
            return reading, reading.top[0], replace(wanted, named={**wanted.named, "label": reading.label})
    raise _no_header(file, readings, wanted)


def _in_words(column: str) -> str:
    return "last column" if column == "-1" else f"column {column!r}"


def merit(reading: Reading, header: Record) -> tuple[int, int]:
    """A title may have the columns' names by another separator, but few rows below it have as many cells."""
    widths = [len(record.cells) for record in reading.top if record.line >= header.line]
    return max(widths.count(len(header.cells) + more) for more in (0, 1)) * (len(header.cells) > 1), header.filled


def _headers_in(readings: Sequence[Reading], wanted: Wanted) -> list[tuple[Reading, Record]]:
    """Spaces part the words of any sentence, so they count only if nothing else does, and the rows bear them out."""
    found = list[tuple[Reading, Record]]()
    for reading in readings:
        if reading.separator == SPACE and found:
            break
        header = _header_in(reading.possible_headers(), wanted)
        if header and (reading.separator != SPACE or is_parted_by_spaces(reading, header)):
            found.append((reading, header))
    return found


def is_parted_by_spaces(reading: Reading, header: Record) -> bool:
    has_separators = any(separator in title for title in header.cells for separator in SEPARATORS)
    return not has_separators and reading.usual_width(below=header.line)[0] - len(header.cells) in (0, 1)


def _by_position(file: Path, reading: Reading, wanted: Wanted, has_header: bool | None) -> tuple[Reading, Record]:
    first = reading.header_or_first_sample()
    if has_header is None:
        has_header = reading.has_titles or holds_titles(reading)
    if has_header is None:
        raise InputError(
            f"{file}, {reading.unit} {first.line} could be the header or the first sample. "
            "Set `header: true` or `header: false` for the data set."
        )
    if not has_header:
        reading = reading.with_header(numbered(reading.usual_width()[0]))
        first = reading.top[0]
    if missing := wanted.missing(first):
        column, count = missing[0], len(first.cells)
        raise InputError(
            f"{file} has {count} columns, and none is the {column}. "
            f"Give its position, from 1, as in `columns: {{{column}: {count}}}`."
        )
    return reading, first


def holds_titles(reading: Reading) -> bool | None:
    """Of its first full row, or None if its cells do not tell. A spectrum's titles are numbers too."""
    first, width = reading.first_full_row(), reading.usual_width()[0]
    below = [record.cells for record in reading.top if record.line > first.line and len(record.cells) == width]
    if len(first.cells) != width or first.cells in (list(map(str, range(start, start + width))) for start in (0, 1)):
        return True
    texts = {at: cell for at, cell in enumerate(first.cells) if not is_value(cell)}
    if below and any(all(is_value(row[at]) for row in below) for at in texts):
        return True
    return False if not texts or any(row[at] == cell for at, cell in texts.items() for row in below) else None


def _ends_with_its_only_text(reading: Reading) -> bool:
    """As most tables without a header do, whose last column is the class."""
    if not reading.usual_width()[1] or holds_titles(reading) is not False:
        return False
    *values, last = reading.first_full_row().cells
    return all(map(is_value, values)) and not is_value(last)


def column_keys(place: str, header: Record, wanted: Wanted, notes: list[str]) -> list[str]:
    """Each column's key. That of a wanted column is its usual name, whatever its title."""
    titles, columns, problems = Titles(header.cells), (*wanted.required, *wanted.optional), []
    keys = [f"{key} " if key in columns else key for key in titles.unique_keys()]  # no title gives such a key
    for column in columns:
        fitting = wanted.fitting(column, titles)
        typed = [header.cells[position] for position in fitting]
        if len(fitting) > 1:
            choice = typed[0] if typed.count(typed[0]) == 1 else f"#{fitting[0] + 1}"
            problems.append(
                f"{place}: {' and '.join(map(repr, typed))} could each be the {column}. "
                f"Call just one of them {column!r}.{wanted.or_by_config(column, choice)}"
            )
        elif fitting:
            keys[fitting[0]] = column
            if column not in wanted.named and column_key(typed[0]) != column:
                notes.append(f"The column {typed[0]!r} is taken for the {column}.")
        elif column in wanted.named:
            problems.append(f"{place}: there is no column {wanted.named[column]!r}, which `columns` names. Check it.")
    refuse(problems)
    return keys


def _header_in(top: Sequence[Record], wanted: Wanted) -> Record | None:
    """The first row that has the required columns, unless it is a title that happens to name them."""
    header, most_between = None, 0
    for record in top:
        if header and record.filled <= most_between:
            continue
        if not wanted.missing(record) and (header is None or _is_title_above(header, record, wanted)):
            header, most_between = record, 0
        elif header:
            most_between = max(most_between, record.filled)
    return header


def _refuse_rows_above(file: Path, top: Sequence[Record], header: Record, wanted: Wanted) -> None:
    """A title that names the columns and has rows below it may be the first of two tables."""
    above = [record for record in top if record.line < header.line]
    least_cells = len(wanted.required) if "path" in wanted.required else 2  # of a row; only a path is of use alone
    for position, first in enumerate(above):
        if not wanted.missing(first) and any(below.filled >= least_cells for below in above[position + 1 :]):
            raise InputError(
                f"{file}: rows {first.line} and {header.line} could each be the header. "
                f"Make it one table with one header, or remove the title in row {first.line}."
            )


def _is_title_above(first: Record, second: Record, wanted: Wanted) -> bool:
    """The second could also be a row whose label is `target`, or a header that is repeated."""
    if any(second.cells[len(first.cells) :]) or first.filled == 1 < second.filled:
        return True
    keys = list(map(column_key, second.cells))
    has_numbers = any(re.fullmatch(r"[+-]?[\d.,]+", cell) for cell in second.cells)
    return set(wanted.required) <= set(keys) and keys != list(map(column_key, first.cells)) and not has_numbers


def _no_header(file: Path, readings: Sequence[Reading], wanted: Wanted) -> InputError:
    regular = max(readings, key=_regularity)
    tops = [reading.top for reading in readings if reading is regular or reading.separator != SPACE]
    records = sorted((record for top in tops for record in top), key=lambda record: record.line)
    nearest = min(records, key=lambda row: (len(wanted.missing(row)), row.filled < 2), default=Record(1, []))
    missing = wanted.missing(nearest) or wanted.required
    sought = " or ".join(repr(wanted.named.get(column, column)) for column in missing)
    found = ", ".join(repr(title[:40]) for title in nearest.cells[:_MOST_SHOWN] if title) or "nothing"
    remedy = f"Name the columns {', '.join(wanted.required)}.{wanted.or_by_config(missing[0], 'Title')}"
    if missing == ["subject"]:
        remedy += " For images without subjects, set `no_subjects: true`."
    if list(wanted.required) == ["label"] and regular.top:
        if not regular.has_titles and holds_titles(regular) is False:
            last = regular.usual_width()[0]
            remedy = f"If it has no header, give the label's position, from 1, as in `columns: {{label: {last}}}`."
        remedy += f" {TRANSPOSE}" * (not regular.has_titles) + f" {ONE_SHEET}" * bool(regular.sheet)
    return InputError(
        f"{file}: no header row has the column {sought}. {regular.unit.title()} {nearest.line} has {found}. {remedy}"
    )
