"""Exports with several rows for each subject, which give its label, or its sex, in only one of them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence

from lvqflow.core.errors import InputError
from lvqflow.data.formats.records import Record
from lvqflow.data.kinds import NO_CATEGORY
from lvqflow.data.roles import Column, Role
from lvqflow.data.titles import in_yaml

_MOST_CANDIDATES = 10
_REGULAR_SHARE = 0.8  # of the subjects


def filled(
    records: Callable[[], Iterable[Record]], subject: int, titles: Mapping[int, str], place: Callable[[int], str]
) -> Iterator[Record]:
    """In the columns that `titles` has by position, a gap takes the value of its subject's other rows.

    If the subject's own column is among them, an empty subject is that of the row above.
    """
    values, with_gaps = defaultdict[tuple[str, int], dict[str, int]](dict), set[tuple[str, int]]()
    for name, record in _by_subject(records(), subject, subject in titles):
        for position in titles if name else ():
            if _is_gap(cell := record.cell(position)):
                with_gaps.add((name, position))
            elif len(own := values[name, position]) < 2:
                own.setdefault(cell, record.line)
    for name, position in sorted(with_gaps):
        if len(own := values[name, position]) > 1:
            (first, line), (second, _) = own.items()
            raise InputError(
                f"{place(line)}: the subject {name!r} has both {first!r} and {second!r} as its {titles[position]}, "
                "so `fill` cannot tell what its empty cells mean. Fill them in."
            )
    for name, record in _by_subject(records(), subject, subject in titles):
        cells = record.cells + [""] * (max(titles) + 1 - len(record.cells))
        for position in titles:
            if position == subject:
                cells[position] = name
            elif _is_gap(cells[position]):
                cells[position] = next(iter(values.get((name, position), ())), cells[position])
        yield record._replace(cells=cells)


def has_only_gaps(record: Record, positions: Collection[int]) -> bool:
    return all(_is_gap(record.cell(position)) for position in positions)


def _is_gap(cell: str) -> bool:
    return cell.lower() in NO_CATEGORY


def _by_subject(records: Iterable[Record], position: int, fills_down: bool) -> Iterator[tuple[str, Record]]:
    name = ""
    for record in records:
        name = record.cell(position) or (name if fills_down else "")
        yield name, record


def on_labels_that_stand_once(file: str, records: Iterable[Record], columns: Sequence[Column]) -> str:
    """The problem in words, if some column names subjects of whom most have a label in just one of their rows."""
    label = next(column for column in columns if column.role is Role.LABEL)
    named = [column for column in columns if column.role is Role.SUBJECT]
    candidates = named or [column for column in columns if column is not label][:_MOST_CANDIDATES]
    rows = [[record.cell(column.position) for column in (label, *candidates)] for record in records]
    labels, *others = zip(*rows, strict=True)
    for column, names in zip(candidates, others, strict=True):
        labelled = Counter(name for name, own in zip(names, labels, strict=True) if not _is_gap(own))
        unlabelled = [name for name, own in zip(names, labels, strict=True) if _is_gap(own)]
        if "" in labelled or min(len(labelled), len(unlabelled)) < 2:
            continue
        stands_beside = bool(named) and not any(unlabelled) and len(unlabelled) > len(labelled) / 2  # merged cells
        is_once = list(labelled.values()).count(1) >= _REGULAR_SHARE * len(labelled)
        if stands_beside or (is_once and sum(name in labelled for name in unlabelled) > len(unlabelled) / 2):
            fill = ", ".join(in_yaml(each.name) for each in ([column, label] if stands_beside else [label]))
            subject = "" if named else f"`columns: {{subject: {in_yaml(column.name)}}}` and "
            return (
                f"{file}: each subject's label stands in one of its rows only, as in a longitudinal export. "
                f"To give it to the subject's other rows, set {subject}`fill: [{fill}]` for the data set. "
                "List other columns there too, such as sex, that are filled in only once."
            )
    return ""
