"""A life-long learner with its category names and detectors."""

from bisect import bisect
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from lvqflow.extractors.object_table import Detectors
from lvqflow.features.transforms import TRANSFORMS
from lvqflow.learners.lifelong.base import StreamLearner
from lvqflow.lifelong.base import Learner


@dataclass
class Categoriser:
    """Takes features as they are stored, and applies the learner's transform itself."""

    method: Learner
    learner: StreamLearner
    categories: list[str]  # empty if the columns have no names
    detectors: Detectors | None = None  # None if it was fitted on arrays
    feature_names: list[str] | None = None

    def prepared(self, X: np.ndarray) -> np.ndarray:
        thresholds = self.detectors.thresholds if self.detectors else np.empty(0, np.float32)
        return TRANSFORMS[self.method.transform](np.asarray(X, np.float32), thresholds)

    def scores(self, X: np.ndarray) -> np.ndarray:
        return self.learner.scores(self.prepared(X))

    def teach(self, X: np.ndarray, labels: Mapping[str, int]) -> None:
        """Learn one object, whose unnamed categories are unknown."""
        # Categories stay sorted, so that the result does not depend on when each was first named.
        for name in sorted(labels.keys() - set(self.categories)):
            position = bisect(self.categories, name)
            self.categories.insert(position, name)
            self.learner.insert_category(position)
        targets = [labels.get(name, 0) for name in self.categories]
        self.learner.learn(self.prepared(X), np.tile(targets, (len(X), 1)))
