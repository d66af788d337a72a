"""Choosing a classifier's settings by inner folds of its own training data."""

from collections.abc import Mapping
from itertools import product
from typing import Any

import numpy as np

from lvqflow.core.errors import InputError
from lvqflow.evaluation.folds import subject_folds
from lvqflow.models.classifier import Classifier, fit_classifier

_NOT_SETTINGS = ("name", "preset", "tune", "inner_folds")


def train(entry: Mapping[str, Any], X: np.ndarray, labels: np.ndarray, subjects: np.ndarray, seed: int) -> Classifier:
    """Fit the classifier that a config entry describes, tuned first if it says so."""
    settings = {key: value for key, value in entry.items() if key not in _NOT_SETTINGS}
    if len(set(labels)) < 2:
        raise InputError("A fold's training subjects show one class only. Add subjects to the other classes.")
    if grid := entry["tune"]:
        count = min(entry["inner_folds"], len(set(subjects)))
        inner = subject_folds(subjects, labels, count, seed)
        candidates = [settings | dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
        hits = np.zeros(len(candidates))
        for held_out in (inner == fold for fold in range(count)):
            if len(set(labels[~held_out])) < 2:
                raise InputError(f"{entry['name']}: there are too few subjects per class to tune. Set `tune: false`.")
            training = X[~held_out], labels[~held_out]
            for number, candidate in enumerate(candidates):
                predicted = fit_classifier(entry["preset"], candidate, *training, seed).predict(X[held_out])
                hits[number] += np.sum(predicted == labels[held_out])
        settings = candidates[int(np.argmax(hits))]
    return fit_classifier(entry["preset"], settings, X, labels, seed)
