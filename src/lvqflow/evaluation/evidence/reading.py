"""What one split's model has learned from a table: its prototypes, its relevances, and its discriminant plane."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from lvqflow.classifiers.trained import ReducedModel, TrainedClassifier
from lvqflow.core.blocks import Blocks, by_blocks
from lvqflow.core.samples import Rows, Split
from lvqflow.evaluation.evidence.importance import Drops, score_drops
from lvqflow.lvq.encoding import Encoding
from lvqflow.lvq.metrics import LearnedMetric, LocalMatrices
from lvqflow.lvq.projection import MOST_SAMPLES_FOR_AXES, MainAxes, with_fixed_signs
from lvqflow.lvq.prototypes import LabelledPrototypes, PrototypeModel
from lvqflow.lvq.relevances import without_idle_directions
from lvqflow.lvq.scaling import deviations, present_moments, varies

MOST_AXES = 128  # of a relevance matrix; the weaker ones still count in its diagonal
LEARNING = "learning"  # the name of a `SplitLearning` within its split's result
_LANDMARKS = 100


@dataclass(frozen=True)
class LearnedDistance:
    """For standardised features. The relevances are those of the table's columns, and sum to 1, as do each class's."""

    relevances: np.ndarray
    by_class: np.ndarray | None  # (the table's classes, features), if the metric is local; NaN for one never seen
    axes: np.ndarray  # the matrix's eigenvectors as rows, each times the root of its eigenvalue
    test_rows: np.ndarray  # on the first two axes, as are the next two
    prototypes: np.ndarray
    landmarks: np.ndarray  # rows that all splits place, so that their planes can be laid on one another


@dataclass(frozen=True)
class ModelReading:
    prototypes: np.ndarray  # in the table's units
    prototype_classes: np.ndarray  # among the table's classes
    distance: LearnedDistance | None


@dataclass(frozen=True)
class SplitLearning:
    """Of one split's model."""

    test: np.ndarray  # its rows' numbers
    reading: ModelReading | None
    drops: Drops | None
    unseen: np.ndarray | None = None  # for each column, how many test rows had a category that training had not


def split_learning(
    trained: TrainedClassifier,
    X: Blocks,
    rows: Rows,
    split: Split,
    shuffles: bool,
    seed: int,
    whole: Encoding | None = None,
) -> SplitLearning:
    """X and `rows` are those of the whole table, and the encoding `whole` has all its categories."""
    classes, train, test = np.unique(rows.label), X.take(split.train), X.take(split.test)
    landmarks = X[np.unique(np.linspace(0, len(X) - 1, _LANDMARKS).astype(int))]
    sides = (train, rows.take(split.train)), (test, rows.take(split.test))
    drops = score_drops(trained, classes, *sides, seed) if shuffles else None
    if not (own := trained.encoding) or not whole:
        return SplitLearning(split.test, read_model(trained, classes, train, test, landmarks), drops)
    reading = read_model(trained, classes, train.mapped(own.apply), test.mapped(own.apply), own.apply(landmarks))
    return SplitLearning(split.test, reading and _among_all_categories(reading, own, whole), drops, own.unseen(test))


def _among_all_categories(reading: ModelReading, own: Encoding, whole: Encoding) -> ModelReading:
    """With a feature for each of the whole table's, and the relevances of a column's categories summed."""
    place_of = {feature: place for place, feature in enumerate(zip(whole.columns, whole.categories, strict=True))}
    places = np.array([place_of.get(feature, -1) for feature in zip(own.columns, own.categories, strict=True)])

    def widened(values: np.ndarray) -> np.ndarray:
        wide = np.zeros((len(values), len(whole.columns)), values.dtype)
        wide[:, places[places >= 0]] = values[:, places >= 0]
        return wide

    prototypes = widened(reading.prototypes)
    for column, seen in own.seen.items():
        if len(seen) == 2 and (column, seen[0]) in place_of:
            prototypes[:, place_of[column, seen[0]]] = own.shares(reading.prototypes, column)[:, 0]
    if distance := reading.distance:
        by_class = None if distance.by_class is None else own.by_column(distance.by_class)
        relevances = own.by_column(distance.relevances)
        distance = replace(distance, relevances=relevances, by_class=by_class, axes=widened(distance.axes))
    return ModelReading(prototypes, reading.prototype_classes, distance)


def read_model(
    trained: TrainedClassifier, classes: np.ndarray, train: Blocks, test: Blocks, landmarks: np.ndarray
) -> ModelReading | None:
    """None for a model without prototypes."""
    outer, (model, projection) = trained.model, trained.unprojected()
    if not isinstance(model, LabelledPrototypes):
        return None
    prototypes = outer.anchors() if isinstance(outer, ReducedModel) else model.prototypes
    owners = np.searchsorted(classes, trained.classes)[model.prototype_classes]
    if not isinstance(model, PrototypeModel) or not isinstance(metric := model.metric, LearnedMetric):
        return ModelReading(prototypes, owners, None)

    mean, variances = present_moments(train)
    standardised = partial(_standardised, mean, deviations(mean, variances))
    omega, spread = metric.unscaled_omega(), np.sqrt(variances) * varies(mean, variances)
    if projection:
        to_components = projection.axes / projection.scales
        omega = omega[:, None] * to_components if omega.ndim == 1 else omega @ to_components
    by_class = None
    if omega.ndim == 1:
        relevances, axes = _of_weights(omega * spread)
    else:
        maps = (omega * spread).reshape(-1, *omega.shape[-2:])
        if min(train.shape) <= MOST_SAMPLES_FOR_AXES:  # else the axes would be those of a sample
            main_axes = MainAxes(train.mapped(standardised), np.ones(len(train)), np.random.default_rng(0))
            maps = without_idle_directions(maps, main_axes.axes)
        relevances, axes = _of_map(maps.reshape(-1, maps.shape[-1]))
        if isinstance(metric, LocalMatrices):
            by_class = _by_class((maps**2).sum(axis=1)[metric.owners], owners, len(classes))
    plane = np.pad(axes[:2], ((0, 2 - len(axes[:2])), (0, 0)))
    placed = (by_blocks(lambda block: standardised(block) @ plane.T, X) for X in (test, prototypes, landmarks))
    return ModelReading(prototypes, owners, LearnedDistance(relevances, by_class, axes.astype(np.float32), *placed))


def leading_axes(factor: np.ndarray) -> np.ndarray:
    """Orthogonal rows by falling length, with the same factor^T factor but for what lies past the most axes."""
    _, lengths, directions = np.linalg.svd(factor, full_matrices=False)
    return lengths[:MOST_AXES, None] * with_fixed_signs(directions[:MOST_AXES])


def _of_map(omega: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    omega = omega / (np.linalg.norm(omega) or 1)
    return (omega**2).sum(axis=0), leading_axes(omega)


def _of_weights(omega: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A diagonal matrix cannot hide weight in features that cancel, so it needs no correction."""
    omega = np.abs(omega) / (np.linalg.norm(omega) or 1)
    leading = np.argsort(-omega, kind="stable")[:MOST_AXES]
    return omega**2, omega * (leading[:, None] == np.arange(len(omega)))


def _by_class(by_prototype: np.ndarray, owners: np.ndarray, classes: int) -> np.ndarray:
    sums = (np.arange(classes)[:, None] == owners) @ by_prototype
    with np.errstate(invalid="ignore"):
        return sums / sums.sum(axis=1, keepdims=True)


def _standardised(mean: np.ndarray, scales: np.ndarray, X: np.ndarray) -> np.ndarray:
    """A missing value counts as the mean."""
    Z = (X - mean) / scales
    Z[np.isnan(Z)] = 0
    return Z
