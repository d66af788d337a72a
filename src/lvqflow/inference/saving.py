"""Estimators to and from model files."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from lvqflow.classifiers.estimators import estimator_class, lvq_estimator
from lvqflow.classifiers.estimators.auto import AutoEstimator
from lvqflow.classifiers.estimators.base import ClassifierEstimator
from lvqflow.classifiers.files import CLASSIFIER
from lvqflow.classifiers.lvq import LVQ
from lvqflow.classifiers.svm import SVM
from lvqflow.classifiers.trained import ReducedModel, TrainedClassifier
from lvqflow.core.model import StorableModel
from lvqflow.core.samples import label_values
from lvqflow.inference.describing import load_model
from lvqflow.lifelong.categoriser import Categoriser
from lvqflow.lifelong.clvq import CLVQ
from lvqflow.lifelong.estimator import CLVQEstimator, LifelongEstimator
from lvqflow.lifelong.files import CATEGORISER
from lvqflow.lvq.projection import Projection
from lvqflow.storage.atomic import StrPath
from lvqflow.storage.keeping import replacing_model


class LinearSVM(ClassifierEstimator):
    """The workflow's SVM, for prediction only."""

    _declaration = SVM

    def fit(self, X: ArrayLike, y: ArrayLike) -> None:
        raise TypeError("A stored SVM cannot be fitted again. Use sklearn.svm.SVC, or rerun the workflow.")


def save(model: ClassifierEstimator | LifelongEstimator, path: StrPath) -> None:
    """Write a fitted estimator to a versioned HDF5 file, all at once or not at all.

    Parameters
    ----------
    model : one of lvqflow's estimators
    path : str or path-like

    Examples
    --------
    >>> from lvqflow import LVQ1, load, save
    >>> save(LVQ1().fit([[0], [5]], ["low", "high"]), "model.h5")
    >>> load("model.h5").predict([[1]]).tolist()
    ['low']
    """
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
        SimpleImputer, a StandardScaler, a PCA and that class. Its labels are numbers or booleans, if all of them were.

    Examples
    --------
    >>> from lvqflow import GLVQ, load, save
    >>> save(GLVQ(epochs=5).fit([[0], [5]], ["low", "high"]), "model.h5")
    >>> load("model.h5")
    GLVQ(epochs=5)
    """
    stored = load_model(path)
    if isinstance(stored, TrainedClassifier) and "random_state" not in stored.settings:  # only `save` records that
        stored = _with_label_values(stored)
    if isinstance(stored, TrainedClassifier) and isinstance(stored.model, ReducedModel):
        return _pipeline(stored, stored.model)
    estimator = _classifier(stored) if isinstance(stored, TrainedClassifier) else _lifelong_model(stored)
    if stored.feature_names is not None:
        estimator.feature_names_in_ = np.array(stored.feature_names, object)
    return estimator


def _as_trained(estimator: ClassifierEstimator, feature_names: list[str] | None) -> TrainedClassifier:
    parameters = estimator.get_params()
    if parameters.get("random_state") is not None:  # it may be a generator
        parameters["random_state"] = estimator._seed
    if parameters.get("initial_prototypes") is not None:
        parameters["initial_prototypes"] = np.asarray(parameters["initial_prototypes"])
    own = TrainedClassifier(estimator._declaration, {}, estimator.classes_, estimator._model, estimator._seed)
    if estimator._loaded and estimator._loaded.model is estimator._model:  # else it was fitted afresh since
        own = replace(estimator._loaded, classes=own.classes, threshold=estimator._threshold())
    return replace(own, settings=own.settings | parameters, feature_names=feature_names)


def _with_label_values(stored: TrainedClassifier) -> TrainedClassifier:
    """As numbers, the classes have another order: 10 no longer comes before 2."""
    values, model = label_values(stored.classes), stored.model
    classes, numbers = np.unique(values, return_inverse=True)
    assert isinstance(model, StorableModel)
    settings, value_of = dict(stored.settings), dict(zip(stored.classes.tolist(), values.tolist(), strict=True))
    if isinstance(weights := settings.get("class_weight"), dict):
        settings["class_weight"] = {value_of.get(label, label): weight for label, weight in weights.items()}
    threshold = stored.threshold and replace(stored.threshold, positive=int(numbers[stored.threshold.positive]))
    return replace(stored, classes=classes, model=model.renumbered(numbers), settings=settings, threshold=threshold)


def _classifier(stored: TrainedClassifier) -> ClassifierEstimator:
    assert isinstance(stored.model, StorableModel)
    estimator = lvq_estimator(stored.kind)() if issubclass(stored.kind, LVQ) else LinearSVM()
    estimator._loaded, estimator._model, estimator._seed = stored, stored.model, stored.seed
    estimator.classes_, estimator.n_features_in_ = stored.classes, len(stored.model.mean)
    _set_parameters(estimator, {"random_state": stored.seed} | stored.settings)
    return estimator


def _pipeline(stored: TrainedClassifier, model: ReducedModel) -> BaseEstimator:
    settings = stored.settings | {"scale": False}
    on_components = TrainedClassifier(
        stored.kind, settings, stored.classes, model.inner, stored.seed, threshold=stored.threshold
    )
    standardises = bool(stored.settings["scale"])
    return _fitted_pipeline(model.projection, standardises, stored.feature_names, _classifier(on_components))


def _fitted_pipeline(
    projection: Projection, standardises: bool, names: list[str] | None, classifier: BaseEstimator
) -> BaseEstimator:
    """A stored projection as the scikit-learn steps that do the same. Their imports would slow every other load."""
    import pandas as pd
    from sklearn.decomposition import PCA
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    from lvqflow.classifiers.estimators.pipeline import BlockwisePipeline

    mean = projection.mean[None].astype(float)
    imputer = SimpleImputer().fit(mean if names is None else pd.DataFrame(mean, columns=names))
    scaler = StandardScaler(with_std=standardises).fit(mean)
    if standardises:
        scaler.scale_, scaler.var_ = projection.scales, projection.scales**2
    pca = PCA(len(projection.axes))
    pca.components_, pca.mean_ = projection.axes, np.zeros_like(projection.mean)
    pca.explained_variance_ = projection.variances
    pca.n_components_, pca.n_features_in_ = projection.axes.shape
    return BlockwisePipeline(make_pipeline(imputer, scaler, pca, classifier).steps)


def _lifelong_model(stored: Categoriser) -> LifelongEstimator:
    estimator = estimator_class(CLVQ, CLVQEstimator)() if type(stored.learner) is CLVQ else LifelongEstimator()
    estimator._model, estimator.n_features_in_ = stored, stored.state.n_features
    stream = {"random_state": stored.state.seed, "window": stored.state.window}
    _set_parameters(estimator, {**stream, **stored.learner.settings()})
    return estimator


def _set_parameters(estimator: BaseEstimator, settings: Mapping[str, object]) -> None:
    estimator.set_params(**{name: settings[name] for name in estimator.get_params() if name in settings})
