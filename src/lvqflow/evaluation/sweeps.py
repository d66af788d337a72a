"""The paper's side studies: RSLVQ's test accuracy as one setting varies."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from lvqflow.classifiers.base import Classifier
from lvqflow.classifiers.online import PrototypeCount
from lvqflow.classifiers.rslvq import Softness
from lvqflow.core.bounds import Distinct
from lvqflow.core.settings import Settings
from lvqflow.models.classifier import fit_classifier

_SOFTNESS = [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0]
Labelled = tuple[np.ndarray, np.ndarray]  # features and labels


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
    accuracy: float


def sweep(classifier: Classifier, sweeps: Sweeps, training: Labelled, test: Labelled, seed: int) -> list[SweepPoint]:
    if not sweeps.variants():
        return []
    (X, labels), (X_test, test_labels) = training, test
    X, X_test = in_training_span(X, X_test)
    points = []
    for setting, value in sweeps.variants():
        variant = fit_classifier(classifier.changed(**{setting: value}), X, labels, seed)
        points.append(SweepPoint(setting, value, float(np.mean(variant.predict(X_test) == test_labels))))
    return points


def in_training_span(X: np.ndarray, X_test: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Both in an orthonormal basis of the training samples' span, if that is much smaller than the feature space.

    Prototypes never leave that span, and what lies outside it adds the same to a test sample's distance to each.
    So the answers stay the same, and every fit is several times quicker.
    """
    if 2 * len(X) > X.shape[1]:
        return X, X_test
    mean = X.mean(axis=0, dtype=float)
    centred = X - mean
    variances, axes = np.linalg.eigh(centred @ centred.T)
    used = variances > 1e-12 * variances[-1]
    if not used.any():
        return X, X_test
    lengths, axes = np.sqrt(variances[used]), axes[:, used]
    coordinates, test_coordinates = axes * lengths, (X_test - mean) @ centred.T @ axes / lengths
    return np.ascontiguousarray(coordinates, X.dtype), test_coordinates.astype(X.dtype)
