"""Columns that give the label away: by counting the rows, by naming a subject, or by saying it again.

Each is known by its values. Its title tells nothing.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

import numpy as np

from lvqflow.core.blocks import Blocks, by_blocks
from lvqflow.lvq.scaling import deviations, present_moments

_SURPRISE = 7  # chance makes such a column in one of e^7 tables
_GLANCE = 200  # rows
_LEAST_IN_A_COUNT, _LEAST_VALUES, _MANY_VALUES = 10, 6, 15
_NEARLY_ALL, _ALL_BUT_SLIPS = 0.97, 0.995  # of the rows
_MOST_PAIRS, _MOST_OTHER_COLUMNS = 2000, 200
_VALUES_AT_ONCE = 1 << 25


class Telltale(Enum):
    COUNTER = "only numbers the rows"
    ORDER = "follows the order in which the classes were entered, as a date or a running number does"
    SUBJECT = "seems to name a patient or another subject, since rows that share a value are much alike"
    LABEL = "repeats the label"


@dataclass(frozen=True)
class LabelledColumns:
    """`units` numbers the subjects, or without them the distinct rows. A unit counts once for each of its values."""

    X: Blocks
    y: np.ndarray
    units: np.ndarray

    def telltales(self) -> Iterator[tuple[int, Telltale]]:
        found, of_one_class, unsorted = dict[int, Telltale](), dict[int, int](), set[int]()
        for number, column in self._suspect_columns():
            if kind := column.telltale():
                found[number] = kind
            if kind is Telltale.COUNTER and not column.is_sorted:
                unsorted.add(number)
            if label := column.class_that_it_marks():
                of_one_class[number] = label
        if len(set(of_one_class.values())) >= max(self.y.max(), 2):  # a single one may be an honest trait
            found |= dict.fromkeys(of_one_class, Telltale.LABEL)
        alike = Counter(found.values())
        for number, kind in found.items():
            if kind is Telltale.COUNTER and alike[kind] > 2 and number in unsorted:
                continue  # a table of ranks
            if kind is Telltale.SUBJECT and alike[kind] > max(self.X.shape[1] / 2, 2):
                continue  # copies of rows
            yield number, kind

    def names_subjects(self, values: np.ndarray) -> bool:
        """Of a column that is no feature. It does harm only if the features give its values away."""
        column = _Column(self, values, -1)
        if not 1.5 * (self.y.max() + 1) <= column.count <= len(values) / 1.2:
            return False
        if column.count >= _MANY_VALUES and column.label_follows_value() > 0.5 and column.features_follow_value(0):
            return True
        return column.divides_each_class()

    def cells(self, rows: np.ndarray, without: int) -> np.ndarray:
        """Of these rows, in an even sample of the columns."""
        numbers, values = self._sample_of_columns
        return values[rows].compress(numbers != without, axis=-1)

    @cached_property
    def _sample_of_columns(self) -> tuple[np.ndarray, np.ndarray]:
        numbers = np.unique(np.linspace(0, self.X.shape[1] - 1, _MOST_OTHER_COLUMNS).astype(int))
        return numbers, by_blocks(lambda block: block.take(numbers, axis=1), self.X)

    def _suspect_columns(self) -> Iterator[tuple[int, "_Column"]]:
        suspects, at_once = self._suspects(), max(1, _VALUES_AT_ONCE // len(self.X))
        for first in range(0, len(suspects), at_once):
            numbers = suspects[first : first + at_once].tolist()
            for number, values in zip(numbers, self.X.columns(numbers).T, strict=True):
                yield number, _Column(self, values, number)

    def _suspects(self) -> np.ndarray:
        """At a glance. Most columns of a large table are measurements, with fractions and in no order."""
        some = self.X[:: len(self.X) // _GLANCE + 1]
        steps, in_order = np.nan_to_num(np.diff(some, axis=0)), np.sort(some, axis=0)
        are_whole = (np.nan_to_num(some % 1) == 0).all(axis=0)
        have_few_values = (np.diff(in_order, axis=0) > 0).mean(axis=0) < 0.5
        are_sorted = (steps >= 0).all(axis=0) | (steps <= 0).all(axis=0)
        are_times = _are_years_or_days(in_order[0], np.fmax.reduce(some)) | (np.abs(in_order[0]) > 1e8)
        suspects = are_whole | have_few_values | are_sorted | are_times
        for label in (0, 1) if self.y.max() == 1 else ():
            own = np.sort(np.nan_to_num(self.X[np.flatnonzero(self.y == label)[:_GLANCE]]), axis=0)
            suspects |= (own == own[len(own) // 2]).mean(axis=0) > 0.8
        return np.flatnonzero(suspects)


class _Column:
    def __init__(self, table: LabelledColumns, values: np.ndarray, number: int) -> None:
        self._table, self._number = table, number
        self._surprise = np.log(table.X.shape[1]) + _SURPRISE
        self._distinct, codes = np.unique(values, return_inverse=True)  # missing ones come last, as one value
        self._rows = np.arange(len(values))
        if table.units.max() + 1 < len(values):
            key = (table.units * len(self._distinct) + codes) * (table.y.max() + 1) + table.y
            self._rows = np.sort(np.unique(key, return_index=True)[1])
        self._all_codes, self._all_y = codes[self._rows], table.y[self._rows]
        self._rows = self._rows[~np.isnan(values[self._rows])]
        self._codes, self._y = codes[self._rows], table.y[self._rows]
        self._values = self._distinct[~np.isnan(self._distinct)].astype(float)
        self.count = len(self._values)

    def telltale(self) -> Telltale | None:
        if self._repeats_the_label():
            return Telltale.SUBJECT if self.divides_each_class() else Telltale.LABEL
        if self.count < _LEAST_VALUES:
            return None
        if self._counts_rows():
            return Telltale.COUNTER
        if self._names_subjects():
            return Telltale.SUBJECT
        return Telltale.ORDER if self._orders_the_labels() else None

    def class_that_it_marks(self) -> int:
        """Counted from 1, if it is one column of the label's one-hot code."""
        if len(self._distinct) != 2 or len(self._all_y) < 2 * self._surprise:
            return 0
        marked = (self._by_value_and_class > 0).T
        alone = [c for c in range(len(marked)) for side in marked.T if marked[c].sum() == side.sum() == side[c] == 1]
        return alone[0] + 1 if alone else 0

    @cached_property
    def is_sorted(self) -> bool:
        """In the file, but for a few rows."""
        steps = np.diff(self._codes)
        return bool(min(np.sum(steps < 0), np.sum(steps > 0)) <= self.count // 50)

    def divides_each_class(self) -> bool:
        """Into groups that the features tell apart, as the donors of cells do."""
        same = self._pairs[0]
        if not same.size or self._agreement(same) < 0.95:
            return False
        groups = np.bincount(self._y[np.unique(self._codes, return_index=True)[1]], minlength=self._table.y.max() + 1)
        return bool(groups.min() >= 2 and self.features_follow_value(0, within_classes=True))

    def _repeats_the_label(self) -> bool:
        """As it is, without missing values, or by having one value, such as 0 or none, for just one of two classes."""
        classes = self._table.y.max() + 1
        is_few = len(self._distinct) <= max(10, 2 * classes)
        if not is_few and classes != 2:
            return False
        counts = self._by_value_and_class
        readings = [counts, counts[: self.count]] if is_few else []
        if any(_has_a_class_of_one_value(each) and self._tells_the_class(each, _NEARLY_ALL) for each in readings):
            return True
        is_told = any(self._tells_the_class(each, _ALL_BUT_SLIPS) for each in readings)
        for value in counts.argmax(axis=0) if classes == 2 else ():
            is_told |= self._tells_the_class(np.array([counts[value], counts.sum(axis=0) - counts[value]]), _NEARLY_ALL)
        return is_told and not self._others_tell_the_class()  # where classes lie far apart, a measurement does that too

    def _tells_the_class(self, counts: np.ndarray, share: float) -> bool:
        """From counts by value and class."""
        sizes = counts.sum(axis=0)
        if not sizes.all():
            return False
        right = np.bincount(counts.argmax(axis=1), counts.max(axis=1), minlength=len(sizes))
        by_chance = np.sum(sizes * np.log(sizes / sizes.sum())) + len(counts) * np.log(len(sizes))
        is_told = right.sum() >= share * sizes.sum() and (right >= 0.94 * sizes).all()
        return bool(is_told and -by_chance > self._surprise - 2)

    def _others_tell_the_class(self) -> bool:
        """By the nearest class mean of half of the rows, on the other half."""
        rows = np.random.default_rng(0).permutation(len(self._table.y))[:_MOST_PAIRS]
        X, y = self._table.cells(rows, without=self._number), self._table.y[rows]
        if not X.size:
            return False
        mean, variances = present_moments(X)
        Z, known = np.nan_to_num((X - mean) / deviations(mean, variances)), np.unique(y[::2])
        means = np.array([Z[::2][y[::2] == label].mean(axis=0) for label in known])
        nearest = known[(2 * Z[1::2] @ means.T - (means**2).sum(axis=1)).argmax(axis=1)]
        return all(np.mean(nearest[y[1::2] == label] == label) >= 0.9 for label in np.unique(y[1::2]))

    def _counts_rows(self) -> bool:
        """Whole numbers that lie close but never coincide. A measurement has a tie for two of the smallest steps."""
        if not self._is_whole or self.count < _LEAST_IN_A_COUNT:
            return False
        ties, least_steps = len(self._codes) - self.count, np.sum(self._steps == self._steps.min())
        if ties == 0 and least_steps == len(self._steps) and self.is_sorted:
            return True
        is_grid = (self._steps % self._steps.min() == 0).all()
        return bool(is_grid and ties <= least_steps / 20 and (least_steps - 4 * ties) * np.log(1.5) > self._surprise)

    def _names_subjects(self) -> bool:
        if len(self._codes) < 1.2 * self.count:
            return False
        sizes, by_label = np.bincount(self._codes), self.label_follows_value()
        if sizes.max() > len(self._codes) / 3:  # as the 0 of a measurement, and no subject
            return False
        if by_label > 0.9:
            return True
        is_dense = np.mean(self._steps == self._steps.min()) >= 0.7
        in_runs = np.count_nonzero(np.diff(self._codes)) < 1.05 * self.count and not self.is_sorted
        if not self._is_whole or self.count < _MANY_VALUES or not (is_dense or in_runs or self._values[0] >= 1e4):
            return False
        in_turn = is_dense and sizes.min() == sizes.max() and self._agreement(self._pairs[0]) == 1
        return by_label > 0.5 or self.features_follow_value() or (in_turn and len(set(self._y.tolist())) > 1)

    def label_follows_value(self) -> float:
        """Of the disagreement in label between rows of neighbouring values, the share that equal values remove."""
        same, neighbours = self._pairs
        chance = float(((np.bincount(self._y) / len(self._y)) ** 2).sum())
        if not same.size or chance == 1:
            return 0
        within, between = self._agreement(same), max(self._agreement(neighbours), chance)
        if within <= between:
            return 0
        divergence = within * np.log(within / between) + (1 - within) * np.log(max(1 - within, 1e-9) / (1 - between))
        is_surprise = min(same.shape[1], 4 * self.count) * divergence > self._surprise
        return (within - between) / (1 - between) if is_surprise else 0

    def features_follow_value(self, least_lead: float = 0.25, within_classes: bool = False) -> bool:
        """Whether, in most finer columns, rows of one value differ less than rows of neighbouring values."""
        same, neighbours = (
            self._table.cells(self._rows[pairs[:, :_MOST_PAIRS]], self._number) for pairs in self._pairs
        )
        finer = (np.diff(np.sort(np.concatenate(same), axis=0), axis=0) > 0).sum(axis=0) >= min(self.count, 100)
        if same.shape[1] < _LEAST_IN_A_COUNT or not finer.any():
            return False
        if within_classes:
            labels = [self._y[pairs[:, :_MOST_PAIRS]] for pairs in self._pairs]
            for label in np.unique(labels[0]):
                mean, _ = present_moments(same[labels[0] == label])
                same[labels[0] == label] -= mean
                neighbours[labels[1] == label] -= mean
        within, between = (np.abs(pairs[0] - pairs[1])[:, finer] for pairs in (same, neighbours))
        some = min(len(within), len(between))
        signs = np.nan_to_num(np.sign(between[:some] - within[:some]))
        is_surprise = signs.mean() > np.sqrt(2 * self._surprise) * max(signs.mean(axis=1).std(), 1e-3) / np.sqrt(some)
        return bool(is_surprise and np.median(signs.mean(axis=0)) > least_lead)

    def _orders_the_labels(self) -> bool:
        """A table may well be sorted by a measurement, but seldom by that and by its labels at once."""
        is_date = _are_dates(self._values)
        if not (is_date or self._may_be_a_running_number()):
            return False
        shares = np.bincount(self._y) / len(self._y)
        y = self._y[self._by_value]
        changes, by_chance = np.count_nonzero(np.diff(y)), (len(y) - 1) * (1 - (shares**2).sum())
        allowed = by_chance / 2 if is_date else np.count_nonzero(shares) - 1 + by_chance / 25
        return bool(changes <= allowed and by_chance - changes > np.sqrt(self._surprise * by_chance))

    def _may_be_a_running_number(self) -> bool:
        """Or a time. Within a class those are spread evenly, where a measurement has a peak and tails."""
        first, last = self._values[[0, -1]]
        has_no_ties = self._is_whole and self.count == len(self._codes)
        if _are_years_or_days(first, last):
            return True
        if not (self.is_sorted or (has_no_ties and first >= 1e4)):
            return False
        if self.is_sorted and (has_no_ties or first > 10 * (last - first)):
            return True
        values, sizes = self._values[self._codes], np.bincount(self._y)
        ends = np.array([np.quantile(values[self._y == label], [0, 0.2, 0.8, 1]) for label in np.flatnonzero(sizes)])
        middles = (ends[:, 2] - ends[:, 1]) / np.maximum(ends[:, 3] - ends[:, 0], self._steps.min())
        return bool(np.average(middles, weights=sizes[sizes > 0]) > 0.45)  # 0.6 if even, and 0.35 for a bell

    @cached_property
    def _by_value_and_class(self) -> np.ndarray:
        shape = len(self._distinct), self._table.y.max() + 1
        return np.bincount(self._all_codes * shape[1] + self._all_y, minlength=shape[0] * shape[1]).reshape(shape)

    @cached_property
    def _is_whole(self) -> bool:
        return bool((self._values % 1 == 0).all())

    @cached_property
    def _steps(self) -> np.ndarray:
        return np.diff(self._values)

    @cached_property
    def _by_value(self) -> np.ndarray:
        """Equal values are shuffled, for the file's order may follow the label."""
        shuffled = np.random.default_rng(0).permutation(len(self._codes))
        return shuffled[np.argsort(self._codes[shuffled], kind="stable")]

    @cached_property
    def _pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """Each of shape (2, pairs), and shuffled: rows with the same value, and one of those with a row of the next."""
        rng, order, sizes = np.random.default_rng(0), self._by_value, np.bincount(self._codes)
        first = rng.permutation(np.flatnonzero(np.diff(self._codes[order]) == 0))[: 10 * _MOST_PAIRS]
        own = self._codes[order[first]]
        beside = np.where(own + 1 < self.count, own + 1, own - 1)
        other = (np.cumsum(sizes) - sizes)[beside] + rng.integers(sizes[beside])
        return order[np.array([first, first + 1])], order[np.array([first, other])]

    def _agreement(self, pairs: np.ndarray) -> float:
        return float(np.mean(self._y[pairs[0]] == self._y[pairs[1]]))


def _has_a_class_of_one_value(counts: np.ndarray) -> bool:
    return bool(counts.size and (counts.max(axis=0) >= 0.95 * counts.sum(axis=0)).any())


def _are_years_or_days(first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """A spreadsheet counts its days from 1900."""
    return ((first >= 1900) & (last <= 2100)) | ((first >= 30_000) & (last <= np.minimum(first + 8000, 55_000)))


def _are_dates(in_order: np.ndarray) -> bool:
    """As 20240131, perhaps with a time, or as seconds or their thousandths since 1970."""
    for digits in (0, 2, 4, 6):
        day = in_order // 10**digits
        if 19000101 <= day[0] <= day[-1] <= 21001231 and (day % 100 <= 31).all() and (day // 100 % 100 <= 12).all():
            return True
    return any(1e9 * unit < in_order[0] and in_order[-1] < 2.2e9 * unit for unit in (1, 1e3, 1e6, 1e9))
