"""Small trial fits, for the classifiers whose settings lvqflow cannot judge by themselves."""

from collections.abc import Callable

import numpy as np

from lvqflow.classifiers.base import Classifier
from lvqflow.core.errors import InputError
from lvqflow.models.training_data import Vectors

Features = Callable[[np.ndarray, int], np.ndarray]  # of the given rows, and at most so many of them a row
_SIZES = ((60, 10), (2000, 2000))  # rows and features, at most


def trial_problems(classifier: Classifier, labels: np.ndarray, features: Features, training_rows: int) -> list[str]:
    """`training_rows` is the size of the smallest split. A fit that fails on little data is tried again on more."""
    if classifier.grid:
        training_rows -= training_rows // classifier.inner_folds
    order, faults = _evenly_by_class(labels), []
    for candidate in classifier.candidates():
        for most_rows, most_features in _SIZES:
            rows = order[: min(most_rows, training_rows)]
            fault = _fault(candidate, features(rows, most_features), labels[rows])
            if not fault:
                break
        else:
            faults.append(fault)
    return faults


def made_up_features(labels: np.ndarray, length: int) -> Features:
    """In place of those of images, which are not extracted yet. Like histograms, they are never negative."""
    y = np.unique(labels, return_inverse=True)[1]

    def features(rows: np.ndarray, most: int) -> np.ndarray:
        rng, width = np.random.default_rng(0), min(length, most)
        return rng.random((len(rows), width)) + 4 * rng.random((y.max() + 1, width))[y[rows]]

    return features


def _evenly_by_class(labels: np.ndarray) -> np.ndarray:
    """All rows: the first of each class, then the second of each, and so on."""
    turn = np.empty(len(labels), int)
    for label in np.unique(labels):
        turn[labels == label] = np.arange(np.count_nonzero(labels == label))
    return np.argsort(turn, kind="stable")


def _fault(classifier: Classifier, X: np.ndarray, labels: np.ndarray) -> str:
    try:
        Vectors(X).fit(classifier, labels, seed=0).answer(X[:2])
    except InputError as error:
        return str(error)
    return ""
