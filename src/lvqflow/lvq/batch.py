"""The batch solver: SciPy's L-BFGS on a rule's cost, for the prototypes and the metric together."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.optimize import OptimizeResult, minimize
from threadpoolctl import ThreadpoolController

from lvqflow.lvq import start
from lvqflow.lvq.distances import Block
from lvqflow.lvq.metrics import Diagonal, Euclidean, Metric, Outset
from lvqflow.lvq.objective import Objective, Part, Preconditioner, Pull, features_kept, pull_on
from lvqflow.lvq.projection import MainAxes
from lvqflow.lvq.prototypes import PrototypeModel
from lvqflow.lvq.scaling import varies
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
    samples, pull, preconditioner = _standardised(model, X), Pull(Euclidean.omega, 0), None
    if variant.learns_metric():
        model.metric, pull, preconditioner = _learned_metric(
            model, variant, metric_penalty, training._replace(X=samples.X)
        )
    variances = model.metric.scaled_variances(model.variances)
    return Objective(
        parts=[Part(samples.take(rows), y[rows], weights[rows]) for rows in model.blocks(len(X))],
        rule=variant.rule.at_scale(float(variances.sum())),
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
    model: PrototypeModel, variant: Variant, metric_penalty: float, training: Training
) -> tuple[Metric, Pull, Preconditioner | None]:
    """It stretches the standardised samples in place, to the scales of the metric."""
    Z, y, weights, _, rng, _ = training
    classes, varying = ClassMoments(Z, y, weights), varies(model.mean, model.variances)
    stretches = classes.stretches()
    Z *= stretches.astype(Z.dtype)
    W, axes = model.standardised(model.prototypes) * stretches, MainAxes(Z, weights, rng)

    def projection(rank: int) -> np.ndarray:
        rows = axes.projection(W, rank)
        if variant.rule.ignores_size:
            return rows
        return rows * tightening(Z @ rows.T.astype(Z.dtype), y, weights, W @ rows.T, model.prototype_classes)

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

    def __init__(self, X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> None:
        sizes, means, variances = [], [], []
        for c in np.unique(y):
            own, shares = X[y == c], weights[y == c] / weights[y == c].sum()
            mean = np.einsum("i,ij->j", shares, own)
            own -= mean.astype(X.dtype)
            sizes.append(weights[y == c].sum())
            means.append(mean)
            variances.append(np.einsum("i,ij,ij->j", shares, own, own))
        self._sizes, self._means, self._variances = np.array(sizes), np.array(means), np.array(variances)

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
