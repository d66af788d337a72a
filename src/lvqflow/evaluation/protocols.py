"""Protocols: the ways of splitting a data set into rows for training and rows for testing."""

import copy
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from lvqflow.core.bounds import Count, FoldCount
from lvqflow.core.component import Component, Cost
from lvqflow.core.errors import InputError, refuse
from lvqflow.core.fingerprint import bytes_digest
from lvqflow.core.registry import Registry
from lvqflow.core.samples import TRAIN, Rows, Split, subject_folds, tested_side

MAX_SPLITS = 1000
_MOST_COUNTED = 10 * MAX_SPLITS
DRAW_FROM_THE_SEED = "Let it draw from np.random.default_rng(seed) alone, and go through no set in its own order."
_GIVE_A_SPLIT = "Give it a column `split` of train and test, or the folders train and test, or use another protocol."

Number = Annotated[FoldCount, Field(description="the number of folds; at most that of the subjects")]


class Protocol(Component):
    """A method that splits a data set into rows for training and rows for testing, once or several times.

    A subclass names its `preset`, declares its settings as pydantic fields, and defines `splits`. It sees no features,
    so all feature sets and classifiers get the same splits. Each split of each classifier is a job of its own.

    Attributes
    ----------
    preset : str
        Its name in a config.

    Examples
    --------
    >>> import numpy as np
    >>> from lvqflow.components import Protocol, Rows, Split
    >>> class LastSubject(Protocol):
    ...     preset = "last_subject"
    ...     def splits(self, rows, seed):
    ...         yield Split.testing(rows.subject == max(rows.subject))
    >>> rows = Rows(np.array(["a.png", "b.png"]), np.array(["ann", "bo"]), np.array(["joy", "fear"]))
    >>> list(LastSubject().splits(rows, seed=0))
    [Split(train=array([0]), test=array([1]))]
    """

    tests_the_stored_model: ClassVar[bool] = False  # which is then that of its first split
    most_classes: ClassVar[int] = 100

    @abstractmethod
    def splits(self, rows: Rows, seed: int) -> Iterable[Split]:
        """The same rows and seed must give the same splits."""

    def count(self, rows: Rows, seed: int) -> int:
        """The number of splits. The jobs are planned from it, before any image is rejected."""
        first, second = (list(map(_digest, islice(self.checked_splits(rows, seed), _MOST_COUNTED))) for _ in range(2))
        if first != second:
            raise InputError(f"The protocol {self.preset} gives other splits each time. {DRAW_FROM_THE_SEED}")
        return len(first)

    def follows_given_split(self, rows: Rows) -> bool:
        return False

    def final_rows(self, rows: Rows, seed: int) -> np.ndarray:
        """Those that the stored model is trained on."""
        return np.arange(len(rows))

    def cost(self, rows: int) -> Cost:
        return Cost(megabytes=rows / 200)

    def describe(self, count: int, has_subjects: bool) -> str:
        """The splits in the report's words, to follow "Mean ± standard deviation over"."""
        return f"{count} split(s) of the protocol {self.preset}"

    def problems_with(self, rows: Rows) -> Iterator[str]:
        """Why it cannot split these rows, in words that follow the data set's name."""
        classes = len(np.unique(rows.label))
        if not 2 <= classes <= self.most_classes:
            yield f"has {classes} class(es), but needs 2 to {self.most_classes}. Check the labels."

    def plan(self, name: str, rows: Rows, seed: int) -> int:
        """The number of splits of the data set `name`. It refuses one that it cannot split."""
        refuse([f"{name} {problem}" for problem in self.problems_with(rows)])
        count = self.count(rows, seed)
        if count > MAX_SPLITS:
            raise InputError(
                f"{name} has {count:,} splits by the protocol {self.preset}, past the limit of {MAX_SPLITS:,}. "
                "Use folds, and fewer of them or fewer repeats."
            )
        return count

    def checked_splits(self, rows: Rows, seed: int) -> Iterator[Split]:
        """One at a time, since all of them together may be far larger than the data."""
        rows = self.as_it_sees(rows)
        given, number = self.splits(copy.deepcopy(rows), seed), -1  # it may shuffle them in place
        subjects = np.unique(rows.subject, return_inverse=True)[1]
        if not isinstance(given, Iterable):
            raise InputError(f"The protocol {self.preset} has to yield its splits, or return a list of them.")
        for number, split in enumerate(given):
            if fault := _fault(split, rows) or self._shared_subject(split, rows, subjects):
                raise InputError(f"Split {number} of the protocol {self.preset} {fault}")
            yield Split(np.array(split.train), np.array(split.test))
        if number < 0:
            raise InputError(f"The protocol {self.preset} gives no split. Check its settings.")

    def as_it_sees(self, rows: Rows) -> Rows:
        """A given split cannot be mended. Its scores are given with and without the copies."""
        return rows if self.follows_given_split(rows) else rows.with_copies_joined()

    def _shared_subject(self, split: Split, rows: Rows, subjects: np.ndarray) -> str:
        """`subjects` numbers them."""
        if self.follows_given_split(rows) and not rows.has_subjects:  # these are copies, and the scores count them
            return ""
        test = np.asarray(split.test)
        shared = test[np.isin(subjects[test], subjects[np.asarray(split.train)])]
        if shared.size:
            name = min(rows.subject[shared].tolist())
            return f"has the subject {name!r} on both sides, which inflates the scores. Keep subjects whole."
        return ""


def _digest(split: Split) -> list[str]:
    return [bytes_digest(side.astype(np.int64).tobytes()) for side in (split.train, split.test)]


def _fault(split: object, rows: Rows) -> str:
    if not isinstance(split, Split):
        return f"is a {type(split).__name__}. Give Split(train, test)."
    for side, numbers in (("training", np.asarray(split.train)), ("test", np.asarray(split.test))):
        if not numbers.size:
            return f"has no {side} rows. Check its settings."
        if numbers.ndim != 1 or numbers.dtype.kind not in "iu" or numbers.min() < 0 or numbers.max() >= len(rows):
            return f"has {side} rows that are not numbers from 0 to {len(rows) - 1}. For a mask, use Split.testing."
    if len(np.unique(split.test)) < len(split.test):
        return "tests a row twice. Name each once."
    return ""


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


class Holdout(Protocol):
    preset = "holdout"
    tests_the_stored_model = True

    def follows_given_split(self, rows: Rows) -> bool:
        return True

    def splits(self, rows: Rows, seed: int) -> Iterator[Split]:
        yield Split(train=self.final_rows(rows, seed), test=np.flatnonzero(rows.are_given_for_testing()))

    def count(self, rows: Rows, seed: int) -> int:
        return 1

    def final_rows(self, rows: Rows, seed: int) -> np.ndarray:
        return np.flatnonzero(rows.split == TRAIN)

    def describe(self, count: int, has_subjects: bool) -> str:
        return "the data set's own test rows, after training on its training rows"

    def problems_with(self, rows: Rows) -> Iterator[str]:
        if rows.split is None:
            yield f"has no split, which the protocol holdout needs. {_GIVE_A_SPLIT}"
            return
        yield from problems_of_the_split(rows.split, rows.label)
        yield from super().problems_with(rows)


def problems_of_the_split(split: np.ndarray, labels: np.ndarray) -> Iterator[str]:
    """Of a data set's own."""
    for side in (TRAIN, tested_side(split)):
        if side not in split:
            yield f"has no rows whose split is {side}. {_GIVE_A_SPLIT}"
    if len(np.unique(labels[split == TRAIN])) == 1:
        yield "has one class only among its training rows. Check the labels and the split."


PROTOCOLS = Registry(Protocol, "lvqflow.evaluation", ["protocols", "incremental.protocol"])
AnyProtocol = Annotated[Protocol, PROTOCOLS]
