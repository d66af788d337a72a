"""The columns that manifests and tables of numbers share."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from pydantic import Field

from lvqflow.core.bounds import Distinct, Text
from lvqflow.core.errors import refuse, suggest
from lvqflow.sources.listing import Entry
from lvqflow.sources.splits import split_named
from lvqflow.sources.table import Row, column_key

_MOST_SUGGESTED = 20

Breakdown = Annotated[
    Distinct[Text], Field(description="columns, such as sex or age group, whose values each get a score of their own")
]


def named_columns(names: Sequence[str], titles: Mapping[str, str], setting: str, file: str) -> list[str]:
    """The keys of the columns that a setting names."""
    keys, problems = list(map(column_key, names)), []
    for name, key in zip(names, keys, strict=True):
        if key not in titles:
            advice = suggest(key, titles) if len(titles) <= _MOST_SUGGESTED else "Check the header."
            problems.append(f"{file} has no column {name!r}, which `{setting}` names. {advice}")
    refuse(problems)
    return keys


def entry_of(row: Row, path: str, file: str, breakdown: Sequence[str]) -> Entry:
    return Entry(
        path,
        file,
        row["subject"],
        row["label"],
        row.place,
        split=split_named(row["split"]) or row["split"],
        groups={column: row[column] for column in breakdown},
    )
