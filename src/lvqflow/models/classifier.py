"""A trained classifier with one label per sample, and its part of the model file."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from lvqflow.learners.prototypes import PrototypeModel
from lvqflow.learners.svm import SvmModel, fit_svm
from lvqflow.store import hdf5
from lvqflow.store.atomic import StrPath


@dataclass
class Classifier:
    method: str
    settings: dict[str, Any]
    classes: np.ndarray
    model: PrototypeModel | SvmModel
    seed: int
    preprocessing: dict[str, Any] = field(default_factory=dict)  # registration and features, for faces
    feature_names: list[str] | None = None

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes[self.model.scores(X).argmax(axis=1)]

    def save(self, path: StrPath) -> None:
        state = {name: value for name, value in vars(self.model).items() if value is not None}
        arrays = {name: np.asarray(value) for name, value in state.items() if isinstance(value, np.ndarray | list)}
        settings = {name: value for name, value in self.settings.items() if not isinstance(value, np.ndarray)}
        metadata = {
            "type": "classifier",
            "method": self.method,
            "settings": settings,
            "classes": self.classes.tolist(),
            "class_type": self.classes.dtype.str,
            "scalars": {name: state[name] for name in sorted(state.keys() - arrays.keys())},
            "seed": self.seed,
            "preprocessing": self.preprocessing,
            "feature_names": self.feature_names,
        }
        given = {f"setting_{name}": self.settings[name] for name in self.settings.keys() - settings.keys()}
        hdf5.write(path, "model", arrays | given, metadata)

    @classmethod
    def restore(cls, arrays: hdf5.Arrays, metadata: Mapping[str, Any]) -> "Classifier":
        kind = SvmModel if metadata["method"] == "svm" else PrototypeModel
        state = {item.name: arrays[item.name] for item in fields(kind) if item.name in arrays} | metadata["scalars"]
        if "learning_curve" in state:
            state["learning_curve"] = state["learning_curve"].tolist()
        given = {name.removeprefix("setting_"): arrays[name] for name in arrays if name.startswith("setting_")}
        return cls(
            metadata["method"],
            metadata["settings"] | given,
            np.array(metadata["classes"], metadata["class_type"]),
            kind(**state),
            metadata["seed"],
            metadata["preprocessing"],
            metadata["feature_names"],
        )


def fit_classifier(
    method: str, settings: Mapping[str, Any], X: np.ndarray, labels: np.ndarray, seed: int
) -> Classifier:
    """Train as the workflow does: without scikit-learn unless it is the SVM, and without Numba if it is."""
    classes, y = np.unique(labels, return_inverse=True)
    model: PrototypeModel | SvmModel
    if method == "svm":
        model = fit_svm(X, y, settings["C"])
    else:
        from lvqflow.learners.training import fit

        counts = np.full(len(classes), settings["prototypes_per_class"])
        model = fit(method, settings, X, y, counts, np.random.default_rng(seed))
    return Classifier(method, dict(settings), classes, model, seed)
