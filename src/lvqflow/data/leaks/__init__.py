"""What is done about a leak. Where the remedy is certain, it is applied and noted. Otherwise the run stops."""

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
from lvqflow.data.numbers import MISSING, plain_numbers
from lvqflow.data.table_listing import TableListing
from lvqflow.data.titles import Titles, in_yaml, numbered

_MOST_OF_MIXED_LABELS = 3  # more are a placeholder, such as the zeros of a failed measurement
_ROWS_AT_A_GLANCE, _MOST_COUNTING = 40, 5
_STEMS = (
    re.compile(r"([^\W_]+)[\W_]"),  # P01 in P01_v2_left
    re.compile(r"(.+)[\W_][^\W_]"),  # TCGA-02-0001 in TCGA-02-0001-01
    re.compile(r"(\D*\d+)[^\W\d_]"),  # P01 in P01b
)


def without_leaks(layout: NumberTable, listing: TableListing) -> tuple[FeatureTable, list[str]]:
    """The layout's features, with notes on what was done. The listing's columns are told of it."""
    table = layout.feature_table(listing)
    names = table.feature_names or numbered(table.X.shape[1])
    kept, notes = {column.title for column in listing.columns if column.is_kept}, list[str]()
    if layout.features:
        kept = {names[position] for position in Titles(names).in_setting(layout.keep, "keep", layout.features)}
    judged = _judged(table)
    found = {names[number]: kind for number, kind in judged.telltales() if names[number] not in kept}
    counters = [name for name in found if found[name] is Telltale.COUNTER and table.feature_names]
    counts = dict(zip(counters, judged.X.columns([names.index(name) for name in counters]).T, strict=True))
    if counters and len(counters) < len(names):
        notes = [f"The column {name!r} {found[name].value}, and is left out. {_if_real(name)}" for name in counters]
        features = [name not in counters for name in names]
        X, names = np.ascontiguousarray(whole(table.X)[:, features]), [name for name in names if name not in counters]
        table = replace(table, X=X, rows=replace(table.rows, digest=row_digests(X, names)), feature_names=names)
        table = replace(table, schema=replace(table.schema, identifiers=[*table.schema.identifiers, *counters]))
        judged = _judged(table)  # the counter may have hidden copies, and with them other columns
        found = {names[number]: kind for number, kind in judged.telltales() if names[number] not in kept}
    problems = [_question(name, kind, layout, listing.has_subjects) for name, kind in found.items()]
    if not (listing.has_subjects or layout.no_subjects or problems):
        problems += [
            f"{layout.path}: {each}" for each in _hidden_subjects(layout.unused_cells(listing), counts, judged, names)
        ]
    refuse(problems)
    for column in listing.features:
        if column.title in counters:
            column.leave_out(f"as it {Telltale.COUNTER.value}")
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
        leave_out = f"To leave it out, set `ignore: [{in_yaml(name)}]`"
        if kind is Telltale.SUBJECT:
            readings.append(f"If it names one, set `columns: {{subject: {in_yaml(name)}}}` for the data set.")
            leave_out += "" if has_subjects else " and `no_subjects: true`"
        readings.append(f"{leave_out}.")
    cause = f"the column {name!r} {kind.value}. That would inflate every score."
    return f"{layout.features or layout.path}: {cause} {' '.join(readings)} {_if_real(name)}"


def _hidden_subjects(
    unused: dict[str, np.ndarray], counts: dict[str, np.ndarray], table: LabelledColumns, names: list[str]
) -> Iterator[str]:
    """`counts` has the columns that were left out as counters, and `names` those of the table."""
    as_cells = {name: np.strings.mod("%.0f", values).astype(object) for name, values in counts.items()}
    numbers = {name: np.array(plain_numbers(cells.tolist())) for name, cells in unused.items()}
    counting = np.flatnonzero(_count_up(table.X[:_ROWS_AT_A_GLANCE]))[:_MOST_COUNTING].tolist()
    numbers |= {names[number]: own for number, own in zip(counting, table.X.columns(counting).T, strict=True)}
    for name, cells in (unused | as_cells).items():
        if example := subject_in(cells, table):
            yield _on_hidden_subjects(name, *example)
            return
    for name, values in numbers.items():
        restarts = np.diff(values, prepend=np.inf) < 0
        if len(values) == len(table.y) and _count_up(values) and table.names_subjects(restarts.cumsum(dtype=float)):
            yield (
                f"the column {name!r} starts counting again {restarts.sum() - 1} times, and the rows of one count are "
                "much alike, as the frames of a video are. They would be both trained and tested on, which inflates "
                "every score. Say whose they are in a column titled `subject`, or else set `no_subjects: true`."
            )
            return


def _count_up(values: np.ndarray) -> np.ndarray:
    """For each column, whether most rows have 1 more than the row above."""
    return np.count_nonzero(np.diff(values, axis=0) == 1, axis=0) >= 0.5 * len(values)


def _on_hidden_subjects(name: str, cell: str, subject: str) -> str:
    where, remedy = f"the column {name!r}", f"set `columns: {{subject: {in_yaml(name)}}}` for the data set"
    if subject != cell:
        where, remedy = f"the start of {where}, as {subject!r} in {cell!r},", "put it in a column titled `subject`"
    return (
        f"{where} {Telltale.SUBJECT.value}. Its rows would be both trained and tested on, which inflates every score. "
        f"If it does name one, {remedy}. If not, set `no_subjects: true`."
    )


def _if_real(name: str) -> str:
    return f"If it really is a feature, set `keep: [{in_yaml(name)}]`."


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
