"""The protocol `incremental`: one set of test rows, and training rows that arrive in steps."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from lvqflow.core.bounds import Count, Distinct, in_words
from lvqflow.core.errors import InputError, Problem, listed, suggest
from lvqflow.core.fingerprint import digest
from lvqflow.core.samples import TRAIN, Rows, Split, first_alike
from lvqflow.data.columns import Name
from lvqflow.data.numbers import MISSING
from lvqflow.data.titles import column_key
from lvqflow.evaluation.protocols import Protocol, problems_of_the_split

STANDARD_SEED = 1993  # that of iCaRL's order of the classes, which the field has kept
UNTAUGHT = -1  # the step of a test row whose value no training row has
_UNSORTABLE_DATE = re.compile(
    r"(\d\d?[./-]){2}\d\d(\d\d)?|\d\d?[./-]\d{4}|.*\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec).*", re.IGNORECASE
)
_USUAL_STEPS, _MOST_STEPS, _ONE_TESTED_IN = 10, 200, 5


@dataclass(frozen=True)
class Steps:
    """One order."""

    of_row: np.ndarray  # numbered from 0
    brought: list[list[str]]  # by each step: its classes, or its values of the column


class Incremental(Protocol):
    preset = "incremental"
    tests_the_stored_model = True
    most_classes = 1000

    first: Annotated[
        Annotated[int, Field(ge=0)] | None,
        Field(description="the classes or values in the first step; 0 and null are as many as in the others"),
    ] = None
    step: Annotated[
        Count | None, Field(description="those in each further step; null is a tenth of the classes, or one value")
    ] = None
    by: Annotated[
        Name | None,
        in_words("null, or a column"),
        Field(description="whose values arrive in steps, in place of classes"),
    ] = None
    order: Annotated[
        Distinct[Name],
        in_words("a list of labels or values"),
        Field(description="the first order; by default the field's for classes, and rising for values"),
    ] = []
    orders: Annotated[Count, Field(le=100, description="all after the first are drawn, and give the intervals")] = 1

    def problems(self) -> Iterator[Problem]:
        if self.by and column_key(self.by) in ("label", "split"):
            yield Problem(f"the {self.by} cannot make the steps. For classes in steps, leave `by` out.", ("by",))

    @property
    def column(self) -> str | None:
        """The one that the layout has to read for it, as the first of its breakdown."""
        return self.by if self.by and column_key(self.by) != "subject" else None

    def follows_given_split(self, rows: Rows) -> bool:
        return rows.split is not None

    def splits(self, rows: Rows, seed: int) -> Iterator[Split]:
        if rows.split is None:
            split = Split.testing(self._drawn_for_testing(rows, seed))
        else:
            split = Split(np.flatnonzero(rows.split == TRAIN), np.flatnonzero(rows.are_given_for_testing()))
        yield from [split] * self.orders

    def count(self, rows: Rows, seed: int) -> int:
        train = next(self.checked_splits(rows, seed)).train
        for number in range(self.orders):
            if not ((steps := self.steps(rows, train, number, seed)).of_row[train] == 0).any():
                raise InputError(
                    f"In order {number}, the first step has no training rows of {', '.join(steps.brought[0])}. "
                    "Raise `first`, or leave that class out by `rename`."
                )
        return self.orders

    def final_rows(self, rows: Rows, seed: int) -> np.ndarray:
        return next(self.splits(self.as_it_sees(rows), seed)).train

    def steps(self, rows: Rows, train: np.ndarray, number: int, seed: int) -> Steps:
        """Of the order with this number."""
        values = self._values(rows)
        order = self._first_order(values[train] if self.by else values)
        if number:
            order = np.random.default_rng([seed, number]).permutation(order).tolist()
        brought = self._in_steps(order)
        step_of = {value: step for step, own in enumerate(brought) for value in own}
        return Steps(np.array([step_of.get(value, UNTAUGHT) for value in values.tolist()], np.int16), brought)

    def step_sizes(self, classes: int) -> tuple[int, int]:
        """Of the first, and of the others. Unless `first` says so, none begins with one class and nothing to decide."""
        step = self.step or (1 if self.by else math.ceil(classes / _USUAL_STEPS))
        return self.first or (step if self.by else max(step, 2)), step

    def step_count(self, rows: Rows) -> int:
        """At most."""
        return len(self._in_steps(np.unique(self._values(rows)).tolist()))

    def describe(self, count: int, has_subjects: bool) -> str:
        return "held-out test rows after the last step" + f", as the mean over {count} orders" * (count > 1)

    def problems_with(self, rows: Rows) -> Iterator[str]:
        yield from super().problems_with(rows)
        if rows.split is not None:
            yield from problems_of_the_split(rows.split, rows.label)
        if self.by and not self.column and not rows.has_subjects:
            yield "has no subjects, but they are to make the steps. Name another column in `by`, or give subjects."
            return
        values = self._values(rows)
        if self.column and (empty := np.isin(np.char.lower(values), MISSING)).any():
            [where] = listed(f"has rows without a value of {self.by!r}", rows.path[empty].tolist())
            yield f"{where} Fill them in, for it makes the steps."
        known, what = np.unique(values).tolist(), f"values of {self.by!r}" if self.by else "classes"
        if self.by and not self.order and all(map(_UNSORTABLE_DATE.fullmatch, known)):
            yield f"has dates such as {known[0]!r} in {self.by!r}, which do not sort by time. List them in `order`."
        for value in (each for each in self.order if each not in known):
            yield f"has no {value!r} among its {what}, but `order` names it. {suggest(value, known)}"
        if self.order and (absent := sorted(set(known) - set(self.order))):
            yield f"{listed(f'has {what} that `order` does not name', absent)[0]} List them all."
        if (count := self.step_count(rows)) < 2 <= len(np.unique(rows.label)):
            yield f"has {len(known)} {what}, which make one step. Lower `first` or `step`."
        elif count > _MOST_STEPS:
            yield f"would take {count:,} steps, past the limit of {_MOST_STEPS}. Raise `step`."

    def _values(self, rows: Rows) -> np.ndarray:
        if self.column:
            cells, places = np.unique(next(iter(rows.groups.values())), return_inverse=True)
            return np.array([re.sub(r"^(\d+)[.,]0{1,2}$", r"\1", cell) for cell in cells.tolist()])[places]  # 2019.0
        return rows.subject if self.by else rows.label

    def _first_order(self, values: np.ndarray) -> list[str]:
        present = set(values.tolist())
        if self.order:
            return [value for value in self.order if value in present]
        if self.by:
            return sorted(present, key=_rising)
        are_numbers = all(map(_is_number, present))
        names = sorted(present, key=_rising) if are_numbers else sorted(present)
        return [names[place] for place in np.random.RandomState(STANDARD_SEED).permutation(len(names))]

    def _in_steps(self, order: list[str]) -> list[list[str]]:
        first, step = self.step_sizes(len(order))
        return [order[:first], *(order[start : start + step] for start in range(first, len(order), step))]

    def _drawn_for_testing(self, rows: Rows, seed: int) -> np.ndarray:
        """A fifth of the subjects of each class, and with `by` of each value, but never the only one.

        A subject counts where it first arrives, and each group has its own draw. So later rows move no earlier one.
        """
        values = self._values(rows)
        place_of = {value: place for place, value in enumerate(self._first_order(values))}
        earliest = np.lexsort((rows.label, np.array([place_of[value] for value in values.tolist()])))
        subjects, firsts = np.unique(rows.subject[earliest], return_index=True)
        homes = earliest[firsts]
        if not rows.has_subjects:  # their names count the rows before them
            subjects, homes = subjects[np.argsort(homes)], np.sort(homes)
        is_by_subject = (rows.subject == rows.subject[first_alike(values)]).all()
        groups: dict[tuple[str, str], list[str]] = {}
        for subject, home in zip(subjects.tolist(), homes.tolist(), strict=True):
            groups.setdefault((str(rows.label[home]), "" if is_by_subject else str(values[home])), []).append(subject)
        tested = []
        for key, own in groups.items():
            drawn = np.random.default_rng([seed, int(digest(key), 16)]).permutation(own)
            tested += drawn[: min(math.ceil(len(own) / _ONE_TESTED_IN), len(own) - 1)].tolist()
        return np.isin(rows.subject, tested)


def _is_number(text: str) -> bool:
    return bool(re.fullmatch(r"[-+]?\d+(\.\d+)?", text))


def _rising(text: str) -> tuple[object, ...]:
    """Numbers by their values, also within text: site2 comes before site10."""
    if _is_number(text):
        return 0, float(text), text
    parts = re.split(r"(\d+)", text.casefold())
    return 1, [int(part) if place % 2 else part for place, part in enumerate(parts)], text
