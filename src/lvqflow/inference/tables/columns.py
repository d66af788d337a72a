"""Finding a model's columns in a new table, and the pieces in which that table's rows come."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from lvqflow.classifiers.trained import TrainedClassifier
from lvqflow.core.errors import InputError, nearest, refuse
from lvqflow.core.samples import TableSchema
from lvqflow.data.cells import Cells, FeaturePiece, FeatureReader
from lvqflow.data.header import Wanted
from lvqflow.data.table import INDEX_COLUMN
from lvqflow.data.titles import Titles, numbered

_ROLES = Wanted((), ("label", "id", "path", "subject"))
_NAMES_A_ROW = re.compile(
    r"(.*[\W_])?(p?id|name|mrn|barcode|accession|sample|specimen|record)|(?-i:.*[a-z]I[Dd])", re.I
)
_UNTITLED = re.compile(r"#\d+")
_MOST_NAMED, _MOST_SUGGESTED = 20, 200


class TableOptions(NamedTuple):
    carry: Sequence[str] = ()  # further columns to repeat in the answers
    sheet: str | None = None
    transposed: bool = False


@dataclass(frozen=True)
class NewRows:
    features: FeaturePiece
    carried: dict[str, list] = field(default_factory=dict)  # by title
    problems: dict[int, str] = field(default_factory=dict)  # by row

    @classmethod
    def read(cls, reader: FeatureReader, cells: Sequence[Cells], place: Callable[[int], str]) -> Self:
        features = reader.read(cells, place)
        reader.require_clear_marks()
        return cls(features, {}, {odd.row: f"{place(odd.row)}: {odd.fault()}" for odd in reversed(features.faults)})


@dataclass(frozen=True)
class ModelColumns:
    """Those that a model takes. Its answers are positions among a new table's titles."""

    names: list[str]
    schema: TableSchema

    @classmethod
    def of(cls, trained: TrainedClassifier) -> Self:
        return cls(trained.feature_names or numbered(trained.width), trained.schema)

    @property
    def go_by_position(self) -> bool:
        """As those of an array do, or of a table without a header."""
        return all(map(_UNTITLED.fullmatch, self.names))

    def count_among(self, titles: Sequence[str]) -> int:
        return sum(map(bool, self._candidates(titles)))

    def features_in(self, titles: Sequence[str], source: object) -> list[int]:
        if self.go_by_position:
            return self._by_position(len(titles), source)
        found = dict(zip(self.names, self._candidates(titles), strict=True))
        if absent := [name for name, own in found.items() if not own]:
            raise InputError(self._on_absent(absent, titles, source))
        refuse(
            [
                f"{source}: the columns {own[0] + 1} and {own[1] + 1} could each be {name!r}. Rename one."
                for name, own in found.items()
                if len(own) > 1
            ]
        )
        return [own[0] for own in found.values()]

    def to_fill_in(self, titles: Sequence[str]) -> tuple[int, dict[int, str]] | None:
        """The subject's column, and those that the study's `fill` listed, if the table has both."""
        index = Titles(titles)
        subjects = self._with_role("subject", index) or self._with_role("id", index)
        found = {
            own[0]: name
            for name, own in zip(self.schema.filled, index.of_features(self.schema.filled), strict=True)
            if own
        }
        return (subjects[0], found) if subjects and found else None

    def to_carry_in(self, titles: Sequence[str], more: Sequence[str], source: object) -> dict[str, int]:
        """Those that name a row, and last the label. They keep the study's titles, and no order of the table's."""
        index, features, found = Titles(titles), set(self.features_in(titles, source)), dict[int, str]()

        def add(positions: Iterable[int], title: str = "") -> None:
            for position in [each for each in positions if each not in features and each not in found][:1]:
                found[position] = title or titles[position] or "id"

        for role in _ROLES.optional:
            title = self.schema.roles.get(role, "")
            add(self._with_role(role, index), role if role == "label" else title * bool(index.titled(title)))
        for title in self.schema.identifiers:
            add(index.titled(title), title)
        for key, position in sorted(zip(index.unique_keys(), range(len(titles)), strict=True)):
            is_index = INDEX_COLUMN.fullmatch(key) and not _UNTITLED.fullmatch(titles[position])
            add([position] if is_index or _NAMES_A_ROW.fullmatch(titles[position]) else [])
        for position in index.in_setting(more, "--carry", source):
            found.setdefault(position, titles[position] or f"#{position + 1}")
        carried = dict[str, int]()
        for position, title in sorted(found.items(), key=lambda each: each[1] == "label"):
            carried[f"{title} #{position + 1}" if title in carried else title] = position
        return carried

    def _candidates(self, titles: Sequence[str]) -> list[list[int]]:
        return Titles(titles).of_features(self.names, set(self.schema.exact_titles))

    def _with_role(self, role: str, titles: Titles) -> list[int]:
        as_in_the_study = titles.titled(title) if (title := self.schema.roles.get(role)) else []
        return as_in_the_study or _ROLES.fitting(role, titles)

    def _by_position(self, width: int, source: object) -> list[int]:
        if width == len(self.names):
            return list(range(width))
        if width == self.schema.width and _UNTITLED.fullmatch(self.schema.roles.get("label", "")):
            return [int(name[1:]) - 1 for name in self.names]
        raise InputError(
            f"{source} has {width:,} columns, but the model takes {len(self.names):,} features that have no titles. "
            "Give just those, in the order of its training table or array."
        )

    def _on_absent(self, absent: list[str], titles: Sequence[str], source: object) -> str:
        spare, named = sorted(set(titles) - set(self.names))[:_MOST_SUGGESTED], []
        for name in absent[:_MOST_NAMED]:
            meant = name not in self.schema.exact_titles and nearest(name, spare)
            named.append(f"{name!r} (is it {meant!r}?)" if meant else repr(name))
        named += ["..."] * (len(absent) > _MOST_NAMED)
        remedy = "Add each, or correct its title. Leave a column empty if it was not measured."
        if len(absent) == len(self.names):
            remedy = "Give it a header with these titles. If its samples stand in columns, add --transposed."
        count = f"{len(absent):,} of the model's {len(self.names):,} columns"
        return f"{source} lacks {count}: {', '.join(named)}. {remedy}"
