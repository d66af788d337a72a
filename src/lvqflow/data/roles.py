"""The part that each column of a table of features plays, from the config, its title and its values."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum

from lvqflow.core.errors import InputError, listed, refuse
from lvqflow.data.columns import holds_measurements
from lvqflow.data.formats.records import Record
from lvqflow.data.kinds import MOST_DECLARED_CATEGORIES, ColumnSurvey, Kind, as_typed
from lvqflow.data.numbers import is_value
from lvqflow.data.table import INDEX_COLUMN, Header
from lvqflow.data.titles import Titles, column_key, in_yaml

ID_KEYS = ("id", "path")
_BY_TITLE = ("label", "subject", "split", *ID_KEYS)
_MOST_LINES, _MOST_SHOWN = 60, 5
_MOST_FINDINGS = 8


class Role(Enum):
    LABEL = "label"
    SUBJECT = "subject"
    SPLIT = "split"
    ID = "id"
    BREAKDOWN = "breakdown"
    FEATURE = "feature"
    UNUSED = "not used"


@dataclass
class Column:
    position: int
    key: str
    title: str
    role: Role = Role.FEATURE
    reason: str = ""  # why it is not used
    kind: Kind | None = None  # of one that could be a feature
    is_kept: bool = False  # as a feature, whatever it looks like
    is_declared: bool = False  # as categories
    is_filled: bool = False  # from its subject's other rows
    categories: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.title or f"#{self.position + 1}"

    def leave_out(self, reason: str) -> None:
        self.role, self.reason = Role.UNUSED, reason

    def in_words(self) -> str:
        if self.role is not Role.FEATURE or not self.kind:
            return ", ".join(filter(None, [self.role.value, self.reason]))
        if self.kind is not Kind.CATEGORY:
            return f"feature, {self.kind.value}"
        some = ", ".join(each[:30] for each in self.categories[:_MOST_SHOWN])
        return f"feature, {len(self.categories)} categories: {some}{', ...' * (len(self.categories) > _MOST_SHOWN)}"


def with_roles(
    header: Header, first: Sequence[Record], settings: Mapping[str, Sequence[str]], no_subjects: bool
) -> list[Column]:
    """`settings` has the config's lists of columns by their keys, and under `columns` the roles that it gives."""
    columns = [Column(position, *each) for position, each in enumerate(header.titles.items())]
    titles, given = Titles(list(header.titles.values())), set(settings["columns"])
    use, ignore, keep, breakdown, categories = (
        set(titles.in_setting(settings[setting], setting, header.file))
        for setting in ("use", "ignore", "keep", "breakdown", "categories")
    )
    problems = []
    for column in columns:
        at, key = column.position, column.key
        cells = (
            [record.cell(at) for record in first] if key in _BY_TITLE or INDEX_COLUMN.fullmatch(key) or not at else []
        )
        is_settled, column.is_kept = key in ("label", *given) or at in ignore or at in breakdown, at in keep
        column.is_declared = at in categories
        is_unwanted = at in ignore or (bool(use) and at not in use)
        if column.is_kept:
            remedy = "Take it out of `keep`, or of the setting that gives it another role."
            problems += [f"{header.file}: {column.title!r} is no feature. {remedy}"] * is_settled
        elif key in ("label", *given):
            column.role = Role(key)
        elif _bears_out_its_title(column, cells, header, is_unwanted) and (
            is_settled or not _is_measured(header, column, cells, asks=not (no_subjects or is_unwanted))
        ):
            column.role = Role(key) if key in ("subject", "split") else Role.ID
        elif at in breakdown:
            column.role = Role.BREAKDOWN
        elif is_unwanted:
            column.leave_out("as `ignore` lists it" if at in ignore else "as `use` does not list it")
        elif (usual := column_key(column.title)) in _BY_TITLE and key != usual:
            column.leave_out(f"as another column is the {usual}")
    refuse(problems)
    return columns


def _bears_out_its_title(column: Column, cells: list[str], header: Header, is_unwanted: bool) -> bool:
    """Whether it is titled as a subject, split, id, path or index, and its texts could be that."""
    is_first_row = header.reading.unit == "column" and not column.position
    if is_first_row and len(set(cells)) == len(cells) and not any(map(is_value, cells)):
        return True  # the samples' names, whatever their title
    if is_unwanted and not any(cells):
        return False
    if column.key == "path" and len(set(cells)) <= min(_MOST_FINDINGS, len(cells) / _MOST_FINDINGS):
        return any(mark in cell for cell in cells for mark in "./\\")  # else it is a pathologist's finding
    return column.key in _BY_TITLE or bool(INDEX_COLUMN.fullmatch(column.key) and column.title != "#1")


def _is_measured(header: Header, column: Column, cells: list[str], asks: bool) -> bool:
    """Whether its values contradict the role that its title suggests."""
    key, title = column.key, column.title
    if key not in ("subject", "split", "index", *ID_KEYS) or not holds_measurements(key, cells):
        return False
    as_role = f"`columns: {{{'id' if key in ('path', 'index') else key}: {in_yaml(title)}}}`"
    if key == "subject" and asks:
        raise InputError(
            f"{header.file}: the column {title!r} is titled as subjects, but holds fractions. If it names "
            f"them, set {as_role} for the data set. If it is a feature, set `keep: [{in_yaml(title)}]`."
        )
    header.notes.append(f"The column {title!r} holds measurements, and no {key}. If it does, set {as_role}.")
    return True


def settle_kinds(file: object, surveys: Sequence[tuple[Column, ColumnSurvey]]) -> list[str]:
    """Of those that could be features. It returns notes on what was left out or joined."""
    left_out, joined, problems = [], [], []
    for column, survey in surveys:
        column.kind = kind = survey.kind(is_kept=column.is_kept)
        if not kind.can_be_learned or (not column.title and kind is not Kind.NUMBER):
            column.leave_out(f"as it holds {kind.value}" if column.title else "as it has no title")
            left_out += [f"{column.name!r} holds {kind.value}"] * bool(column.title or kind is not Kind.EMPTY)
        elif not column.title:
            remedy = f"Give it one, or set `ignore: [{in_yaml(column.name)}]`."
            problems.append(f"{file}: column {column.position + 1} has no title. {remedy}")
        elif kind is Kind.CATEGORY:
            spellings = [list(dict.fromkeys(map(as_typed, each))) for each in survey.spellings()]
            column.categories = [each[0] for each in spellings]
            joined += [f"{' = '.join(each)} in {column.title!r}" for each in spellings if len(each) > 1]
            if survey.is_cut_short:
                problems.append(
                    f"{file}: {column.title!r} has over {MOST_DECLARED_CATEGORIES:,} categories, which is the limit. "
                    f"Put them into groups, or set `ignore: [{in_yaml(column.title)}]`."
                )
    refuse(problems + list(_repeated_titles(file, [column for column, _ in surveys if column.role is Role.FEATURE])))
    notes = listed("Columns that are no features, unless `categories` lists them", left_out)
    return notes + listed("Spellings that count as one category, unless `categories` lists their column", joined)


def _repeated_titles(file: object, features: Sequence[Column]) -> Iterator[str]:
    first = dict[str, Column]()
    for column in features:
        if first.setdefault(column.title, column) is not column:
            yield (
                f"{file}: the feature {column.title!r} stands twice, in columns {first[column.title].position + 1} and "
                f'{column.position + 1}. Rename one, or leave it out with `ignore: ["#{column.position + 1}"]`.'
            )


def overview(columns: Sequence[Column]) -> list[str]:
    """A line for each. In a wide table, those that play the same part share one."""
    shown = [column for column in columns if column.title or column.kind is not Kind.EMPTY]
    if len(shown) <= _MOST_LINES:
        lines = [(column.name[:40], column.in_words()) for column in shown]
        return [f"{name:<{max(len(name) for name, _ in lines)}}  {part}" for name, part in lines]
    by_part = dict[str, list[str]]()
    for column in shown:
        by_part.setdefault(column.in_words(), []).append(column.name)
    return [
        f"{', '.join(names) if len(names) <= _MOST_LINES // 2 else _first_and_last(names)}: {part}"
        for part, names in by_part.items()
    ]


def _first_and_last(names: Sequence[str]) -> str:
    return f"{', '.join(names[:_MOST_SHOWN])}, ..., {names[-1]} ({len(names):,} columns)"
