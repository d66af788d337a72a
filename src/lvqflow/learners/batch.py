"""The batch solver: SciPy's L-BFGS on a rule's cost, for the prototypes and the metric together."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.optimize import OptimizeResult, minimize
from threadpoolctl import ThreadpoolController

from lvqflow.learners import start
from lvqflow.learners.batch_start import objective_of
from lvqflow.learners.method import Method
from lvqflow.learners.objective import Objective
from lvqflow.learners.prototypes import PrototypeModel
from lvqflow.learners.scaling import varies

_WINDOW = 10  # iterations over which progress is judged, since single ones are uneven
_GENTLE_STEEPNESS, _GENTLE_ITERATIONS = 5.0, 30
_SCIPY_STOPS = {"maxfun": 2**31 - 1, "ftol": 1e-12, "gtol": 1e-10}  # only once nothing is left to gain
_thread_pools = cache(ThreadpoolController)  # finding them takes 10 ms


@dataclass(frozen=True)
class BatchTraining:
    """Class c gets counts[c] prototypes, and a sample counts as many times as its weight says."""

    method: Method
    max_iter: int
    tol: float
    penalty: float = 0

    def fit(
        self,
        X: np.ndarray,
        y: np.ndarray,
        counts: np.ndarray,
        rng: np.random.Generator,
        weights: np.ndarray,
        initial: np.ndarray | None = None,
    ) -> PrototypeModel:
        model = start.begin(X, counts, initial)
        # NumPy's and SciPy's BLAS threads would wait on each other in turn. One is quicker, and always rounds alike.
        with _thread_pools().limit(limits=1, user_api="blas"):
            start.take_in(model, X, y, counts, rng, weights, self.method.standardise)
            objective = objective_of(model, self.method, self.penalty, X, y, rng, weights)
            parameters = objective.start()
            if len(np.unique(y)) > 1 and varies(model.mean, model.variances).any():
                parameters = self._minimum(objective, model)
            W, omega = objective.unpacked(parameters)
        model.prototypes = (model.mean + model.metric.unscaled(W)).astype(X.dtype)
        if self.method.learns_metric():  # back from the solver's stretched scales, so that a stream can go on
            scales = start.feature_scales(model, self.method.standardise)
            omega = model.metric.scaled(omega) * scales
            model.metric = model.metric.with_omega(omega.astype(X.dtype)).with_scales(scales)
        model.decision = objective.rule.decision(model.metric.gain())
        model.samples_presented = len(X) * len(model.learning_curve)
        return model

    def _minimum(self, objective: Objective, model: PrototypeModel) -> np.ndarray:
        """It records the model's learning curve, and whether the iterations ran out."""
        parameters, rule, curve = objective.start(), objective.rule, model.learning_curve
        if rule.ignores_size and rule.parameter > _GENTLE_STEEPNESS and self.max_iter > 1:
            # A steep sigmoid has local minima close to the start, so a gentle one leads past them.
            gentle = replace(objective, rule=replace(rule, parameter=_GENTLE_STEEPNESS))
            parameters, _ = self._descend(gentle, parameters, min(_GENTLE_ITERATIONS, self.max_iter // 2), curve)
        parameters, model.unfinished = self._descend(objective, parameters, self.max_iter - len(curve), curve)
        if not curve:  # the start was the minimum
            curve.append(objective.error)
        return parameters

    def _descend(
        self, objective: Objective, parameters: np.ndarray, iterations: int, curve: list[float]
    ) -> tuple[np.ndarray, bool]:
        """Where it ends, and whether that is for lack of iterations."""
        costs = []

        def after_iteration(intermediate_result: OptimizeResult) -> None:
            costs.append(intermediate_result.fun)
            curve.append(objective.error)
            if self._has_converged(costs):
                raise StopIteration

        options = _SCIPY_STOPS | {"maxiter": iterations}
        result = minimize(objective, parameters, jac=True, method="L-BFGS-B", callback=after_iteration, options=options)
        return result.x, len(costs) >= iterations and not self._has_converged(costs)

    def _has_converged(self, costs: list[float]) -> bool:
        """The cost falls by less than `tol` of itself per iteration."""
        return len(costs) > _WINDOW and costs[-1 - _WINDOW] - costs[-1] < _WINDOW * self.tol * costs[-1]
