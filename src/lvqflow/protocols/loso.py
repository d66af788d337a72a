"""Leave one subject out."""

from collections.abc import Iterator

import numpy as np

from lvqflow.core.samples import Rows
from lvqflow.core.split import Split
from lvqflow.protocols.base import Protocol


class Loso(Protocol):
    preset = "loso"

    def splits(self, rows: Rows, seed: int) -> Iterator[Split]:
        for subject in np.unique(rows.subject):
            yield Split.testing(rows.subject == subject)

    def count(self, rows: Rows, seed: int) -> int:
        return len(np.unique(rows.subject))

    def describe(self, count: int, has_subjects: bool) -> str:
        return f"{count} {'subjects' if has_subjects else 'samples'}, each left out in turn"

    def problems_with(self, rows: Rows) -> Iterator[str]:
        if len(np.unique(rows.subject)) < 2:
            yield "has one subject, so none can be left out. Add subjects."
        yield from super().problems_with(rows)
