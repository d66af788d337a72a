"""The on-line solver's compiled loops: eq. 1 of de Vries & Biehl, one sample at a time, with or without a metric.

`missing` is True if values may be missing, and else None. Numba then compiles a loop without the test for them.

A learned metric descends the rule's cost in Omega, where the distance is |Omega (x - w)|^2; GRLVQ keeps only its
diagonal. The step is divided by the squared lengths of the differences x - w, which keeps it stable on any scale and in
any dimension. Prototypes move along x - w, as in eq. 1, so they stay typical of the data in every feature.
"""

from typing import NamedTuple

import numpy as np

from lvqflow.core.compiled import Compiled, simd_inlined, simd_kernel

# Far below rounding error. Skipping such steps saves most of RSLVQ's work once it has learned.
_NEGLIGIBLE_STEP = 1e-18


class Epoch(NamedTuple):
    prototype_classes: np.ndarray
    rule: "Compiled"  # a function of rules.py
    parameter: float
    X: np.ndarray  # or its Gram matrix
    y: np.ndarray
    order: np.ndarray  # the rows of X, as they are presented
    rates: np.ndarray  # per row of X, the learning rate times its weight


@simd_inlined
def difference(x: float, w: float, missing: bool | None) -> float:
    """x - w, or 0 if x is missing."""
    if missing is not None and np.isnan(x):
        return w - w  # a 0 of the same precision
    return x - w


@simd_inlined
def squared_distance(x: np.ndarray, w: np.ndarray, missing: bool | None) -> float:
    total = x.dtype.type(0)
    for i in range(len(x)):
        offset = difference(x[i], w[i], missing)
        total += offset * offset
    return total


@simd_inlined
def move(prototypes: np.ndarray, x: np.ndarray, strengths: np.ndarray, rate: float, missing: bool | None) -> None:
    """Eq. 1."""
    for k in range(len(prototypes)):
        if abs(rate * strengths[k]) > _NEGLIGIBLE_STEP:
            step = x.dtype.type(rate * strengths[k])
            for i in range(len(x)):
                prototypes[k, i] += step * difference(x[i], prototypes[k, i], missing)


@simd_inlined
def _measure(prototypes: np.ndarray, x: np.ndarray, distances: np.ndarray, missing: bool | None) -> None:
    """Four prototypes at a time. With few features, starting and ending a sum costs more than its terms."""
    in_fours = len(prototypes) // 4 * 4
    for k in range(0, in_fours, 4):
        a = b = c = d = x.dtype.type(0)
        for f in range(len(x)):
            a += difference(x[f], prototypes[k, f], missing) ** 2
            b += difference(x[f], prototypes[k + 1, f], missing) ** 2
            c += difference(x[f], prototypes[k + 2, f], missing) ** 2
            d += difference(x[f], prototypes[k + 3, f], missing) ** 2
        distances[k], distances[k + 1], distances[k + 2], distances[k + 3] = a, b, c, d
    for k in range(in_fours, len(prototypes)):
        distances[k] = squared_distance(x, prototypes[k], missing)


@simd_kernel
def present(
    prototypes: np.ndarray,
    prototype_classes: np.ndarray,
    rule: Compiled,
    parameter: float,
    X: np.ndarray,
    y: np.ndarray,
    order: np.ndarray,
    rates: np.ndarray,
    missing: bool | None,
) -> int:
    """Learn in place from the samples in `order`, and count those whose nearest prototype was wrong.

    `rates[i]` is the learning rate times the weight of sample i. At least two classes must have prototypes.
    """
    count = len(prototypes)
    distances, strengths, correct = np.empty(count), np.empty(count), np.empty(count, np.bool_)
    mistakes = 0
    for i in order:
        _measure(prototypes, X[i], distances, missing)
        winner, least, label = 0, np.inf, y[i]
        for k in range(count):
            correct[k], strengths[k] = prototype_classes[k] == label, 0.0
            winner, least = k if distances[k] < least else winner, min(least, distances[k])
        rule(distances, correct, parameter, strengths)
        move(prototypes, X[i], strengths, rates[i], missing)
        mistakes += not correct[winner]
    return mistakes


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
    missing: bool | None,
) -> int:
    """Like `present`. `omega` has shape (features,), and learns at `metric_share` times the rate."""
    count, n_features = prototypes.shape
    distances, strengths, correct = np.empty(count), np.empty(count), np.empty(count, np.bool_)
    gradient = np.empty_like(omega)
    mistakes = 0
    for i in order:
        x = X[i]
        for k in range(count):
            w, total = prototypes[k], x.dtype.type(0)
            for f in range(n_features):
                total += (omega[f] * difference(x[f], w[f], missing)) ** 2
            distances[k], correct[k], strengths[k] = total, prototype_classes[k] == y[i], 0.0
        rule(distances, correct, parameter, strengths)
        step = _metric_step(prototypes, x, strengths, metric_share * rates[i], missing)
        gradient[:] = 0
        for k in range(count):
            if strengths[k] != 0:
                w, factor = prototypes[k], x.dtype.type(step * strengths[k])
                for f in range(n_features):
                    gradient[f] += factor * omega[f] * difference(x[f], w[f], missing) ** 2
        omega -= gradient
        move(prototypes, x, strengths, rates[i], missing)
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
    missing: bool | None,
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
                differences[k, f] = difference(x[f], prototypes[k, f], missing)
            distances[k], correct[k], strengths[k] = 0.0, prototype_classes[k] == y[i], 0.0
        for r in range(rank):
            for k in range(count):
                row, total = omega[owners[k], r], x.dtype.type(0)
                for f in range(n_features):
                    total += row[f] * differences[k, f]
                projected[k, r] = total
                distances[k] += total * total
        rule(distances, correct, parameter, strengths)
        step = _metric_step(prototypes, x, strengths, metric_share * rates[i], missing)
        for k in range(count):
            if strengths[k] != 0:
                for r in range(rank):
                    row, factor = omega[owners[k], r], x.dtype.type(step * strengths[k] * projected[k, r])
                    for f in range(n_features):
                        row[f] -= factor * differences[k, f]
        move(prototypes, x, strengths, rates[i], missing)
        mistakes += not correct[np.argmin(distances)]
    return mistakes


@simd_kernel
def _metric_step(
    prototypes: np.ndarray, x: np.ndarray, strengths: np.ndarray, rate: float, missing: bool | None
) -> float:
    length = 0.0
    for k in range(len(prototypes)):
        if strengths[k] != 0:
            length += squared_distance(x, prototypes[k], missing)
    return rate / length if length > 0 else 0.0
