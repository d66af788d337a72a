"""The data set's own split: one model, trained on `train` and tested on `test`."""

from collections.abc import Iterator

import numpy as np

from lvqflow.core.samples import TEST, TRAIN, Rows
from lvqflow.core.split import Split
from lvqflow.protocols.base import Protocol


class Holdout(Protocol):
    preset = "holdout"
    follows_given_split = True

    def splits(self, rows: Rows, seed: int) -> Iterator[Split]:
        yield Split(train=self.final_rows(rows), test=np.flatnonzero(rows.split == TEST))

    def count(self, rows: Rows, seed: int) -> int:
        return 1

    def final_rows(self, rows: Rows) -> np.ndarray:
        """The stored model is the one that was tested."""
        return np.flatnonzero(rows.split == TRAIN)

    def describe(self, count: int, has_subjects: bool) -> str:
        return "the data set's own test rows, after training on its training rows"

    def problems_with(self, rows: Rows) -> Iterator[str]:
        remedy = "Give it a column `split` of train and test, or the folders train and test, or use another protocol."
        if rows.split is None:
            yield f"has no split, which the protocol holdout needs. {remedy}"
            return
        for side in (TRAIN, TEST):
            if side not in rows.split:
                yield f"has no rows whose split is {side}. {remedy}"
        if len(np.unique(rows.label[self.final_rows(rows)])) == 1:
            yield "has one class only among its training rows. Check the labels and the split."
        yield from super().problems_with(rows)
