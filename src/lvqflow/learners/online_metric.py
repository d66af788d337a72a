"""On-line learning of prototypes together with a metric: a weight per feature (GRLVQ), or matrices.

Both descend the rule's cost in Omega, where the distance is |Omega (x - w)|^2; GRLVQ keeps only
its diagonal. The step is divided by the squared lengths of the differences x - w, which keeps it stable on any scale
and in any dimension. Prototypes move along x - w, as in eq. 1, so they stay typical of the data in every feature.
"""

import numpy as np

from lvqflow.core.compiled import Compiled, simd_kernel
from lvqflow.learners.online import difference, move, squared_distance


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
    gaps: bool | None,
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
                total += (omega[f] * difference(x[f], w[f], gaps)) ** 2
            distances[k], correct[k], strengths[k] = total, prototype_classes[k] == y[i], 0.0
        rule(distances, correct, parameter, strengths)
        step = _metric_step(prototypes, x, strengths, metric_share * rates[i], gaps)
        gradient[:] = 0
        for k in range(count):
            if strengths[k] != 0:
                w, factor = prototypes[k], x.dtype.type(step * strengths[k])
                for f in range(n_features):
                    gradient[f] += factor * omega[f] * difference(x[f], w[f], gaps) ** 2
        omega -= gradient
        move(prototypes, x, strengths, rates[i], gaps)
        mistakes += not correct[np.argmin(distances)]
    return mistakes


@simd_kernel
def present_matrices(
    prototypes: np.ndarray,
    prototype_classes: np.ndarray,
    rule: Compiled,
    parameter: float,
    X: np.ndarray,
    y: np.ndarray,
    order: np.ndarray,
    rates: np.ndarray,
    omega: np.ndarray,
    owners: np.ndarray,
    metric_share: float,
    gaps: bool | None,
) -> int:
    """Like `present_relevances`, for `omega` of shape (maps, rank, features). Prototype k has map `owners[k]`."""
    (count, n_features), rank = prototypes.shape, omega.shape[1]
    distances, strengths, correct = np.empty(count), np.empty(count), np.empty(count, np.bool_)
    differences, projected = np.empty_like(prototypes), np.empty((count, rank), omega.dtype)
    mistakes = 0
    for i in order:
        x = X[i]
        for k in range(count):
            for f in range(n_features):
                differences[k, f] = difference(x[f], prototypes[k, f], gaps)
            distances[k], correct[k], strengths[k] = 0.0, prototype_classes[k] == y[i], 0.0
        for r in range(rank):
            for k in range(count):
                row, total = omega[owners[k], r], x.dtype.type(0)
                for f in range(n_features):
                    total += row[f] * differences[k, f]
                projected[k, r] = total
                distances[k] += total * total
        rule(distances, correct, parameter, strengths)
        step = _metric_step(prototypes, x, strengths, metric_share * rates[i], gaps)
        for k in range(count):
            if strengths[k] != 0:
                for r in range(rank):
                    row, factor = omega[owners[k], r], x.dtype.type(step * strengths[k] * projected[k, r])
                    for f in range(n_features):
                        row[f] -= factor * differences[k, f]
        move(prototypes, x, strengths, rates[i], gaps)
        mistakes += not correct[np.argmin(distances)]
    return mistakes


@simd_kernel
def _metric_step(prototypes: np.ndarray, x: np.ndarray, strengths: np.ndarray, rate: float, gaps: bool | None) -> float:
    length = 0.0
    for k in range(len(prototypes)):
        if strengths[k] != 0:
            length += squared_distance(x, prototypes[k], gaps)
    return rate / length if length > 0 else 0.0
