"""Estimators to and from model files."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline, make_pipeline

from lvqflow.classifiers.base import Classifier
from lvqflow.classifiers.deep.classifier import DeepLVQ
from lvqflow.classifiers.estimators import lvq_estimator
from lvqflow.classifiers.estimators.auto import AutoEstimator
from lvqflow.classifiers.estimators.base import ClassifierEstimator
from lvqflow.classifiers.estimators.inputs import FrameReader
from lvqflow.classifiers.estimators.subspace import subspace_estimator
from lvqflow.classifiers.files import CLASSIFIER
from lvqflow.classifiers.incremental.subspace import SubspaceLVQ
from lvqflow.classifiers.lvq import LVQ
from lvqflow.classifiers.svm import SVM
from lvqflow.classifiers.trained import ReducedModel, TrainedClassifier
from lvqflow.core.model import StorableModel
from lvqflow.inference.describing import load_model
from lvqflow.inference.tables.columns import ModelColumns
from lvqflow.inference.tables.frames import as_numbers
from lvqflow.lifelong.categoriser import Categoriser
from lvqflow.lifelong.estimator import LifelongEstimator, lifelong_estimator
from lvqflow.lifelong.files import CATEGORISER
from lvqflow.lvq.projection import Projection
from lvqflow.storage.atomic import StrPath
from lvqflow.storage.keeping import replacing_model

_OF_THE_LAST_STEP = ("threshold", "calibration", "familiarity", "card")  # which keeps them true as it goes on learning


class LinearSVM(ClassifierEstimator):
    """The workflow's SVM, for prediction only."""

    _declaration = SVM

    def fit(self, X: ArrayLike, y: ArrayLike) -> None:
        raise TypeError("A stored SVM cannot be fitted again. Use sklearn.svm.SVC, or rerun the workflow.")


class TrainedDeepLVQ(ClassifierEstimator):
    """The workflow's deep_lvq, for prediction only. X has rows of pixels, as ImageFeatures("pixels") gives them."""

    _declaration = DeepLVQ

    def fit(self, X: ArrayLike, y: ArrayLike) -> None:
        raise TypeError("A stored deep_lvq cannot be fitted again. Rerun the workflow.")


def save(model: ClassifierEstimator | LifelongEstimator | Pipeline, path: StrPath) -> None:
    """Write a fitted estimator to a versioned HDF5 file, all at once or not at all.

    Parameters
    ----------
    model : one of lvqflow's estimators, or a Pipeline that `load` gave
    path : str or path-like

    Examples
    --------
    >>> from lvqflow import LVQ1, load, save
    >>> save(LVQ1().fit([[0], [5]], ["low", "high"]), "model.h5")
    >>> load("model.h5").predict([[1]]).tolist()
    ['low']
    """
    if isinstance(model, Pipeline) and (whole := getattr(model, "_loaded", None)) and model[-1]._as_loaded():
        CLASSIFIER.write(path, _with_its_last_step(whole, _as_trained(model[-1], None)))
        return
    if not isinstance(model, ClassifierEstimator | LifelongEstimator):
        raise TypeError(f"save takes one of lvqflow's estimators, not a {type(model).__name__}.")
    if not hasattr(model, "_model"):
        raise ValueError(f"This {type(model).__name__} is not fitted yet, so there is nothing to save.")
    if isinstance(model, AutoEstimator):
        model = model.best_estimator_
    names = model.feature_names_in_.tolist() if hasattr(model, "feature_names_in_") else None
    if isinstance(model, LifelongEstimator):
        with replacing_model(path) as file:
            CATEGORISER.write(file, replace(model._model, feature_names=names))
    else:
        CLASSIFIER.write(path, _as_trained(model, names))


def load(path: StrPath) -> Any:
    """Read a model that `save` or the workflow wrote. It predicts, and goes on learning, as it would have.

    Parameters
    ----------
    path : str or path-like

    Returns
    -------
    estimator
        Of the class that was saved. A model that the workflow trained with `reduce` comes as a Pipeline of a
        SimpleImputer, a StandardScaler, a PCA and that class. One with categories is a Pipeline too, whose first step
        encodes them. Its labels are numbers or booleans, if all of them were. It takes a DataFrame's columns by name.

    Examples
    --------
    >>> from lvqflow import GLVQ, load, save
    >>> save(GLVQ(epochs=5).fit([[0], [5]], ["low", "high"]), "model.h5")
    >>> load("model.h5")
    GLVQ(epochs=5)
    """
    stored = load_model(path)
    if isinstance(stored, Categoriser):
        return _named(_lifelong_model(stored), stored.feature_names)
    stored = stored.with_label_values()
    reader = partial(as_numbers, ModelColumns.of(stored)) if stored.feature_names else None
    if stored.encoding or isinstance(stored.model, ReducedModel):
        return _pipeline(stored, reader)
    estimator = _classifier(stored)
    estimator._frame_reader = reader
    return _named(estimator, stored.feature_names)


def _named(estimator: BaseEstimator, names: list[str] | None) -> BaseEstimator:
    if names is not None:
        estimator.feature_names_in_ = np.array(names, object)
    return estimator


def _as_trained(estimator: ClassifierEstimator, feature_names: list[str] | None) -> TrainedClassifier:
    parameters = {"random_state": None} | estimator.get_params()  # it marks a file whose labels have their type
    if parameters["random_state"] is not None:  # it may be a generator
        parameters["random_state"] = estimator._seed
    if parameters.get("initial_prototypes") is not None:
        parameters["initial_prototypes"] = np.asarray(parameters["initial_prototypes"])
    own = TrainedClassifier(estimator._declaration, {}, estimator.classes_, estimator._model, estimator._seed)
    if loaded := estimator._as_loaded():
        own = replace(loaded, classes=own.classes, threshold=estimator._threshold())
    return replace(own, settings=own.settings | parameters, feature_names=feature_names)


def _with_its_last_step(whole: TrainedClassifier, last: TrainedClassifier) -> TrainedClassifier:
    """Of a Pipeline, whose last step may have gone on learning."""
    projection = whole.unprojected()[1]
    return replace(
        whole,
        settings=last.settings | ({"scale": whole.settings["scale"]} if projection else {}),
        model=ReducedModel(projection, last.model) if projection else last.model,
        **{name: getattr(last, name) for name in ("classes", *_OF_THE_LAST_STEP)},
    )


def _classifier(stored: TrainedClassifier) -> ClassifierEstimator:
    assert isinstance(stored.model, StorableModel)
    estimator = _estimator_of(stored.kind)()
    estimator._loaded, estimator._model, estimator._seed = stored, stored.model, stored.seed
    estimator.classes_, estimator.n_features_in_ = stored.classes, len(stored.model.mean)
    _set_parameters(estimator, {"random_state": stored.seed} | stored.settings)
    return estimator


def _estimator_of(kind: type[Classifier]) -> type[ClassifierEstimator]:
    if issubclass(kind, LVQ):
        return lvq_estimator(kind)
    if issubclass(kind, DeepLVQ):
        return TrainedDeepLVQ
    return subspace_estimator() if issubclass(kind, SubspaceLVQ) else LinearSVM


def _pipeline(stored: TrainedClassifier, reader: FrameReader | None) -> BaseEstimator:
    """Its imports would slow every other load."""
    from lvqflow.classifiers.estimators.pipeline import BlockwisePipeline, CategoryEncoder

    (model, projection), names, steps = stored.unprojected(), stored.feature_names, []
    if stored.encoding and reader and (columns := names):
        names = stored.encoding.names(columns, stored.schema.categories)
        steps.append(CategoryEncoder(stored.encoding, reader, columns, names))
    if projection:
        steps += _projecting(projection, bool(stored.settings["scale"]), names)
    settings = stored.settings | ({"scale": False} if projection else {})
    last = TrainedClassifier(stored.kind, settings, stored.classes, model, stored.seed)
    last = replace(last, **{name: getattr(stored, name) for name in _OF_THE_LAST_STEP})
    pipeline = BlockwisePipeline(make_pipeline(*steps, _named(_classifier(last), None if projection else names)).steps)
    pipeline._frame_reader, pipeline._loaded = None if stored.encoding else reader, stored
    return pipeline


def _projecting(projection: Projection, standardises: bool, names: list[str] | None) -> list[BaseEstimator]:
    """A stored projection as the scikit-learn steps that do the same."""
    import pandas as pd
    from sklearn.decomposition import PCA
    from sklearn.impute import SimpleImputer
    from sklearn.preprocessing import StandardScaler

    mean = projection.mean[None].astype(float)
    imputer = SimpleImputer().fit(mean if names is None else pd.DataFrame(mean, columns=names))
    scaler = StandardScaler(with_std=standardises).fit(mean)
    if standardises:
        scaler.scale_, scaler.var_ = projection.scales, projection.scales**2
    pca = PCA(len(projection.axes))
    pca.components_, pca.mean_ = projection.axes, np.zeros_like(projection.mean)
    pca.explained_variance_ = projection.variances
    pca.n_components_, pca.n_features_in_ = projection.axes.shape
    return [imputer, scaler, pca]


def _lifelong_model(stored: Categoriser) -> LifelongEstimator:
    estimator = lifelong_estimator(type(stored.learner))()
    estimator._model, estimator.n_features_in_ = stored, stored.state.n_features
    stream = {"random_state": stored.state.seed, "window": stored.state.window}
    _set_parameters(estimator, {**stream, **stored.learner.settings()})
    return estimator


def _set_parameters(estimator: BaseEstimator, settings: Mapping[str, object]) -> None:
    estimator.set_params(**{name: settings[name] for name in estimator.get_params() if name in settings})
