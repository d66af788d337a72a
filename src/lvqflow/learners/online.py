"""On-line learning with Euclidean distances: eq. 1 of de Vries & Biehl, one sample at a time.

`gaps` is True if values may be missing, and else None. Numba then compiles a loop without the test for them.
"""

import numpy as np

from lvqflow.core.compiled import Compiled, simd_kernel

# Far below rounding error. Skipping such steps saves most of RSLVQ's work once it has learned.
_NEGLIGIBLE_STEP = 1e-18


@simd_kernel
def difference(x: float, w: float, gaps: bool | None) -> float:
    """x - w, or 0 if x is missing."""
    if gaps is not None and np.isnan(x):
        return w - w  # a 0 of the same precision
    return x - w


@simd_kernel
def squared_distance(x: np.ndarray, w: np.ndarray, gaps: bool | None) -> float:
    total = x.dtype.type(0)
    for i in range(len(x)):
        offset = difference(x[i], w[i], gaps)
        total += offset * offset
    return total


@simd_kernel
def move(prototypes: np.ndarray, x: np.ndarray, strengths: np.ndarray, rate: float, gaps: bool | None) -> None:
    """Eq. 1."""
    for k in range(len(prototypes)):
        if abs(rate * strengths[k]) > _NEGLIGIBLE_STEP:
            step = x.dtype.type(rate * strengths[k])
            for i in range(len(x)):
                prototypes[k, i] += step * difference(x[i], prototypes[k, i], gaps)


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
    gaps: bool | None,
) -> int:
    """Learn in place from the samples in `order`, and count those whose nearest prototype was wrong.

    `rates[i]` is the learning rate times the weight of sample i. At least two classes must have prototypes.
    """
    count = len(prototypes)
    distances, strengths, correct = np.empty(count), np.empty(count), np.empty(count, np.bool_)
    mistakes = 0
    for i in order:
        winner = 0
        for k in range(count):
            total = X.dtype.type(0)
            for f in range(X.shape[1]):  # written out: with few features, a call would cost more than the sum
                offset = difference(X[i, f], prototypes[k, f], gaps)
                total += offset * offset
            distances[k], correct[k], strengths[k] = total, prototype_classes[k] == y[i], 0.0
            winner = k if total < distances[winner] else winner
        rule(distances, correct, parameter, strengths)
        move(prototypes, X[i], strengths, rates[i], gaps)
        mistakes += not correct[winner]
    return mistakes
