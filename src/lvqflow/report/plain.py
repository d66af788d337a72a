"""The results as the console prints them."""

import textwrap
from collections.abc import Sequence

from lvqflow.report.content import Section, Table

_WIDTH = 100


def headline_text(sections: Sequence[Section]) -> str:
    blocks = []
    for section in sections:
        table = section.tables[0]
        notes = textwrap.wrap(_printable(f"{table.full_note} {section.tally}"), _WIDTH)
        blocks.append("\n".join([_printable(table.caption), *_aligned(table), *notes, ""]))
    return "\n".join(blocks)


def _aligned(table: Table) -> list[str]:
    rows = [list(map(_printable, row)) for row in [table.header, *table.rows]]
    widths, lines = [max(map(len, column)) for column in zip(*rows, strict=True)], []
    for row in rows:
        cells = []
        for column, (cell, width) in enumerate(zip(row, widths, strict=True)):
            cells.append(cell.ljust(width) if column < table.text_columns else cell.rjust(width))
        lines.append("  " + "   ".join(cells))
    return lines


def _printable(text: str) -> str:
    """A name must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
