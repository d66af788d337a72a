"""On-line learning with Euclidean distances: eq. 1 of de Vries & Biehl, one sample at a time.

`gaps` is True if values may be missing, and else None. Numba then compiles a loop without the test for them.
"""

import numpy as np

from lvqflow.core.compiled import Compiled, simd_inlined, simd_kernel

# Far below rounding error. Skipping such steps saves most of RSLVQ's work once it has learned.
_NEGLIGIBLE_STEP = 1e-18


@simd_inlined
def difference(x: float, w: float, gaps: bool | None) -> float:
    """x - w, or 0 if x is missing."""
    if gaps is not None and np.isnan(x):
        return w - w  # a 0 of the same precision
    return x - w


@simd_inlined
def squared_distance(x: np.ndarray, w: np.ndarray, gaps: bool | None) -> float:
    total = x.dtype.type(0)
    for i in range(len(x)):
        offset = difference(x[i], w[i], gaps)
        total += offset * offset
    return total


@simd_inlined
def move(prototypes: np.ndarray, x: np.ndarray, strengths: np.ndarray, rate: float, gaps: bool | None) -> None:
    """Eq. 1."""
    for k in range(len(prototypes)):
        if abs(rate * strengths[k]) > _NEGLIGIBLE_STEP:
            step = x.dtype.type(rate * strengths[k])
            for i in range(len(x)):
                prototypes[k, i] += step * difference(x[i], prototypes[k, i], gaps)


@simd_inlined
def _measure(prototypes: np.ndarray, x: np.ndarray, distances: np.ndarray, gaps: bool | None) -> None:
    """Four prototypes at a time. With few features, starting and ending a sum costs more than its terms."""
    in_fours = len(prototypes) // 4 * 4
    for k in range(0, in_fours, 4):
        a = b = c = d = x.dtype.type(0)
        for f in range(len(x)):
            a += difference(x[f], prototypes[k, f], gaps) ** 2
            b += difference(x[f], prototypes[k + 1, f], gaps) ** 2
            c += difference(x[f], prototypes[k + 2, f], gaps) ** 2
            d += difference(x[f], prototypes[k + 3, f], gaps) ** 2
        distances[k], distances[k + 1], distances[k + 2], distances[k + 3] = a, b, c, d
    for k in range(in_fours, len(prototypes)):
        distances[k] = squared_distance(x, prototypes[k], gaps)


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
        _measure(prototypes, X[i], distances, gaps)
        winner, least, label = 0, np.inf, y[i]
        for k in range(count):
            correct[k], strengths[k] = prototype_classes[k] == label, 0.0
            winner, least = k if distances[k] < least else winner, min(least, distances[k])
        rule(distances, correct, parameter, strengths)
        move(prototypes, X[i], strengths, rates[i], gaps)
        mistakes += not correct[winner]
    return mistakes
