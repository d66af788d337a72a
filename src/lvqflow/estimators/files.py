"""Estimators to and from model files."""

from dataclasses import replace
from typing import Any

import numpy as np

import lvqflow
from lvqflow.estimators.base import NearestClass
from lvqflow.estimators.clvq import CLVQ, LifelongModel
from lvqflow.models.classifier import Classifier
from lvqflow.models.loading import load_model
from lvqflow.store.atomic import StrPath


class LinearSVM(NearestClass):
    """The workflow's SVM, for prediction only."""

    _method = "svm"

    def fit(self, X: Any, y: Any) -> None:
        raise TypeError("A stored SVM cannot be fitted again. Use sklearn.svm.SVC, or rerun the workflow.")


def save(model: NearestClass | LifelongModel, path: StrPath) -> None:
    """Write a fitted estimator to a versioned HDF5 file, all at once or not at all."""
    if not isinstance(model, NearestClass | LifelongModel):
        raise TypeError(f"save takes one of lvqflow's estimators, not a {type(model).__name__}.")
    if not hasattr(model, "_model"):
        raise ValueError(f"This {type(model).__name__} is not fitted yet, so there is nothing to save.")
    names = model.feature_names_in_.tolist() if hasattr(model, "feature_names_in_") else None
    if isinstance(model, LifelongModel):
        replace(model._model, feature_names=names).save(path)
        return
    loaded = getattr(model, "_loaded", None)
    # Its preprocessing belongs to the model that was loaded, and not to one fitted afresh since.
    settings, preprocessing = (
        (loaded.settings, loaded.preprocessing) if loaded and loaded.model is model._model else ({}, {})
    )
    settings = settings | {name: _stored(name, value, model._seed) for name, value in model.get_params().items()}
    Classifier(model._method, settings, model.classes_, model._model, model._seed, preprocessing, names).save(path)


def load(path: StrPath) -> Any:
    """Read a model that `save` or the workflow wrote. It predicts, and goes on learning, as it would have."""
    stored = load_model(path)
    estimator: Any
    if isinstance(stored, Classifier):
        estimator = LinearSVM() if stored.method == "svm" else getattr(lvqflow, stored.method.upper())()
        estimator._loaded, estimator._model, estimator._seed = stored, stored.model, stored.seed
        estimator.classes_, estimator.n_features_in_ = stored.classes, len(stored.model.mean)
        settings = {"random_state": stored.seed} | stored.settings
    else:
        estimator = CLVQ() if stored.method == "clvq" else LifelongModel()
        estimator._model, estimator.n_features_in_ = stored, stored.learner.window_views.shape[1]
        settings = {"random_state": int(stored.learner.seed[0]), **stored.learner.settings}
    if stored.feature_names is not None:
        estimator.feature_names_in_ = np.array(stored.feature_names, object)
    return estimator.set_params(
        **{name: _restored(settings[name]) for name in estimator.get_params() if name in settings}
    )


def _stored(name: str, value: Any, seed: int) -> Any:
    if name == "random_state" and value is not None:
        return seed
    if name == "initial_prototypes" and value is not None:
        return np.asarray(value)
    return {"pairs": list(value.items())} if isinstance(value, dict) else value  # JSON's keys are text only


def _restored(value: Any) -> Any:
    return dict(value["pairs"]) if isinstance(value, dict) else value
