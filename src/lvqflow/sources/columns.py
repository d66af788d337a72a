"""The columns that manifests and tables of numbers share."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from pydantic import AfterValidator, Field

from lvqflow.core.bounds import Distinct, Text
from lvqflow.core.errors import refuse, suggest
from lvqflow.core.problems import Problem, invalid
from lvqflow.core.wording import in_words
from lvqflow.sources.header import column_key
from lvqflow.sources.listing import Entry
from lvqflow.sources.splits import split_named
from lvqflow.sources.table import Row

_MOST_SUGGESTED = 20

Breakdown = Annotated[
    Distinct[Text], Field(description="columns, such as sex or age group, whose values each get a score of their own")
]


def column_titles(*columns: str) -> tuple[object, ...]:
    """The annotations of the setting `columns`, for a table that can have these."""

    def checked(titles: dict[str, str]) -> dict[str, str]:
        for column in titles:
            if column not in columns:
                advice = suggest(column, columns)
                raise invalid(Problem(f"{column!r} is no column that lvqflow reads. Its name comes first. {advice}"))
        if len(set(map(column_key, titles.values()))) < len(titles):
            raise invalid(Problem("it gives two columns one title. Give each its own."))
        return titles

    return (
        AfterValidator(checked),
        in_words(f"`name: title` for any of {', '.join(columns)}"),
        Field(description="the titles of columns that are called otherwise"),
    )


def named_columns(names: Sequence[str], titles: Mapping[str, str], setting: str, file: str) -> list[str]:
    """The keys of the columns that a setting names."""
    by_title = {column_key(title): key for key, title in titles.items()}
    keys, problems = [by_title.get(column_key(name), column_key(name)) for name in names], []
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
