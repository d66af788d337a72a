"""On-line learning with Euclidean distances: eq. 1 of de Vries & Biehl, one sample at a time."""

import numpy as np

from lvqflow.core.compiled import Compiled, simd_kernel

# Far below rounding error. Skipping such steps saves most of RSLVQ's work once it has learned.
_NEGLIGIBLE_STEP = 1e-18


@simd_kernel
def squared_distance(x: np.ndarray, w: np.ndarray) -> float:
    total = x.dtype.type(0)
    for i in range(len(x)):
        total += (x[i] - w[i]) * (x[i] - w[i])
    return total


@simd_kernel
def move(prototypes: np.ndarray, x: np.ndarray, strengths: np.ndarray, rate: float) -> None:
    """Eq. 1."""
    for k in range(len(prototypes)):
        if abs(rate * strengths[k]) > _NEGLIGIBLE_STEP:
            step = x.dtype.type(rate * strengths[k])
            for i in range(len(x)):
                prototypes[k, i] += step * (x[i] - prototypes[k, i])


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
                total += (X[i, f] - prototypes[k, f]) * (X[i, f] - prototypes[k, f])
            distances[k], correct[k], strengths[k] = total, prototype_classes[k] == y[i], 0.0
            winner = k if total < distances[winner] else winner
        rule(distances, correct, parameter, strengths)
        move(prototypes, X[i], strengths, rates[i])
        mistakes += not correct[winner]
    return mistakes
