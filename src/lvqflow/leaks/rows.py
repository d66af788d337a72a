"""Copies of rows of numbers: repeated, rounded, with a little noise, or one thing measured again.

In a table of few values, rows are also equal by chance. Those are no copies.
"""

from functools import cache

import numpy as np

from lvqflow.core.samples import Rows, first_alike
from lvqflow.leaks.nearness import near_families, nearest_in
from lvqflow.learners.gaps import present_moments
from lvqflow.learners.scaling import deviations

_MOST_DIMENSIONS = 256  # a random projection to so many keeps distances to a tenth
_NO_CHANCE = 1e-4  # the number of rows expected to be so alike
_BEYOND_CHANCE, _SAME_LABEL = 3, 0.9
_JUMPS = 0.8, 0.07
_NEAR = 0.45  # of the mean squared distance between rows
_ROUNDING = 1e-6  # of float32, as such a share
_MOST_COLUMNS, _AT_ONCE = 300, 4096


def row_families(X: np.ndarray, rows: Rows) -> np.ndarray:
    """For each row, the first of its copies."""
    assert rows.digest is not None
    columns = np.unique(np.linspace(0, X.shape[1] - 1, _MOST_COLUMNS).astype(int))

    @cache
    def in_order(column: int) -> np.ndarray:
        return np.sort(X[:, column])

    def expected(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """How many rows would be as alike as each pair, if the columns were independent."""
        count = np.full(len(first), float(len(X)))
        for column in columns:
            count *= _share_within(in_order(column), X[first, column], X[second, column])
        return count

    def confirm(first: np.ndarray, second: np.ndarray, distances: np.ndarray) -> np.ndarray:
        return (distances < _NEAR * spread) & (expected(distinct[first], distinct[second]) < _NO_CHANCE / 100)

    family, everyone = first_alike(rows.digest), np.arange(len(X))
    distinct, repeats = np.flatnonzero(family == everyone), np.flatnonzero(family != everyone)
    if len(repeats):
        by_chance = expected(repeats, repeats)
        equal_pairs = len(X) ** 2 / 2 * np.prod([_share_of_equal_pairs(in_order(column)) for column in columns])
        same_label = np.mean(rows.label[repeats] == rows.label[family[repeats]])
        is_rife = not rows.has_subjects and len(repeats) > _BEYOND_CHANCE * equal_pairs and same_label >= _SAME_LABEL
        coincidences = repeats[by_chance >= (1 if is_rife else _NO_CHANCE)]
        family[coincidences] = coincidences
    Z = _standardised(X, distinct)
    spread = 2 * float(Z.var(axis=0).sum())
    near = everyone.copy()
    # Every real table has a few tight spots. Measuring things twice gives most rows a jump.
    found = near_families(Z, rows.label[distinct], lambda block: _search(Z[block], spread), confirm, *_JUMPS)
    near[distinct] = distinct[found]
    return near[family]


def _standardised(X: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """With the mean in the gaps."""
    mean, variances = present_moments(X[:: len(X) // _AT_ONCE + 1])
    scales, is_wide = deviations(mean, variances), X.shape[1] > _MOST_DIMENSIONS
    axes = np.random.default_rng(0).standard_normal((X.shape[1], _MOST_DIMENSIONS if is_wide else 0), np.float32)
    Z = np.empty((len(rows), min(X.shape[1], _MOST_DIMENSIONS)), np.float32)
    for start in range(0, len(rows), _AT_ONCE):
        part = np.nan_to_num(np.clip((X[rows[start : start + _AT_ONCE]] - mean) / scales, -1e3, 1e3)).astype(np.float32)
        Z[start : start + _AT_ONCE] = part @ axes if is_wide else part
    return Z


def _search(Z: np.ndarray, spread: float) -> tuple[np.ndarray, np.ndarray]:
    centred = Z - Z.mean(axis=0)
    lengths, ones = (centred**2).sum(axis=1), np.ones(len(Z), np.float32)
    distances = np.column_stack([-2 * centred, lengths, ones]) @ np.column_stack([centred, ones, lengths]).T
    nearest_distances, nearest = nearest_in(distances)
    return np.maximum(nearest_distances, _ROUNDING * np.maximum(lengths[:, None], spread)), nearest


def _share_within(in_order: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Of a column's values: those that lie between two, and as many again on the other side if the two differ."""
    low, high = np.minimum(first, second), np.maximum(first, second)
    share = (np.searchsorted(in_order, high, "right") - np.searchsorted(in_order, low, "left")) / len(in_order)
    return np.where(np.isnan(first) != np.isnan(second), 1, np.minimum(np.where(low < high, 2, 1) * share, 1))


def _share_of_equal_pairs(column: np.ndarray) -> float:
    return float(((np.unique(column, return_counts=True)[1] / len(column)) ** 2).sum())
