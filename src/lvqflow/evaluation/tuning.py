"""Fitting a classifier under several settings: to choose them by inner folds, or for the paper's sweeps."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from lvqflow.classifiers.base import Classifier
from lvqflow.classifiers.lvq import PrototypeCount
from lvqflow.classifiers.rslvq import Softness
from lvqflow.classifiers.trained import TrainingData
from lvqflow.core.blocks import Table
from lvqflow.core.bounds import Distinct
from lvqflow.core.errors import InputError
from lvqflow.core.samples import TRAIN, Rows
from lvqflow.core.settings import Settings
from lvqflow.evaluation.protocols import subject_folds

_SOFTNESS = [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0]


def tuned(classifier: Classifier, data: TrainingData, rows: Rows, seed: int) -> Classifier:
    """The candidate of its grid with the most hits, or the classifier itself if it has no grid."""
    if not classifier.grid:
        return classifier
    candidates = classifier.candidates()
    hits = np.zeros(len(candidates))
    for held_out in inner_folds(rows, classifier.inner_folds, seed):
        labels = rows.label[~held_out]
        if len(set(labels)) < 2:
            raise InputError(f"{classifier.name}: there are too few subjects per class to tune. Set `tune: false`.")
        training, queries = data.divided(np.flatnonzero(~held_out), np.flatnonzero(held_out))
        for number, candidate in enumerate(candidates):
            predicted = training.fit(candidate, labels, seed).predict(queries)
            hits[number] += np.sum(predicted == rows.label[held_out])
        del training  # a large table would be held once more
    return candidates[int(np.argmax(hits))]


def inner_folds(rows: Rows, most: int, seed: int) -> Iterator[np.ndarray]:
    """For each fold, which of these training rows it holds out."""
    rows = rows.with_copies_joined()
    count = min(most, len(set(rows.subject)))
    fold_of = subject_folds(_subjects(rows), rows.label, count, seed)
    for fold in range(count):
        yield fold_of == fold


def _subjects(rows: Rows) -> np.ndarray:
    """In a set without subjects, a stand-in's name may be that of a copy among the test rows, or count those too."""
    if rows.has_subjects or rows.split is None or (rows.split != TRAIN).any():
        return rows.subject
    _, first_rows, subject_of = np.unique(rows.subject, return_index=True, return_inverse=True)
    return first_rows[subject_of]


class Sweeps(Settings):
    """The values of each curve. They are scored on the test rows, so they are shown but never used."""

    softness: Annotated[Distinct[Softness], Field(description="for RSLVQ's first curve")] = _SOFTNESS
    prototypes_per_class: Annotated[Distinct[PrototypeCount], Field(description="and for its second")] = [1, 2, 3, 5]

    @classmethod
    def none(cls) -> "Sweeps":
        return cls(softness=[], prototypes_per_class=[])

    def variants(self) -> list[tuple[str, float]]:
        """Each setting with each of its values."""
        return [(setting, value) for setting, values in self for value in values]


@dataclass(frozen=True)
class SweepPoint:
    setting: str
    value: float
    hits: np.ndarray  # per test row, whether its answer is right


def sweep(
    classifier: Classifier,
    sweeps: Sweeps,
    training: tuple[TrainingData, np.ndarray],
    test: tuple[Table, np.ndarray],
    seed: int,
) -> list[SweepPoint]:
    """The two sides of `TrainingData.divided`, each with its labels."""
    (data, labels), (queries, test_labels) = training, test
    points = []
    for setting, value in sweeps.variants():
        variant = data.fit(classifier.changed(**{setting: value}), labels, seed)
        points.append(SweepPoint(setting, value, variant.predict(queries) == test_labels))
    return points
