"""Filling the templates. All values are escaped."""

import base64
from collections.abc import Sequence
from functools import cache

import jinja2

from lvqflow.report.content import SPARSE, WEAK, Table, counted

_LONG_WORD = 14
_LETTERS_ACROSS_A4 = 88


def render(template: str, **values: object) -> str:
    return _environment().get_template(f"{template}.html").render(values)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("lvqflow.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"counted": counted, "pieces": _pieces, "svg_source": _svg_source}
    environment.tests |= {"long": _has_a_long_word, "marked": lambda text: text.endswith((WEAK, SPARSE))}
    return environment


def _pieces(table: Table) -> list[Table]:
    def least_width(column: Sequence[str]) -> int:
        return 2 + min(_LONG_WORD, max(map(len, " ".join(column).split()), default=0))

    return table.pieces(least_width, _LETTERS_ACROSS_A4)


def _svg_source(svg: str) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(svg.encode(errors="replace")).decode()


def _has_a_long_word(text: str) -> bool:
    """Only such a cell may break within a word, so that numbers never do."""
    return any(len(word) > _LONG_WORD for word in text.split())
