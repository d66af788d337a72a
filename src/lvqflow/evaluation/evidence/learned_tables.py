"""What the models have learned, as the rows of result tables."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lvqflow.core.samples import Rows
from lvqflow.evaluation.evidence.learned import Learned, LearnedFromTable, MeanDistance


@dataclass(frozen=True)
class _OfClassifier:
    features: str
    classifier: str


@dataclass(frozen=True)
class Relevance(_OfClassifier):
    feature: str
    relevance: float
    low: float
    high: float
    among_first: float
    first: int


@dataclass(frozen=True)
class ClassRelevance(_OfClassifier):
    label: str
    feature: str
    relevance: float


@dataclass(frozen=True)
class MatrixEntry(_OfClassifier):
    feature: str
    other: str
    relevance: float


@dataclass(frozen=True)
class Eigenvalue(_OfClassifier):
    number: int
    eigenvalue: float


@dataclass(frozen=True)
class PrototypeValue(_OfClassifier):
    label: str
    feature: str
    prototype: float
    low: float
    high: float
    first_quartile: float
    median: float
    third_quartile: float
    lowest: float
    highest: float


@dataclass(frozen=True)
class PlacedRow(_OfClassifier):
    path: str
    subject: str
    label: str
    first_axis: float
    second_axis: float


def relevances(found: LearnedFromTable) -> Iterator[Relevance]:
    for key, _, distance in _distances(found):
        for column in np.argsort(-distance.relevances[0], kind="stable"):
            (mean, low, high), share = distance.relevances[:, column].tolist(), float(distance.among_first[column])
            yield Relevance(*key, found.names[column], mean, low, high, share, distance.first)


def class_relevances(found: LearnedFromTable) -> Iterator[ClassRelevance]:
    for key, learned, distance in _distances(found):
        if distance.by_class is not None:
            for (c, place), value in np.ndenumerate(distance.by_class):
                yield ClassRelevance(*key, found.classes[c], found.names[learned.leading[place]], float(value))


def matrix_entries(found: LearnedFromTable) -> Iterator[MatrixEntry]:
    for key, learned, distance in _distances(found):
        names = [found.encoded_names[feature] for feature in learned.detailed]
        for (row, column), value in np.ndenumerate(distance.matrix):
            yield MatrixEntry(*key, names[row], names[column], float(value))


def eigenvalues(found: LearnedFromTable) -> Iterator[Eigenvalue]:
    for key, _, distance in _distances(found):
        yield from (Eigenvalue(*key, *each) for each in enumerate(distance.eigenvalues.tolist(), start=1))


def prototype_values(found: LearnedFromTable) -> Iterator[PrototypeValue]:
    for learned in found.by_classifier:
        if not (profiles := learned.profiles):
            continue
        for c, centre in profiles.centres.items():
            own = profiles.shown(c)
            values = np.vstack([centre, profiles.quantiles[c, 1:-1], own.min(axis=0), own.max(axis=0)]).T.tolist()
            for column, numbers in zip(learned.detailed, values, strict=True):
                yield PrototypeValue(
                    learned.features, learned.classifier, found.classes[c], found.encoded_names[column], *numbers
                )


def placed_rows(found: LearnedFromTable, rows: Rows) -> Iterator[PlacedRow]:
    for key, _, distance in _distances(found):
        for row, position in zip(distance.plane.rows, distance.plane.positions.tolist(), strict=True):
            yield PlacedRow(*key, str(rows.path[row]), str(rows.subject[row]), str(rows.label[row]), *position)


def _distances(found: LearnedFromTable) -> Iterator[tuple[tuple[str, str], Learned, MeanDistance]]:
    return (((each.features, each.classifier), each, each.distance) for each in found.by_classifier if each.distance)
