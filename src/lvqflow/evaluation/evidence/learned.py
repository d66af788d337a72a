"""What the splits' models of one classifier have learned together, by feature name and in the table's units."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import median_low

import numpy as np

from lvqflow.core.blocks import Blocks
from lvqflow.core.measures import mean_of_scored
from lvqflow.evaluation.evidence.importance import Importance, spread_of
from lvqflow.evaluation.evidence.reading import MOST_AXES, LearnedDistance, ModelReading, leading_axes
from lvqflow.lvq.scaling import deviations, present_moments

MOST_DETAILED = 200  # features that get more than their relevance
QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
_MOST_FIRST = 5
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
    relevances: np.ndarray  # (3, all features): the mean, and the ends of the spread
    first: int
    among_first: np.ndarray  # per feature, the share of splits
    matrix: np.ndarray  # over the detailed features, as is the next
    by_class: np.ndarray | None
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
    detailed: np.ndarray  # the leading features' numbers, the first in front; none without prototypes
    profiles: Profiles | None = None
    distance: MeanDistance | None = None


@dataclass(frozen=True)
class LearnedFromTable:
    names: list[str]
    classes: list[str]
    by_classifier: list[Learned]


def pooled_readings(
    splits: Callable[[], Iterator[tuple[np.ndarray, ModelReading]]], X: Blocks, y: np.ndarray
) -> tuple[np.ndarray, Profiles, MeanDistance | None]:
    """`splits` gives each one's test rows and reading. It is called twice, since they may not all fit in memory."""
    mean, variances = present_moments(X)
    scales = deviations(mean, variances)
    weights = np.array([_weights(reading, scales) for _, reading in splits()])
    detailed = np.argsort(-weights.mean(axis=0), kind="stable")[:MOST_DETAILED]

    prototypes, owners, distances = [], [], _DistanceSums(detailed, len(X))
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
    return detailed, profiles, distances.mean(weights) if distances.count else None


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


def _weights(reading: ModelReading, scales: np.ndarray) -> np.ndarray:
    """Without relevances, the features lead in which the prototypes differ most."""
    return reading.distance.relevances if reading.distance else reading.prototypes.std(axis=0) / scales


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
    def __init__(self, detailed: np.ndarray, rows: int) -> None:
        self.count, self._detailed, self._local = 0, detailed, 0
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
            (distance.relevances if distance.by_class is None else distance.by_class)[..., self._detailed]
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
        np.fill_diagonal(matrix, mean[self._detailed])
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
