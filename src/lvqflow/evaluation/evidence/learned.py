"""What the splits' models of one classifier have learned together, by feature name and in the table's units."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from statistics import median_low

import numpy as np

from lvqflow.core.blocks import Blocks
from lvqflow.core.measures import mean_of_scored
from lvqflow.evaluation.evidence.importance import Importance, spread_of
from lvqflow.evaluation.evidence.reading import MOST_AXES, LearnedDistance, ModelReading, leading_axes
from lvqflow.lvq.encoding import Encoding
from lvqflow.lvq.scaling import deviations, present_moments

MOST_DETAILED = 200  # features that get more than their relevance
QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
_MOST_FIRST, _MOST_CATEGORIES_IN_FRONT = 5, 3
_MOST_VALUES_FOR_QUANTILES = 1 << 22


@dataclass(frozen=True)
class Plane:
    """Each row stands where a model that was not trained on it has put it."""

    rows: np.ndarray
    positions: np.ndarray
    prototypes: np.ndarray  # of the first of those models that has their median number
    prototype_classes: np.ndarray


@dataclass(frozen=True)
class MeanDistance:
    relevances: np.ndarray  # (3, the table's columns): the mean, and the ends of the spread
    first: int
    among_first: np.ndarray  # per column, the share of splits
    matrix: np.ndarray  # over the detailed features
    by_class: np.ndarray | None  # over the leading columns
    local_splits: int
    eigenvalues: np.ndarray
    plane: Plane


@dataclass(frozen=True)
class Profiles:
    """Over the detailed features."""

    prototypes: np.ndarray  # those of all splits
    prototype_classes: np.ndarray
    centres: dict[int, np.ndarray]  # by class, the mean of its prototypes: (3, features), as the relevances
    quantiles: np.ndarray  # (classes, QUANTILES, features), of the table's rows
    mean: np.ndarray
    deviations: np.ndarray
    typical: np.ndarray  # which prototypes are those of the first split that has the splits' median number

    def has_several_per_class(self) -> bool:
        return bool(np.bincount(self.prototype_classes[self.typical]).max() > 1)

    def shown(self, c: int) -> np.ndarray:
        """As rows. The mean of a class's several prototypes might lie in another class."""
        own = self.prototypes[self.typical & (self.prototype_classes == c)]
        return own if len(own) > 1 else self.centres[c][:1]


@dataclass(frozen=True)
class Learned:
    features: str
    classifier: str
    splits: int
    importances: list[Importance]
    leading: np.ndarray  # the numbers of the leading columns, the first in front; none without prototypes
    detailed: np.ndarray  # and of their features, of which a column of categories may have several
    profiles: Profiles | None = None
    distance: MeanDistance | None = None


@dataclass(frozen=True)
class LearnedFromTable:
    names: list[str]  # of the columns
    encoded_names: list[str]  # of their features, such as "ward = east"
    classes: list[str]
    by_classifier: list[Learned]
    notes: list[str] = field(default_factory=list)


def pooled_readings(
    splits: Callable[[], Iterator[tuple[np.ndarray, ModelReading]]],
    X: Blocks,
    y: np.ndarray,
    whole: Encoding | None = None,
) -> tuple[np.ndarray, np.ndarray, Profiles, MeanDistance | None]:
    """`splits` gives each one's test rows and reading. It is called twice, since they may not all fit in memory."""
    X, encoding = X.mapped(whole.apply) if whole else X, whole or Encoding(X.shape[1], {})
    mean, variances = present_moments(X)
    scales = deviations(mean, variances)
    weights, spreads = map(np.array, zip(*(_weights(each, scales, encoding) for _, each in splits()), strict=True))
    leading = np.argsort(-weights.mean(axis=0), kind="stable")[:MOST_DETAILED]
    detailed = _in_order_of_interest(leading, encoding, spreads.mean(axis=0))[:MOST_DETAILED]

    prototypes, owners, distances = [], [], _DistanceSums(leading, detailed, encoding, len(X))
    for test, reading in splits():
        prototypes.append(reading.prototypes[:, detailed])
        owners.append(reading.prototype_classes)
        if reading.distance:
            distances.add(test, reading.distance, reading.prototype_classes)
    quantiles = _class_quantiles(X, y, detailed)
    profiles = Profiles(
        np.vstack(prototypes),
        np.concatenate(owners),
        _centres(prototypes, owners),
        quantiles,
        mean[detailed],
        scales[detailed],
        np.repeat(np.arange(len(owners)) == _typical(owners), list(map(len, owners))),
    )
    return leading, detailed, profiles, distances.mean(weights) if distances.count else None


def _typical(owners: list[np.ndarray]) -> int:
    counts = list(map(len, owners))
    return counts.index(median_low(counts))


def _centres(prototypes: list[np.ndarray], owners: list[np.ndarray]) -> dict[int, np.ndarray]:
    """Each split counts alike, however many prototypes it has."""
    found = {}
    for c in np.unique(np.concatenate(owners)).tolist():
        means = np.array(
            [W[own == c].mean(axis=0, dtype=float) for W, own in zip(prototypes, owners, strict=True) if c in own]
        )
        found[c] = np.vstack([means.mean(axis=0), spread_of(means)])
    return found


def _weights(reading: ModelReading, scales: np.ndarray, encoding: Encoding) -> tuple[np.ndarray, np.ndarray]:
    """Of the columns, and how far the prototypes differ in each feature. Without relevances, that decides."""
    spreads = reading.prototypes.std(axis=0) / scales
    weights = reading.distance.relevances if reading.distance else np.sqrt(encoding.by_column(spreads**2))
    return weights, spreads


def _in_order_of_interest(leading: np.ndarray, encoding: Encoding, spreads: np.ndarray) -> np.ndarray:
    """The columns' features. One with many categories must not crowd the others out of the plots."""
    by_column = [own.start + np.argsort(-spreads[own], kind="stable") for own in map(encoding.features_of, leading)]
    most = _MOST_CATEGORIES_IN_FRONT
    return np.concatenate([*(own[:most] for own in by_column), *(own[most:] for own in by_column)])


def _class_quantiles(X: Blocks, y: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """NaN where a class has no value. A very large class is thinned out evenly."""
    found = np.full((y.max() + 1, len(QUANTILES), len(columns)), np.nan)
    for c in np.unique(y):
        rows = np.flatnonzero(y == c)
        values = X.take(rows[:: len(rows) * len(columns) // _MOST_VALUES_FOR_QUANTILES + 1]).columns(columns)
        present = ~np.isnan(values).all(axis=0)
        if present.any():
            found[c][:, present] = np.nanquantile(values[:, present], QUANTILES, axis=0)
    return found


class _DistanceSums:
    def __init__(self, leading: np.ndarray, detailed: np.ndarray, encoding: Encoding, rows: int) -> None:
        self.count, self._leading, self._detailed, self._encoding, self._local = 0, leading, detailed, encoding, 0
        self._matrix, self._axes = np.zeros((len(detailed), len(detailed))), list[np.ndarray]()
        self._by_class = list[np.ndarray]()
        self._landmarks: np.ndarray | None = None
        self._positions = np.full((rows, 2), np.nan)
        self._prototypes, self._owners = list[np.ndarray](), list[np.ndarray]()

    def add(self, test: np.ndarray, distance: LearnedDistance, owners: np.ndarray) -> None:
        self.count += 1
        axes = distance.axes.astype(float)
        self._matrix += axes[:, self._detailed].T @ axes[:, self._detailed]
        self._axes.append(axes)
        if sum(map(len, self._axes)) > 2 * MOST_AXES:
            self._axes = [leading_axes(np.vstack(self._axes))]
        self._local += distance.by_class is not None
        self._by_class.append(
            (distance.relevances if distance.by_class is None else distance.by_class)[..., self._leading]
        )

        if self._landmarks is None:
            self._landmarks = distance.landmarks
        is_new = np.isnan(self._positions[test, 0])
        if is_new.any():
            laid = _laid_on(self._landmarks, distance.landmarks)
            self._positions[test[is_new]] = laid(distance.test_rows[is_new])
            self._prototypes.append(laid(distance.prototypes))
            self._owners.append(owners)

    def mean(self, relevances: np.ndarray) -> MeanDistance:
        """`relevances` has a row for each split."""
        mean, first = relevances.mean(axis=0), int(np.clip(relevances.shape[1] // 3, 1, _MOST_FIRST))
        is_among_first = (relevances >= np.sort(relevances, axis=1)[:, [-first]]) & (relevances > 0)
        matrix = self._matrix / self.count
        columns = self._encoding.columns[self._detailed]
        is_alone = np.bincount(self._encoding.columns)[columns] == 1
        np.fill_diagonal(matrix, np.where(is_alone, mean[columns], matrix.diagonal()))
        by_class = mean_of_scored(np.array(np.broadcast_arrays(*self._by_class)), axis=0) if self._local else None
        eigenvalues = (leading_axes(np.vstack(self._axes)) ** 2).sum(axis=1) / self.count
        rows = np.flatnonzero(~np.isnan(self._positions[:, 0]))
        typical = _typical(self._owners)
        return MeanDistance(
            np.vstack([mean, spread_of(relevances)]),
            first,
            is_among_first.mean(axis=0),
            matrix,
            by_class,
            self._local,
            eigenvalues,
            Plane(rows, self._positions[rows], self._prototypes[typical], self._owners[typical]),
        )


def _laid_on(target: np.ndarray, own: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """The shift, turn or flip, and change of size that brings the same rows together (Procrustes). It sees no label."""
    centred, aim = own - own.mean(axis=0), target - target.mean(axis=0)
    left, _, right = np.linalg.svd(centred.T @ aim)
    factor = np.linalg.norm(aim) / (np.linalg.norm(centred) or 1)
    return lambda points: factor * (points - own.mean(axis=0)) @ left @ right + target.mean(axis=0)
