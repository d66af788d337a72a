"""What is done about a leak. Where the remedy is certain, it is applied and noted. Otherwise the run stops."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lvqflow.core.blocks import Blocks, whole
from lvqflow.core.errors import listed, refuse
from lvqflow.core.samples import FeatureTable, Rows, first_alike
from lvqflow.data.layouts.table import NumberTable, row_digests
from lvqflow.data.leaks.columns import LabelledColumns, Telltale
from lvqflow.data.leaks.copies import row_families
from lvqflow.data.listing import Listing
from lvqflow.data.numbers import MISSING, plain_numbers
from lvqflow.data.table import column_key

_MOST_OF_MIXED_LABELS = 3  # more are a placeholder, such as the zeros of a failed measurement
_STEMS = (
    re.compile(r"([^\W_]+)[\W_]"),  # P01 in P01_v2_left
    re.compile(r"(.+)[\W_][^\W_]"),  # TCGA-02-0001 in TCGA-02-0001-01
    re.compile(r"(\D*\d+)[^\W\d_]"),  # P01 in P01b
)


def without_leaks(layout: NumberTable, listing: Listing) -> tuple[FeatureTable, list[str]]:
    """The layout's features, with notes on what was done."""
    table = layout.feature_table(listing)
    names = table.feature_names or [f"#{number + 1}" for number in range(table.X.shape[1])]
    kept, notes = set(map(column_key, layout.keep)), list[str]()
    judged = _judged(table)
    found = {names[number]: kind for number, kind in judged.telltales() if column_key(names[number]) not in kept}
    counters = [name for name in found if found[name] is Telltale.COUNTER and table.feature_names]
    counts = dict(zip(counters, judged.X.columns([names.index(name) for name in counters]).T, strict=True))
    if counters and len(counters) < len(names):
        notes = [f"The column {name!r} {found[name].value}, and is left out. {_if_real(name)}" for name in counters]
        features = [name not in counters for name in names]
        X, names = np.ascontiguousarray(whole(table.X)[:, features]), [name for name in names if name not in counters]
        table = FeatureTable(X, replace(table.rows, digest=row_digests(X, names)), None, names)
        judged = _judged(table)  # the counter may have hidden copies, and with them other columns
        found = {names[number]: kind for number, kind in judged.telltales() if column_key(names[number]) not in kept}
    problems = [_question(name, kind, layout, listing.has_subjects) for name, kind in found.items()]
    if not (listing.has_subjects or layout.no_subjects or problems):
        as_cells = {name: np.strings.mod("%.0f", values).astype(object) for name, values in counts.items()}
        for name, cells in (layout.unused_cells(listing) | as_cells).items():
            if example := subject_in(cells, judged):
                problems.append(f"{layout.path}: {_on_hidden_subjects(name, *example)}")
    refuse(problems)
    del judged  # with its sample of the columns
    rows, on_copies = with_families(table.rows, row_families(table.X, table.rows), "rows")
    return replace(table, rows=rows), notes + on_copies


def with_families(rows: Rows, family: np.ndarray, what: str) -> tuple[Rows, list[str]]:
    """With notes. `family` has, for each row, the first of its copies."""
    everyone = np.arange(len(rows))
    if rows.has_subjects:
        is_mixed = np.bincount(family, rows.label != rows.label[family]) > 0
        family = np.where((is_mixed & (np.bincount(family) > _MOST_OF_MIXED_LABELS))[family], everyone, family)
    rows, later = replace(rows, family=family), family != everyone
    if rows.has_subjects:
        title = f"Subjects that share copies of {what}, and so stay on one side of the splits that lvqflow draws"
        return rows, listed(title, copies_across_subjects(rows))
    title = f"Copies and near copies of {what}, which stay on one side of the splits that lvqflow draws"
    pairs = [f"{rows.path[family[row]]} = {rows.path[row]}" for row in np.flatnonzero(later)]
    return rows.with_copies_joined(), listed(title, pairs)


def copies_across_subjects(rows: Rows) -> list[str]:
    if rows.family is None:
        return []
    places = {}
    for row in np.flatnonzero(rows.subject != rows.subject[rows.family]):
        first = rows.family[row]
        both = " and ".join(f"{rows.subject[each]} ({rows.path[each]})" for each in (first, row))
        places[frozenset(rows.subject[[first, row]])] = both
    return list(places.values())


def _judged(table: FeatureTable) -> LabelledColumns:
    rows = table.rows
    assert rows.digest is not None
    units = np.unique(first_alike(rows.subject if rows.has_subjects else rows.digest), return_inverse=True)[1]
    return LabelledColumns(Blocks.of(table.X), np.unique(rows.label, return_inverse=True)[1], units)


def _question(name: str, kind: Telltale, layout: NumberTable, has_subjects: bool) -> str:
    readings = []
    if layout.features:
        readings.append("Take it out of the array.")
    else:
        leave_out = f"To leave it out, set `ignore: [{_in_yaml(name)}]`"
        if kind is Telltale.SUBJECT:
            readings.append(f"If it names one, set `columns: {{subject: {_in_yaml(name)}}}` for the data set.")
            leave_out += "" if has_subjects else " and `no_subjects: true`"
        readings.append(f"{leave_out}.")
    cause = f"the column {name!r} {kind.value}. That would inflate every score."
    return f"{layout.features or layout.path}: {cause} {' '.join(readings)} {_if_real(name)}"


def _on_hidden_subjects(name: str, cell: str, subject: str) -> str:
    where, remedy = f"the column {name!r}", f"set `columns: {{subject: {_in_yaml(name)}}}` for the data set"
    if subject != cell:
        where, remedy = f"the start of {where}, as {subject!r} in {cell!r},", "put it in a column titled `subject`"
    return (
        f"{where} {Telltale.SUBJECT.value}. Its rows would be both trained and tested on, which inflates every score. "
        f"If it does name one, {remedy}. If not, set `no_subjects: true`."
    )


def _if_real(name: str) -> str:
    return f"If it really is a feature, set `keep: [{_in_yaml(name)}]`."


def _in_yaml(name: str) -> str:
    is_plain = name.isidentifier() and name.lower() not in ("no", "yes", "on", "off", "true", "false", "null")
    return name if is_plain else json.dumps(name, ensure_ascii=False)


def subject_in(cells: np.ndarray, table: LabelledColumns) -> tuple[str, str] | None:
    """If the cells name subjects: one of them, and the part of it that does."""
    for names in (cells, *_stems(cells)):
        if table.names_subjects(ranks := _ranks(names)):
            row = np.flatnonzero(~np.isnan(ranks))[0]
            return str(cells[row]), str(names[row])
    return None


def _stems(cells: np.ndarray) -> Iterator[np.ndarray]:
    if all(cell.isdecimal() for cell in cells):
        for digits in (1, 2):  # as in 1011, 1012, 1021: a plain count would use all endings
            if 1 < len({cell[-digits:] for cell in cells}) < 10 * digits**2:
                yield np.array([cell[:-digits] for cell in cells], object)
        return
    for stem in _STEMS:
        yield np.array([found[1] if (found := stem.match(cell)) else "" for cell in cells], object)


def _ranks(cells: np.ndarray) -> np.ndarray:
    """In the order of the numbers, if that is what they are, so that neighbouring values stay neighbours."""
    distinct = sorted(set(cells))
    if len(numbers := plain_numbers(present := [cell for cell in distinct if cell.lower() not in MISSING])):
        present = [cell for _, cell in sorted(zip(numbers, present, strict=True))]
    rank = {cell: number for number, cell in enumerate(present)}
    return np.array([rank.get(cell, np.nan) for cell in cells], float)
