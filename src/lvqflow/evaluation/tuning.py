"""Choosing a classifier's settings by inner folds of its own training data."""

from itertools import product

import numpy as np

from lvqflow.classifiers.base import Classifier
from lvqflow.core.errors import InputError
from lvqflow.core.samples import Rows
from lvqflow.models.classifier import fit_classifier
from lvqflow.protocols.folds import subject_folds


def tuned(classifier: Classifier, X: np.ndarray, rows: Rows, seed: int) -> Classifier:
    """The candidate of its grid with the most hits, or the classifier itself if it has no grid."""
    if not classifier.grid:
        return classifier
    candidates = []
    for values in product(*classifier.grid.values()):
        candidates.append(classifier.changed(**dict(zip(classifier.grid, values, strict=True))))

    count = min(classifier.inner_folds, len(set(rows.subject)))
    fold_of, hits = subject_folds(rows.subject, rows.label, count, seed), np.zeros(len(candidates))
    for fold in range(count):
        held_out = fold_of == fold
        training, labels = X[~held_out], rows.label[~held_out]
        if len(set(labels)) < 2:
            raise InputError(f"{classifier.name}: there are too few subjects per class to tune. Set `tune: false`.")
        for number, candidate in enumerate(candidates):
            predicted = fit_classifier(candidate, training, labels, seed).predict(X[held_out])
            hits[number] += np.sum(predicted == rows.label[held_out])
    return candidates[int(np.argmax(hits))]
