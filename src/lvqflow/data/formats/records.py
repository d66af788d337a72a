"""A file as rows of cells, all of them text."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, zip_longest
from typing import NamedTuple, Self

from lvqflow.data.files import MOST_TITLE_LINES

_CELLS_AT_ONCE = 1 << 20


class Record(NamedTuple):
    """A row that is not empty."""

    line: int
    cells: list[str]
    problem: str = ""  # why its cells cannot be trusted

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    def cell(self, position: int) -> str:
        """A short row lacks its last ones."""
        return self.cells[position] if position < len(self.cells) else ""


@dataclass(frozen=True)
class Reading:
    """One way to read a file: by one separator, or one sheet."""

    top: list[Record]  # among which the header has to be
    from_line: Callable[[int], Iterator[Record]]  # it may be called once, and for one reading of a file
    separator: str = ""
    sheet: str = ""
    unit: str = "row"  # what a line is in the file
    quoted_lines: Collection[int] = ()  # those of the top that begin with a quotation mark
    has_titles: bool = False  # by its format, its first record is the header
    label: str = ""  # the title of the column that the format keeps for the label
    nominal: Sequence[str] = ()  # the titles of the columns that it declares as categories

    @classmethod
    def of(cls, from_line: Callable[[int], Iterator[Record]], sheet: str = "") -> Self:
        """For records that can be read again and again."""
        return cls(list(islice(from_line(0), MOST_TITLE_LINES)), from_line, sheet=sheet)

    def usual_width(self, below: int = -1) -> tuple[int, int]:
        """The most frequent number of cells in the top rows, and how many have it."""
        widths = Counter(len(record.cells) for record in self.top if record.line > below and record.filled > 1)
        return max(widths.items(), key=lambda item: item[::-1], default=(0, 0))

    def first_full_row(self) -> Record:
        """Below any title. R leaves a header one cell short, for the rows' names."""
        width = self.usual_width()[0]
        full = (row for row in self.top if len(row.cells) >= width - 1 and row.filled >= max(2, width / 2))
        return next(full, self.top[0])

    def possible_headers(self) -> list[Record]:
        return self.top[:1] if self.has_titles else self.top

    def header_or_first_sample(self) -> Record:
        """Where no title tells which row is the header."""
        return self.top[0] if self.has_titles else self.first_full_row()

    def with_header(self, titles: list[str]) -> Self:
        """For a file that has none."""
        header, first = Record(0, titles), self.first_full_row().line
        top = [header, *(record for record in self.top if record.line >= first)]
        return replace(self, top=top, has_titles=True, from_line=lambda line: chain([header], self.from_line(first)))

    def transposed(self) -> Self:
        """It holds the whole table, as one text for many cells, which takes little more room than the file."""
        first = self.first_full_row()
        records, columns = self.from_line(first.line), list[list[str]]()
        if len(first.cells) == self.usual_width(below=first.line)[0] - 1:
            records = chain([Record(first.line, ["", *next(records).cells])], records)
        done = 0
        while rows := [record.cells for record in islice(records, _CELLS_AT_ONCE // len(first.cells) + 1)]:
            turned = list(zip_longest(*rows, fillvalue=""))
            columns += [["\0" * (done - 1)] * (done > 0) for _ in turned[len(columns) :]]
            for column, cells in zip_longest(columns, turned, fillvalue=[""] * len(rows)):
                column.append("\0".join(cells))
            done += len(rows)

        def from_line(first: int) -> Iterator[Record]:
            turned = (Record(line, "\0".join(parts).split("\0")) for line, parts in enumerate(columns, 1))
            return (record for record in turned if record.line >= first and any(record.cells))

        return replace(self.of(from_line, self.sheet), separator=self.separator, unit="column", has_titles=True)
