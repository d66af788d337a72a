"""From a model that has taken in its data to what the batch solver minimises."""

import numpy as np

from lvqflow.learners import penalty, start
from lvqflow.learners.axes import MainAxes
from lvqflow.learners.class_moments import ClassMoments
from lvqflow.learners.clustering import tightening
from lvqflow.learners.distances import Block
from lvqflow.learners.method import Method
from lvqflow.learners.metrics import Diagonal, Euclidean, Metric, Outset
from lvqflow.learners.objective import Objective, Part
from lvqflow.learners.preconditioner import Preconditioner
from lvqflow.learners.prototypes import PrototypeModel
from lvqflow.learners.scaling import varies

_PROTOTYPE_PENALTY = 1.5  # keeps them near the data; separable classes would drive them off
_MOST_VALUES_IN_FLOAT64 = 1 << 18  # past that, the products are made in float32, twice as quickly


def objective_of(
    model: PrototypeModel,
    method: Method,
    metric_penalty: float,
    X: np.ndarray,
    y: np.ndarray,
    rng: np.random.Generator,
    weights: np.ndarray,
) -> Objective:
    """It also starts the model's metric."""
    scales, varying = start.feature_scales(model, method.standardise), varies(model.mean, model.variances)
    model.metric = Euclidean(scales if method.standardise or method.learns_metric() else None)
    samples, pull, preconditioner = _standardised(model, X), penalty.Pull(Euclidean.omega, 0), None
    if method.learns_metric():
        model.metric, pull, preconditioner = _learned_metric(model, method, metric_penalty, samples.X, y, rng, weights)
    variances = model.metric.scaled_variances(model.variances)
    return Objective(
        parts=[Part(samples.take(rows), y[rows], weights[rows]) for rows in model.blocks(len(X))],
        rule=method.rule.at_scale(float(variances.sum())),
        prototypes=model.standardised(model.prototypes),
        prototype_classes=model.prototype_classes,
        unit=float(np.sqrt(variances[varying].mean())) if varying.any() else 1.0,
        prototype_penalty=_PROTOTYPE_PENALTY,
        metric=model.metric,
        pull=pull,
        preconditioner=preconditioner,
    )


def _standardised(model: PrototypeModel, X: np.ndarray) -> Block:
    Z = np.empty(X.shape, float if X.size <= _MOST_VALUES_IN_FLOAT64 else np.float32)
    for rows in model.blocks(len(X)):
        Z[rows] = model.standardised(X[rows])
    return Block.taking(Z)


def _learned_metric(
    model: PrototypeModel,
    method: Method,
    metric_penalty: float,
    Z: np.ndarray,
    y: np.ndarray,
    rng: np.random.Generator,
    weights: np.ndarray,
) -> tuple[Metric, penalty.Pull, Preconditioner | None]:
    """It stretches the standardised samples Z in place, to the scales of the metric."""
    classes, varying = ClassMoments(Z, y, weights), varies(model.mean, model.variances)
    stretches = classes.stretches()
    Z *= stretches.astype(Z.dtype)
    W, axes = model.standardised(model.prototypes) * stretches, MainAxes(Z, weights, rng)

    def projection(rank: int) -> np.ndarray:
        rows = axes.projection(W, rank)
        if method.rule.ignores_size:
            return rows
        return rows * tightening(Z @ rows.T.astype(Z.dtype), y, weights, W @ rows.T, model.prototype_classes)

    scales = start.feature_scales(model, method.standardise) / stretches
    metric = method.start_metric(Outset(scales, method.standardise, model.prototype_classes, projection))
    if not varying.any():
        return metric.with_omega(np.ones_like(metric.omega)), penalty.Pull(metric.omega, 0), None
    metric = metric.with_omega(metric.omega * varying)  # training could never correct a constant feature's weight
    kept = penalty.features_kept(classes.f_statistics(), weights.sum())
    preconditioner = None if isinstance(metric, Diagonal) else Preconditioner.of(axes.axes, stretches)
    return metric, penalty.pull_on(metric, metric_penalty, kept, W, axes), preconditioner
