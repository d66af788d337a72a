"""Near copies: a few samples that lie far closer to one another than to the rest.

No distance is small in itself. What counts is the jump from a sample's copies to its next neighbour.

Rows of numbers may be repeated, rounded or noisy. In a table of few values they are also equal by chance, and those
are no copies.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from lvqflow.core.blocks import MOST_VALUES, Blocks, Table, block_count
from lvqflow.core.samples import Rows, first_alike, joined
from lvqflow.lvq.scaling import deviations, present_moments

NEIGHBOURS = 48
_BEYOND_THE_JUMP = 4  # neighbours, at least, from which the data's dimension is judged
CLEAR_JUMP = 0.55  # a milder one counts only if it is the sample's steepest
_SHEER = 0.15  # such a jump needs no proof that the data has many dimensions
_COMMON = 0.3  # of the samples
_SURPRISE = 7  # chance makes such a jump in one of e^7 data sets
_ALL_AT_ONCE, _BLOCK = 2048, 512  # samples
_MOST_ROUNDS = 24
_PROBES, _RIFE = 64, 0.12
_SURE_JUMP, _JUMP_WHERE_RIFE = 0.45, 0.6
_FLOOR = 1e-4  # below it, a squared distance is rounding
_WORTH_ANOTHER_ROUND = 0.0001  # the share of samples that the last one joined

# From a block of samples: each one's squared distances to its nearest, in rising order, and their places in the block.
Search = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
# From two arrays of samples and their squared distances: which pairs are copies.
Confirm = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
Mapper = Callable[..., Iterator]  # `map`, or that of a pool of threads
_MOST_DIMENSIONS = 256  # a random projection to so many keeps distances to a tenth
_NO_CHANCE = 1e-4  # the number of rows expected to be so alike
_BEYOND_CHANCE, _SAME_LABEL = 3, 0.9
_NEAR = 0.45  # of the mean squared distance between rows
_ROUNDING = 1e-6  # of float32, as such a share
_MOST_COLUMNS, _AT_ONCE = 300, 4096


class Jumps(NamedTuple):
    """A jump is the distance to the last copy, as a share of that to the next neighbour."""

    usual: float
    rare: float  # what samples need where few of them have the usual one


def near_families(
    places: np.ndarray, labels: np.ndarray, search: Search, confirm: Confirm, jumps: Jumps, mapper: Mapper = map
) -> np.ndarray:
    """For each of some distinct samples, the first of its near copies. Copies must have nearly the same `places`.

    A large set is searched in blocks of samples that lie together. The blocks are cut anew until that finds no more.
    """
    count, rng = len(places), np.random.default_rng(0)
    family, room = np.arange(count), room_for_copies(labels)

    def new_copies(block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        distances, nearest = search(block)
        found = _jumps(distances, room[block], count, places.shape[1])
        steep = found < (jumps.usual if np.mean((found < jumps.usual).any(axis=1)) >= _COMMON else jumps.rare)
        steep &= (found < CLEAR_JUMP) | (found == found.min(axis=1, keepdims=True))
        is_new = family[block, None] != family[block[nearest[:, : found.shape[1]]]]
        own, rank = np.nonzero(_up_to_the_last(steep) & is_new)
        first, second = block[own], block[nearest[own, rank]]
        are_copies = confirm(first, second, distances[own, rank]) if len(own) else np.zeros(0, bool)
        return first[are_copies], second[are_copies]

    for _ in range(_MOST_ROUNDS if count > _BEYOND_THE_JUMP + 1 else 0):
        firsts, seconds = zip((np.arange(count), family), *mapper(new_copies, _blocks(places, rng)), strict=True)
        before, family = len(np.unique(family)), joined(count, np.concatenate(firsts), np.concatenate(seconds))
        if count <= _ALL_AT_ONCE or before - len(np.unique(family)) < _WORTH_ANOTHER_ROUND * count:
            break
    return family


def rife_families(search: Search, room: np.ndarray, known: np.ndarray, limit: float) -> np.ndarray:
    """For a costly search, which takes all samples only if a few show that copies abound, or many are not yet `known`.

    Here the search takes any of the samples, and looks among all. Copies lie within the squared distance `limit`.
    """

    def copies_of(samples: np.ndarray, jump: float) -> tuple[np.ndarray, np.ndarray]:
        distances, nearest = search(samples)
        radii = np.sqrt(np.maximum(distances[:, : 1 - _BEYOND_THE_JUMP], _FLOOR))
        jumps = np.where(np.arange(1, radii.shape[1]) <= room[samples, None], radii[:, :-1] / radii[:, 1:], 1)
        steep = (jumps < _SURE_JUMP) | ((jumps < jump) & (jumps == jumps.min(axis=1, keepdims=True)))
        own, rank = np.nonzero(_up_to_the_last(steep) & (distances[:, : steep.shape[1]] < limit))
        return samples[own], nearest[own, rank]

    everyone = np.arange(len(known))
    if len(known) <= _BEYOND_THE_JUMP + 1:
        return everyone
    probes = np.random.default_rng(0).permutation(everyone)[:_PROBES]
    first, second = copies_of(probes, _SURE_JUMP)
    with_copies, with_new_ones = len(np.unique(first)), len(np.unique(first[known[first] != known[second]]))
    if with_copies < max(_COMMON * len(probes), 3) and with_new_ones < max(_RIFE * len(probes), 3):
        return everyone
    return joined(len(known), *copies_of(everyone, _JUMP_WHERE_RIFE))


def _up_to_the_last(steep: np.ndarray) -> np.ndarray:
    return np.logical_or.accumulate(steep[:, ::-1], axis=1)[:, ::-1]


def nearest_in(distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What a search returns, from all squared distances within a block. They are overwritten."""
    np.fill_diagonal(distances, np.inf)
    count = min(NEIGHBOURS, len(distances) - 1)
    # A float32 above 0 sorts as its bits do. The lowest of them carry its column through one quick sort.
    column_bits = np.uint32((1 << (len(distances) - 1).bit_length()) - 1)
    keys = np.maximum(distances, 1e-12, dtype=np.float32).view(np.uint32) & ~column_bits
    keys |= np.arange(len(distances), dtype=np.uint32)
    keys = np.sort(np.partition(keys, count - 1, axis=1)[:, :count], axis=1)
    return (keys & ~column_bits).view(np.float32), (keys & column_bits).astype(np.intp)


def room_for_copies(labels: np.ndarray) -> np.ndarray:
    """How many near copies each sample can have. A tight cluster that is much of a class is that class."""
    _, y, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    return np.maximum(sizes // 4, np.minimum(sizes // 2, 3))[y] - 1


def _jumps(distances: np.ndarray, room: np.ndarray, samples: int, dimensions: int) -> np.ndarray:
    """The distance to each neighbour as a share of that to the next, or 1 where that may well be chance.

    Among points scattered in d dimensions, the k-th neighbour is within t times the next one's distance with the
    probability t^(dk). The neighbours beyond tell d, since their number grows as the d-th power of the distance.
    """
    radii, last = np.log(distances) / 2, distances.shape[1]
    copies = np.arange(1, last - _BEYOND_THE_JUMP + 1, dtype=np.float32)
    inner, outer = radii[:, : len(copies)], radii[:, 1 : len(copies) + 1]
    growth = np.maximum(radii[:, -1:] - outer, 1e-6)
    dimension = np.minimum(np.log(last / (copies + 1)) / growth, dimensions)
    is_surprise = dimension * copies * (outer - inner) > np.log(samples) + _SURPRISE
    jumps = np.exp(inner - outer)
    return np.where((is_surprise | (jumps < _SHEER)) & (copies <= room[:, None]), jumps, 1)


def _blocks(places: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """The leaves of a random projection tree (Dasgupta & Freund 2008)."""
    parts = [np.arange(len(places))]
    while parts:
        rows = parts.pop()
        if len(rows) <= _BLOCK or len(places) <= _ALL_AT_ONCE:
            yield rows
            continue
        ends = places[rng.choice(rows, 2, replace=False)]
        cut = int(len(rows) * rng.uniform(0.4, 0.6))
        parts += np.split(rows[np.argpartition(places[rows] @ (ends[0] - ends[1]), cut)], [cut])


def row_families(X: Table, rows: Rows) -> np.ndarray:
    """For each row, the first of its copies."""
    assert rows.digest is not None
    X, columns = Blocks.of(X), np.unique(np.linspace(0, X.shape[1] - 1, _MOST_COLUMNS).astype(int))

    @cache
    def in_order() -> np.ndarray:
        """A row for each of those columns."""
        values = X.columns(columns).T
        values.sort(axis=1)
        return values

    def expected(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """How many rows would be as alike as each pair, if the columns were independent."""
        count = np.full(len(first), float(len(X)))
        for pairs in np.array_split(np.arange(len(first)), block_count(len(first), X.shape[1])):
            sides = X[first[pairs]][:, columns].T, X[second[pairs]][:, columns].T
            for values, one, other in zip(in_order(), *sides, strict=True):
                count[pairs] *= _share_within(values, one, other)
        return count

    def confirm(first: np.ndarray, second: np.ndarray, distances: np.ndarray) -> np.ndarray:
        return (distances < _NEAR * spread) & (expected(distinct[first], distinct[second]) < _NO_CHANCE / 100)

    family, everyone = first_alike(rows.digest), np.arange(len(X))
    distinct, repeats = np.flatnonzero(family == everyone), np.flatnonzero(family != everyone)
    if len(repeats):
        by_chance = expected(repeats, repeats)
        equal_pairs = len(X) ** 2 / 2 * np.prod([_share_of_equal_pairs(values) for values in in_order()])
        same_label = np.mean(rows.label[repeats] == rows.label[family[repeats]])
        is_rife = not rows.has_subjects and len(repeats) > _BEYOND_CHANCE * equal_pairs and same_label >= _SAME_LABEL
        coincidences = repeats[by_chance >= (1 if is_rife else _NO_CHANCE)]
        family[coincidences] = coincidences
    Z = _standardised(X, distinct)
    spread = 2 * float(present_moments(Z)[1].sum())
    near = everyone.copy()
    # Every real table has a few tight spots. Measuring things twice gives most rows a jump.
    found = near_families(Z, rows.label[distinct], lambda block: _search(Z[block], spread), confirm, Jumps(0.8, 0.07))
    near[distinct] = distinct[found]
    return near[family]


def _standardised(X: Blocks, rows: np.ndarray) -> np.ndarray:
    """A missing value counts as the mean."""
    mean, variances = present_moments(X.take(np.arange(0, len(X), len(X) // _AT_ONCE + 1)))
    scales, is_wide = deviations(mean, variances), X.shape[1] > _MOST_DIMENSIONS
    axes = np.random.default_rng(0).standard_normal((X.shape[1], _MOST_DIMENSIONS if is_wide else 0), np.float32)
    Z = np.empty((len(rows), min(X.shape[1], _MOST_DIMENSIONS)), np.float32)
    size = int(np.clip(MOST_VALUES // 8 // X.shape[1], 1, _AT_ONCE))
    for start in range(0, len(rows), size):
        part = np.clip((X[rows[start : start + size]] - mean) / scales, -1e3, 1e3).astype(np.float32)
        part[np.isnan(part)] = 0
        Z[start : start + size] = part @ axes if is_wide else part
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
