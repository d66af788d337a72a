"""A life-long learner with its category names and detectors, and its part of the model file."""

from bisect import bisect
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lvqflow.features.transforms import transformed
from lvqflow.learners.lifelong.base import StreamLearner
from lvqflow.learners.lifelong.clvq import CategoryLVQ, CategoryLVQStar
from lvqflow.learners.lifelong.linear import Perceptron, StreamingLDA
from lvqflow.learners.lifelong.offline import Offline
from lvqflow.learners.lifelong.plus import CategoryLVQPlus
from lvqflow.store import hdf5
from lvqflow.store.atomic import StrPath

LEARNERS: dict[str, type[StreamLearner]] = {
    "clvq": CategoryLVQ,
    "clvq_star": CategoryLVQStar,
    "clvq_plus": CategoryLVQPlus,
    "slp": Perceptron,
    "streaming_lda": StreamingLDA,
    "offline": Offline,
}


@dataclass
class Categoriser:
    """Takes features as they are stored, and applies the learner's transform itself."""

    method: str
    learner: StreamLearner
    categories: list[str]  # empty if the columns have no names
    detectors: np.ndarray = field(default_factory=lambda: np.empty((0, 128), np.float32))
    thresholds: np.ndarray = field(default_factory=lambda: np.empty(0, np.float32))
    preprocessing: dict[str, Any] = field(default_factory=dict)
    feature_names: list[str] | None = None

    def prepared(self, X: np.ndarray) -> np.ndarray:
        return transformed(np.asarray(X, np.float32), self.thresholds, self.learner.settings["transform"])

    def scores(self, X: np.ndarray) -> np.ndarray:
        return self.learner.scores(self.prepared(X))

    def teach(self, X: np.ndarray, labels: Mapping[str, int]) -> None:
        """Learn one object, whose unnamed categories are unknown."""
        # Categories stay sorted, so that the result does not depend on when each was first named.
        for name in sorted(labels.keys() - set(self.categories)):
            position = bisect(self.categories, name)
            self.categories.insert(position, name)
            self.learner.insert_category(position)
        self.learner.learn(self.prepared(X), np.tile([labels.get(name, 0) for name in self.categories], (len(X), 1)))

    def save(self, path: StrPath) -> None:
        metadata = {
            "type": "categoriser",
            "method": self.method,
            "settings": self.learner.settings,
            "categories": self.categories,
            "preprocessing": self.preprocessing,
            "feature_names": self.feature_names,
        }
        parts = {"detectors": self.detectors, "detector_thresholds": self.thresholds}
        hdf5.write(path, "model", self.learner.state() | parts, metadata)

    @classmethod
    def restore(cls, arrays: hdf5.Arrays, metadata: Mapping[str, Any]) -> "Categoriser":
        learner = LEARNERS[metadata["method"]](metadata["settings"], 1, 0, 0)
        vars(learner).update({name: arrays[name] for name in learner.state()})
        parts = arrays["detectors"], arrays["detector_thresholds"]
        named = metadata["preprocessing"], metadata["feature_names"]
        return cls(metadata["method"], learner, metadata["categories"], *parts, *named)
