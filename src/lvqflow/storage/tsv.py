"""Result tables, safe to open in a spreadsheet."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from functools import partial
from typing import TYPE_CHECKING

from lvqflow.storage.atomic import StrPath, writing_text

if TYPE_CHECKING:
    from _typeshed import DataclassInstance


_writer = partial(csv.writer, delimiter="\t", lineterminator="\n")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def write_tsv(path: StrPath, rows: Iterable[Mapping[str, object]], columns: Sequence[str] | None = None) -> None:
    if columns is None:
        rows = list(rows)
        columns = list(rows[0])
    with writing_text(path) as file:
        lines = _writer(file)
        lines.writerow(map(_cell, columns))
        lines.writerows(map(_cell, map(row.get, columns)) for row in rows)


def write_records(path: StrPath, kind: type["DataclassInstance"], records: Iterable[object]) -> None:
    """A column for each field of the dataclass `kind`."""
    write_tsv(path, map(vars, records), [field.name for field in fields(kind)])


def table_lines(rows: Iterable[Iterable[object]], separator: str) -> str:
    text = io.StringIO()
    _writer(text, delimiter=separator).writerows(map(_cell, values) for values in rows)
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.10g}"
    if isinstance(value, str) and value.lstrip().startswith(tuple("=+-@")) and not _NUMBER.fullmatch(value):
        return "'" + value  # else a spreadsheet runs it as a formula
    return value
