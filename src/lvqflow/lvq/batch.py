"""The batch solver: SciPy's L-BFGS on a rule's cost, for the prototypes and the metric together."""

from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
from scipy.optimize import OptimizeResult, minimize
from threadpoolctl import ThreadpoolController

from lvqflow.core.blocks import Blocks
from lvqflow.lvq import start
from lvqflow.lvq.distances import Block
from lvqflow.lvq.metrics import Diagonal, Euclidean, Metric, Outset
from lvqflow.lvq.objective import Objective, Part, Preconditioner, Pull, features_kept, pull_on
from lvqflow.lvq.projection import MainAxes
from lvqflow.lvq.prototypes import PrototypeModel
from lvqflow.lvq.scaling import has_missing, varies
from lvqflow.lvq.start import Training, tightening
from lvqflow.lvq.variant import Variant

_WINDOW = 10  # iterations over which progress is judged, since single ones are uneven
_GENTLE_ITERATIONS = 30
_SCIPY_STOPS = {"maxfun": 2**31 - 1, "ftol": 1e-12, "gtol": 1e-10}  # only once nothing is left to gain
_thread_pools = cache(ThreadpoolController)  # finding them takes 10 ms
_PROTOTYPE_PENALTY = 1.5  # keeps them near the data; separable classes would drive them off
_MOST_VALUES_IN_FLOAT64 = 1 << 18  # past that, the products are made in float32, twice as quickly
_MOST_SPREAD = 4  # a feature's deviation, as a multiple of that within its typical class
_MOST_STRETCH = 1000
_ROUNDING = 1e-10  # of a variance within a class, for standardised features


@dataclass(frozen=True)
class BatchSolver:
    """A sample counts as many times as its weight says."""

    variant: Variant
    max_iter: int
    tol: float
    penalty: float = 0

    def fit(self, training: Training) -> PrototypeModel:
        X, model = training.X, start.begin(training.X, training.counts, training.initial)
        # NumPy's and SciPy's BLAS threads would wait on each other in turn. One is quicker, and always rounds alike.
        with _thread_pools().limit(limits=1, user_api="blas"):
            start.take_in(model, training, self.variant.standardise)
            objective = objective_of(model, self.variant, self.penalty, training)
            parameters = objective.start()
            if len(np.unique(training.y)) > 1 and varies(model.mean, model.variances).any():
                parameters = self._minimum(objective, model)
            W, omega = objective.unpacked(parameters)
        model.prototypes = (model.mean + model.metric.unscaled(W)).astype(X.dtype)
        if self.variant.learns_metric():  # back from the solver's stretched scales, so that a stream can go on
            scales = start.feature_scales(model, self.variant.standardise)
            omega = model.metric.scaled(omega) * scales
            model.metric = model.metric.with_omega(omega.astype(X.dtype)).with_scales(scales)
        model.decision = objective.rule.decision(model.metric.gain())
        model.samples_presented = len(X) * len(model.learning_curve)
        return model

    def _minimum(self, objective: Objective, model: PrototypeModel) -> np.ndarray:
        """It records the model's learning curve, and whether it converged."""
        parameters, rule, curve = objective.start(), objective.rule, model.learning_curve
        if (gentler := rule.gentler()) and self.max_iter > 1:
            gentle = replace(objective, rule=gentler)
            parameters, _ = self._descend(gentle, parameters, min(_GENTLE_ITERATIONS, self.max_iter // 2), curve)
        parameters, model.converged = self._descend(objective, parameters, self.max_iter - len(curve), curve)
        if not curve:  # the start was the minimum
            curve.append(objective.error)
        return parameters

    def _descend(
        self, objective: Objective, parameters: np.ndarray, iterations: int, curve: list[float]
    ) -> tuple[np.ndarray, bool]:
        """Where it ends, and whether it converged before the iterations ran out."""
        costs = []

        def after_iteration(intermediate_result: OptimizeResult) -> None:
            costs.append(intermediate_result.fun)
            curve.append(objective.error)
            if self._has_converged(costs):
                raise StopIteration

        options = _SCIPY_STOPS | {"maxiter": iterations}
        result = minimize(objective, parameters, jac=True, method="L-BFGS-B", callback=after_iteration, options=options)
        return result.x, len(costs) < iterations or self._has_converged(costs)

    def _has_converged(self, costs: list[float]) -> bool:
        """The cost falls by less than `tol` of itself per iteration."""
        return len(costs) > _WINDOW and costs[-1 - _WINDOW] - costs[-1] < _WINDOW * self.tol * costs[-1]


def objective_of(model: PrototypeModel, variant: Variant, metric_penalty: float, training: Training) -> Objective:
    """It also starts the model's metric."""
    X, y, weights, *_ = training
    scales, varying = start.feature_scales(model, variant.standardise), varies(model.mean, model.variances)
    model.metric = Euclidean(scales if variant.standardise or variant.learns_metric() else None)
    precision = np.dtype(float if X.size <= _MOST_VALUES_IN_FLOAT64 else np.float32)
    Z, pull, preconditioner = (
        X.mapped(partial(_standardised, replace(model), precision)),
        Pull(Euclidean.omega, 0),
        None,
    )
    if variant.learns_metric():
        classes = ClassMoments(Z.mapped(_without_gaps), y, weights)
        Z = Z.mapped(partial(np.multiply, classes.stretches().astype(precision)))
        stretched = training._replace(X=Z.mapped(_without_gaps))
        model.metric, pull, preconditioner = _learned_metric(model, variant, metric_penalty, stretched, classes)
    size = Z.size * precision.itemsize * (1 if model.weight_present is None else 2)
    variances = model.metric.scaled_variances(model.variances)
    return Objective(
        parts=Z.prepared(partial(_parts, model.rows_at_once()), y, weights, size=size),
        total_weight=float(weights.sum()),
        rule=variant.rule.at_scale(float(variances.sum())),
        prototypes=model.standardised(model.prototypes),
        prototype_classes=model.prototype_classes,
        unit=float(np.sqrt(variances[varying].mean())) if varying.any() else 1.0,
        prototype_penalty=_PROTOTYPE_PENALTY,
        metric=model.metric,
        pull=pull,
        preconditioner=preconditioner,
    )


def _standardised(model: PrototypeModel, precision: np.dtype, X: np.ndarray) -> np.ndarray:
    Z = np.empty(X.shape, precision)
    for rows in model.blocks(len(X)):
        Z[rows] = model.standardised(X[rows])
    return Z


def _without_gaps(Z: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(Z), 0, Z) if has_missing(Z) else Z


def _parts(size: int, Z: np.ndarray, y: np.ndarray, weights: np.ndarray) -> list[Part]:
    """Of `size` rows each, so that the work on one stays in the processor's cache."""
    samples = Block.taking(Z.copy() if has_missing(Z) else Z)
    runs = [slice(first, first + size) for first in range(0, len(Z), size)]
    return [Part(samples.take(rows), y[rows], weights[rows]) for rows in runs]


def _learned_metric(
    model: PrototypeModel, variant: Variant, metric_penalty: float, training: Training, classes: "ClassMoments"
) -> tuple[Metric, Pull, Preconditioner | None]:
    """The samples are standardised, and then stretched as `classes` says."""
    Z, y, weights, _, rng, _ = training
    stretches, varying = classes.stretches(), varies(model.mean, model.variances)
    W, axes = model.standardised(model.prototypes) * stretches, MainAxes(Z, weights, rng)

    def projection(rank: int) -> np.ndarray:
        rows = axes.projection(W, rank)
        if variant.rule.ignores_size:
            return rows
        return rows * tightening(Z, y, weights, W, model.prototype_classes, rows)

    scales = start.feature_scales(model, variant.standardise) / stretches
    metric = variant.start_metric(Outset(scales, variant.standardise, model.prototype_classes, projection))
    if not varying.any():
        return metric.with_omega(np.ones_like(metric.omega)), Pull(metric.omega, 0), None
    metric = metric.with_omega(metric.omega * varying)  # training could never correct a constant feature's weight
    kept = features_kept(classes.f_statistics(), weights.sum())
    preconditioner = None if isinstance(metric, Diagonal) else Preconditioner.of(axes.axes, stretches)
    return metric, pull_on(metric, metric_penalty, kept, W, axes), preconditioner


class ClassMoments:
    """Of centred, scaled samples without missing values."""

    def __init__(self, X: Blocks, y: np.ndarray, weights: np.ndarray) -> None:
        y = np.unique(y, return_inverse=True)[1]
        self._sizes = np.array([weights[y == c].sum() for c in range(y.max() + 1)])
        shares = weights / self._sizes[y]
        [self._means] = X.sum(partial(_class_sums, len(self._sizes)), y, shares)
        [self._variances] = X.sum(partial(_class_squares, self._means), y, shares)

    def f_statistics(self) -> np.ndarray:
        """Per feature, the variance between the classes' means as a multiple of what chance would give."""
        between = self._sizes @ self._means**2
        chance = (len(self._sizes) - 1) * np.average(self._variances, axis=0, weights=self._sizes)
        return np.divide(between, chance, out=np.where(between > 0, np.inf, 0), where=chance > 0)

    def stretches(self) -> np.ndarray:
        """Per feature, a factor from 1 up. It restores one that a few far samples or classes have squeezed flat.

        A metric could learn that factor, but L-BFGS would stall on the way.
        """
        typical = np.ma.median(np.ma.masked_less_equal(self._variances, _ROUNDING), axis=0).filled(1)
        return np.clip(1 / (_MOST_SPREAD * np.sqrt(typical)), 1, _MOST_STRETCH)


def _class_sums(classes: int, X: np.ndarray, y: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray]:
    return (np.array([np.einsum("i,ij->j", shares[y == c], X[y == c]) for c in range(classes)]),)


def _class_squares(means: np.ndarray, X: np.ndarray, y: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray]:
    offsets = (X[y == c] - mean.astype(X.dtype) for c, mean in enumerate(means))
    return (np.array([np.einsum("i,ij,ij->j", shares[y == c], own, own) for c, own in enumerate(offsets)]),)
