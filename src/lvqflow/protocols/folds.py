"""Folds that are disjoint by subject, and balanced by class as far as that allows."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from pydantic import Field

from lvqflow.core.bounds import Count, FoldCount
from lvqflow.core.samples import Rows
from lvqflow.core.split import Split
from lvqflow.protocols.base import Protocol

Number = Annotated[FoldCount, Field(description="the number of folds; at most that of the subjects")]


class Folds(Protocol):
    preset = "folds"
    study_wide = frozenset({"folds"})

    folds: Number = 10
    repeats: Annotated[Count, Field(description="how often the subjects are dealt into folds anew")] = 1

    def splits(self, rows: Rows, seed: int) -> Iterator[Split]:
        for repeat in range(self.repeats):
            own_seed = [seed, repeat] if repeat else seed  # seed + repeat would share folds with the next seed's run
            fold_of = subject_folds(rows.subject, rows.label, self.folds, own_seed)
            for fold in range(self.folds):
                yield Split.testing(fold_of == fold)

    def count(self, rows: Rows, seed: int) -> int:
        return self.folds * self.repeats

    def describe(self, count: int, has_subjects: bool) -> str:
        folds = f"{self.folds} folds, disjoint by subject" if has_subjects else f"{self.folds} folds"
        return folds if self.repeats == 1 else f"{self.repeats} repeats of {folds}"

    def problems_with(self, rows: Rows) -> Iterator[str]:
        subjects = len(np.unique(rows.subject))
        if subjects < self.folds:
            remedy = "Lower the study's `folds` or the protocol's own, or add subjects."
            yield f"has {subjects} subjects, too few for {self.folds} folds. {remedy}"
        yield from super().problems_with(rows)


def subject_folds(subjects: np.ndarray, labels: np.ndarray, folds: int, seed: int | list[int]) -> np.ndarray:
    """Each sample's fold. There must be at least as many subjects as folds.

    Subjects, the weightiest first, go to the fold that holds the least of their classes so far.
    """
    subject_of = np.unique(subjects, return_inverse=True)[1]
    label_of = np.unique(labels, return_inverse=True)[1]
    counts = np.zeros((subject_of.max() + 1, label_of.max() + 1))
    np.add.at(counts, (subject_of, label_of), 1)
    shares = counts / counts.sum(axis=0)

    shuffled = np.random.default_rng(seed).permutation(len(shares))
    # The weight is rounded to a power of two, which leaves the seed a say among subjects of about one size.
    weights = np.ceil(np.log2(counts.sum(axis=1)[shuffled]))
    held, sizes = np.zeros((folds, shares.shape[1])), np.zeros(folds)
    fold_of = np.empty(len(shares), np.int64)
    for subject in shuffled[np.argsort(-weights, kind="stable")]:
        overlaps = (held * shares[subject]).sum(axis=1).round(12)
        fold = np.lexsort((sizes, overlaps))[0]  # a tie goes to the smaller fold
        fold_of[subject] = fold
        held[fold] += shares[subject]
        sizes[fold] += counts[subject].sum()
    return fold_of[subject_of]
