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
from lvqflow.models.training_data import TrainingData

_SOFTNESS = [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0]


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
    test: tuple[np.ndarray, np.ndarray],
    seed: int,
) -> list[SweepPoint]:
    """The two sides of `TrainingData.divided`, each with its labels."""
    (data, labels), (queries, test_labels) = training, test
    points = []
    for setting, value in sweeps.variants():
        variant = data.fit(classifier.changed(**{setting: value}), labels, seed)
        points.append(SweepPoint(setting, value, variant.predict(queries) == test_labels))
    return points
