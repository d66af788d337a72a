"""Choosing a classifier's settings by inner folds of its own training data."""

from collections.abc import Iterator

import numpy as np

from lvqflow.classifiers.base import Classifier
from lvqflow.core.errors import InputError
from lvqflow.core.samples import TRAIN, Rows
from lvqflow.models.training_data import TrainingData
from lvqflow.protocols.folds import subject_folds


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
