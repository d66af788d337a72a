"""On-line learning of prototypes together with a metric: a weight per feature (GRLVQ) or a matrix (GMLVQ).

Both descend the rule's cost in Omega, where the distance is |Omega (x - w)|^2; GRLVQ keeps only
its diagonal. The step is divided by the squared lengths of the differences x - w, which keeps it stable on any scale
and in any dimension. Prototypes move along x - w, as in eq. 1, so they stay typical of the data in every feature.
"""

import numpy as np

from lvqflow.core.compiled import Compiled, simd_kernel
from lvqflow.learners.online import move, squared_distance


@simd_kernel
def present_relevances(
    prototypes: np.ndarray,
    prototype_classes: np.ndarray,
    rule: Compiled,
    parameter: float,
    X: np.ndarray,
    y: np.ndarray,
    order: np.ndarray,
    rates: np.ndarray,
    omega: np.ndarray,
    metric_share: float,
) -> int:
    """Like `online.present`. `omega` has shape (features,), and learns at `metric_share` times the rate."""
    count, n_features = prototypes.shape
    distances, strengths, correct = np.empty(count), np.empty(count), np.empty(count, np.bool_)
    gradient = np.empty_like(omega)
    mistakes = 0
    for i in order:
        x = X[i]
        for k in range(count):
            w, total = prototypes[k], x.dtype.type(0)
            for f in range(n_features):
                total += (omega[f] * (x[f] - w[f])) ** 2
            distances[k], correct[k], strengths[k] = total, prototype_classes[k] == y[i], 0.0
        rule(distances, correct, parameter, strengths)
        step = _metric_step(prototypes, x, strengths, metric_share * rates[i])
        gradient[:] = 0
        for k in range(count):
            if strengths[k] != 0:
                w, factor = prototypes[k], x.dtype.type(step * strengths[k])
                for f in range(n_features):
                    gradient[f] += factor * omega[f] * (x[f] - w[f]) ** 2
        omega -= gradient
        move(prototypes, x, strengths, rates[i])
        mistakes += not correct[np.argmin(distances)]
    return mistakes


@simd_kernel
def present_matrix(
    prototypes: np.ndarray,
    prototype_classes: np.ndarray,
    rule: Compiled,
    parameter: float,
    X: np.ndarray,
    y: np.ndarray,
    order: np.ndarray,
    rates: np.ndarray,
    omega: np.ndarray,
    metric_share: float,
) -> int:
    """Like `present_relevances`, for `omega` of shape (rank, features)."""
    count, n_features = prototypes.shape
    distances, strengths, correct = np.empty(count), np.empty(count), np.empty(count, np.bool_)
    differences, projected = np.empty_like(prototypes), np.empty((count, len(omega)), omega.dtype)
    mistakes = 0
    for i in order:
        x = X[i]
        for k in range(count):
            for f in range(n_features):
                differences[k, f] = x[f] - prototypes[k, f]
            distances[k], correct[k], strengths[k] = 0.0, prototype_classes[k] == y[i], 0.0
        for r in range(len(omega)):
            for k in range(count):
                total = x.dtype.type(0)
                for f in range(n_features):
                    total += omega[r, f] * differences[k, f]
                projected[k, r] = total
                distances[k] += total * total
        rule(distances, correct, parameter, strengths)
        step = _metric_step(prototypes, x, strengths, metric_share * rates[i])
        for k in range(count):
            if strengths[k] != 0:
                for r in range(len(omega)):
                    factor = x.dtype.type(step * strengths[k] * projected[k, r])
                    for f in range(n_features):
                        omega[r, f] -= factor * differences[k, f]
        move(prototypes, x, strengths, rates[i])
        mistakes += not correct[np.argmin(distances)]
    return mistakes


@simd_kernel
def _metric_step(prototypes: np.ndarray, x: np.ndarray, strengths: np.ndarray, rate: float) -> float:
    length = 0.0
    for k in range(len(prototypes)):
        if strengths[k] != 0:
            length += squared_distance(x, prototypes[k])
    return rate / length if length > 0 else 0.0
