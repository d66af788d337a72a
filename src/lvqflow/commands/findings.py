"""What `lvqflow check` finds out about one data set."""

from dataclasses import dataclass, field

from lvqflow.sources.base import Preview


@dataclass
class Findings:
    summary: list[str]
    problems: list[str] = field(default_factory=list)
    preview: Preview | None = None  # of labelled images or rows
