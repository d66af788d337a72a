"""Where a model starts, for either solver: its moments, its prototypes and its features' scales."""

import numpy as np

from lvqflow.learners.clustering import centres
from lvqflow.learners.moments import filled, update_moments
from lvqflow.learners.prototypes import PrototypeModel
from lvqflow.learners.scaling import deviations, softened_deviations


def begin(X: np.ndarray, counts: np.ndarray, initial: np.ndarray | None) -> PrototypeModel:
    """A model that has seen nothing. It has prototypes only if `initial` gives them, class by class."""
    n_features = X.shape[1]
    if initial is None:
        prototypes, classes = np.empty((0, n_features), X.dtype), np.empty(0, np.int64)
    else:
        prototypes, classes = np.array(initial, X.dtype, order="C"), np.repeat(np.arange(len(counts)), counts)
    return PrototypeModel(
        len(counts), prototypes, classes, weight_seen=0.0, mean=np.zeros(n_features), variances=np.zeros(n_features)
    )


def take_in(
    model: PrototypeModel,
    X: np.ndarray,
    y: np.ndarray,
    counts: np.ndarray,
    rng: np.random.Generator,
    weights: np.ndarray,
    standardise: bool,
) -> None:
    """Update the moments, and give each new class c its counts[c] prototypes."""
    unseen = _never_present(model)
    update_moments(model, X, weights)
    if unseen.any():  # the prototypes have only had a placeholder there
        model.prototypes = np.where(unseen, model.mean.astype(X.dtype), model.prototypes)
    for c in np.setdiff1d(y, model.prototype_classes):
        own, own_weights = filled(X[y == c], weights[y == c], model.mean), weights[y == c]
        scales = feature_scales(model, standardise) if standardise else X.dtype.type(1)
        own /= scales
        added = centres(own, own_weights, counts[c], rng, also_spread=len(X) >= X.shape[1]) * scales
        model.prototypes = np.vstack([model.prototypes, added])
        model.prototype_classes = np.append(model.prototype_classes, np.full(counts[c], c))


def feature_scales(model: PrototypeModel, standardise: bool) -> np.ndarray:
    """A learned metric needs scales of some kind, so without standardising it gets softened ones."""
    scales = deviations(model.mean, model.variances) if standardise else softened_deviations(model.variances)
    return scales.astype(model.prototypes.dtype)


def _never_present(model: PrototypeModel) -> np.ndarray:
    if model.weight_present is None:
        return np.zeros(len(model.mean), bool)
    return model.weight_present == 0
