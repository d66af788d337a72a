"""Training a PrototypeModel: the start, rates that follow the data's scale, and the check for divergence."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lvqflow.learners import metric, online, rules, start
from lvqflow.learners.prototypes import PrototypeModel

# method: its rule, the setting that is the rule's parameter, and the loop that learns a metric
METHODS: dict[str, tuple[Any, str | None, Any]] = {
    "rslvq": (rules.rslvq, "softness", None),
    "lvq21": (rules.lvq21, "window", None),
    "lvq1": (rules.lvq1, None, None),
    "lfm": (rules.lfm, None, None),
    "glvq": (rules.glvq, "steepness", None),
    "grlvq": (rules.glvq, "steepness", metric.present_relevances),
    "gmlvq": (rules.glvq, "steepness", metric.present_matrix),
}
DIVERGED_AT = 10  # a prototype this many times further from the data's mean than the typical sample
_HALF_RATE_AFTER = 3000  # samples, in a stream
_BLOCK_ROWS = 256

Settings = Mapping[str, Any]


def fit(
    method: str,
    settings: Settings,
    X: np.ndarray,
    y: np.ndarray,
    counts: np.ndarray,
    rng: np.random.Generator,
    weights: np.ndarray | None = None,
    initial: np.ndarray | None = None,
) -> PrototypeModel:
    """Train for `epochs` shuffled passes, with a rate that falls linearly. Class c gets counts[c] prototypes."""
    weights = np.ones(len(X)) if weights is None else weights
    model = begin(X, counts, initial)
    _take_in(model, method, settings, X, y, counts, rng, weights)
    epochs = settings["epochs"]
    _train(model, method, settings, X, y, rng, weights, [1 - epoch / epochs for epoch in range(epochs)])
    return model


def partial_fit(
    model: PrototypeModel,
    method: str,
    settings: Settings,
    X: np.ndarray,
    y: np.ndarray,
    counts: np.ndarray,
    rng: np.random.Generator,
    weights: np.ndarray,
) -> None:
    """Make one shuffled pass, at a rate that falls with the number of samples presented so far."""
    _take_in(model, method, settings, X, y, counts, rng, weights)
    decay = (1 + 3 * model.samples_presented / _HALF_RATE_AFTER) ** -0.5
    _train(model, method, settings, X, y, rng, weights, [decay])


def begin(X: np.ndarray, counts: np.ndarray, initial: np.ndarray | None) -> PrototypeModel:
    """A model that has seen nothing. It has prototypes only if `initial` gives them, class by class."""
    n_features, given = X.shape[1], initial is not None
    return PrototypeModel(
        n_classes=len(counts),
        prototypes=np.array(initial, X.dtype, order="C") if given else np.empty((0, n_features), X.dtype),
        prototype_classes=np.repeat(np.arange(len(counts)), counts if given else 0),
        weight_seen=0.0,
        mean=np.zeros(n_features),
        variances=np.zeros(n_features),
    )


def _take_in(
    model: PrototypeModel,
    method: str,
    settings: Settings,
    X: np.ndarray,
    y: np.ndarray,
    counts: np.ndarray,
    rng: np.random.Generator,
    weights: np.ndarray,
) -> None:
    """Update the data's scale, and start the prototypes of new classes and the metric."""
    for first in range(0, len(X), _BLOCK_ROWS):
        _update_moments(model, X[first : first + _BLOCK_ROWS], weights[first : first + _BLOCK_ROWS])
    for c in np.setdiff1d(y, model.prototype_classes):
        model.prototypes = np.vstack([model.prototypes, start.centres(X[y == c], weights[y == c], counts[c], rng)])
        model.prototype_classes = np.append(model.prototype_classes, [c] * counts[c])
    if method == "rslvq":
        model.softness = settings["softness"] * (float(model.variances.sum()) or 1.0)
    loop = METHODS[method][2]
    if loop is not None and model.samples_presented == 0:
        scales = model.feature_scales = start.feature_scales(model.variances).astype(X.dtype)
        if loop is metric.present_relevances:
            model.omega = np.ones(X.shape[1], X.dtype)
        else:
            model.omega = start.projection(X / scales, model.prototypes / scales, settings["rank"], rng)


def _update_moments(model: PrototypeModel, X: np.ndarray, weights: np.ndarray) -> None:
    mean = weights @ X / weights.sum()
    variances = weights @ (X - mean) ** 2 / weights.sum()
    model.weight_seen += float(weights.sum())
    share, shift = weights.sum() / model.weight_seen, mean - model.mean
    model.variances = (1 - share) * model.variances + share * variances + share * (1 - share) * shift**2
    model.mean = model.mean + share * shift


def _train(
    model: PrototypeModel,
    method: str,
    settings: Settings,
    X: np.ndarray,
    y: np.ndarray,
    rng: np.random.Generator,
    weights: np.ndarray,
    decays: list[float],
) -> None:
    """Make one pass per decay. If one diverges, undo it and stop."""
    if len(np.unique(model.prototype_classes)) < 2:
        return
    rule, parameter_name, metric_loop = METHODS[method]
    parameter = model.softness or float(settings[parameter_name] if parameter_name else 0)
    scales = X.dtype.type(1) if model.feature_scales is None else model.feature_scales
    X = X if model.feature_scales is None else X / scales
    W = model.prototypes / scales
    remoteness = _remoteness(model, model.prototypes)
    reach = max(model.variances.sum(), remoteness * (model.samples_presented == 0))
    for decay in decays:
        # No step may pass its sample. RSLVQ's strengths carry 1 / softness, which the rate cancels.
        rates = np.minimum(settings["learning_rate"] * decay * weights, 1) * (model.softness or 1)
        arguments = (rule, parameter, W, model.prototype_classes, X, y, rng.permutation(len(X)), rates)
        if model.omega is None:
            omega, mistakes = None, online.present(*arguments)
        else:
            omega = model.omega.copy()
            mistakes = metric_loop(*arguments, omega, settings["metric_learning_rate"] / settings["learning_rate"])
            omega /= np.linalg.norm(omega)
        moved, limit = W * scales, max(DIVERGED_AT**2 * reach, remoteness)
        if not (remoteness := _remoteness(model, moved)) <= limit:
            model.diverged = True
            return
        model.prototypes, model.omega = moved, omega
        model.samples_presented += len(X)
        model.learning_curve.append(mistakes / len(X))


def _remoteness(model: PrototypeModel, prototypes: np.ndarray) -> float:
    """The largest squared distance of a prototype from the data's mean; NaN after an overflow."""
    with np.errstate(over="ignore", invalid="ignore"):
        return float(((prototypes - model.mean) ** 2).sum(axis=1).max())
