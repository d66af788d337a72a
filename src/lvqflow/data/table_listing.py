"""A table of features as one pass over it finds it: its rows, and what each column holds."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from lvqflow.core.errors import listed
from lvqflow.core.samples import TEST, TRAIN, TableSchema
from lvqflow.data.columns import entry_of
from lvqflow.data.formats.records import Record
from lvqflow.data.kinds import ColumnSurvey, Kind, in_places
from lvqflow.data.listing import Listing
from lvqflow.data.longitudinal import has_only_gaps
from lvqflow.data.roles import ID_KEYS, Column, Role, settle_kinds
from lvqflow.data.table import TOO_FEW_CELLS, Header, Row, empty_cells
from lvqflow.data.titles import Titles


@dataclass
class TableListing(Listing):
    columns: list[Column] = field(default_factory=list)

    @property
    def features(self) -> list[Column]:
        return [column for column in self.columns if column.role is Role.FEATURE]

    @property
    def feature_names(self) -> list[str]:
        return [column.title for column in self.features]

    @property
    def id_column(self) -> Column | None:
        """An id comes before a path, and that before an index."""
        ids = [column for column in self.columns if column.role is Role.ID]
        return next((column for key in (*ID_KEYS, "") for column in ids if key in (column.key, "")), None)

    def take_in(
        self,
        header: Header,
        records: Iterable[Record],
        breakdown: Sequence[str],
        left_out: Collection[str],
        missing: Collection[str],
    ) -> None:
        """Rows whose label is `left_out` are listed, but may hold anything."""
        with_roles = [column for column in self.columns if column.role not in (Role.FEATURE, Role.UNUSED)]
        nominal = set(header.reading.nominal)
        surveys = [
            (each, ColumnSurvey(each.title, missing, each.is_declared, each.title in nominal)) for each in self.features
        ]
        undecided, id_column, short_rows = surveys, self.id_column, []
        for position, record in enumerate(records):
            cells = {column.key: record.cell(column.position) for column in with_roles}
            row = Row(header.file, record.line, cells, header.reading.unit)
            entry = entry_of(row, row[id_column.key] if id_column else "", "", breakdown)
            entry.position = position
            if not self.has_subjects:
                entry.subject = str(position + 1)
            self.entries.append(entry)
            if entry.label in left_out:
                continue
            self.problems += empty_cells([row], ["subject"] if self.has_subjects else [])
            subject = entry.subject or position
            undecided = [(each, own) for each, own in undecided if own.add(record.cell(each.position), subject)]
            if len(record.cells) < len(self.columns):
                short_rows.append((row.place, len(record.cells)))
        self.notes += header.notes + settle_kinds(header.file, surveys)
        needed = max((column.position + 1 for column in self.features), default=0)
        self.problems += [f"{place}: {TOO_FEW_CELLS}" for place, count in short_rows if count < needed]

    def leave_out_rows_that_only_fill(self, records: Iterable[Record]) -> None:
        """Such as that of the diagnosis."""
        if not (measured := [column.position for column in self.features if not column.is_filled]):
            return
        empty = {position for position, record in enumerate(records) if has_only_gaps(record, measured)}
        places = [entry.place for entry in self.entries if entry.position in empty]
        self.notes += listed("Rows that are left out, as they hold no feature but what `fill` lists", places)
        self.entries = [entry for entry in self.entries if entry.position not in empty]

    def take_shared_ids_for_subjects(self) -> None:
        """Rows of one id or file belong together. The parts of a given split may each be numbered by themselves."""
        column, entries = self.id_column, [entry for entry in self.entries if entry.path]
        within_parts = Counter((entry.split in (TRAIN, TEST) and entry.split, entry.path) for entry in entries)
        if not column or column.key not in ID_KEYS or max(within_parts.values(), default=0) < 2:
            return
        for entry in self.entries:
            entry.subject = entry.path or f"row {entry.position + 1}"
        self.has_subjects = column.key == "id"
        shared = [name for name, count in Counter(entry.path for entry in entries).items() if count > 1]
        title = f"Rows that share their {column.title!r} count as one subject, unless `no_subjects` is set"
        self.notes += listed(title, shared)

    def schema(self) -> TableSchema:
        """As far as the columns tell it."""
        titles = Titles([column.title for column in self.columns])

        def of_kind(*kinds: Kind) -> list[str]:
            return [column.title for column in self.columns if column.kind in kinds and column.title]

        return TableSchema(
            categories={column.title: in_places(column.categories) for column in self.features if column.categories},
            yes_no=of_kind(Kind.YES_NO, Kind.CHECKBOX),
            checkboxes=of_kind(Kind.CHECKBOX),
            exact_titles=[name for name in self.feature_names if len(titles.alike(name)) > 1],
            filled=[column.title for column in self.columns if column.is_filled],
            roles={column.key: column.title for column in self.columns if column.key == column.role.value},
            identifiers=of_kind(Kind.IDENTIFIER),
            width=len(self.columns),
        )
