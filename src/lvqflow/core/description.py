"""How a report and a paper speak of a method."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Description:
    title: str
    phrase: str  # completes "<title> is ..."
    works: tuple[str, ...] = ()  # keys of report/references.py
