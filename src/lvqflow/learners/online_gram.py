"""On-line learning on the Gram matrix: eq. 1 of de Vries & Biehl for prototypes that are weighted sums of samples."""

import numpy as np

from lvqflow.core.compiled import Compiled, simd_kernel

_SCALE_RANGE = 1e3


@simd_kernel
def present_on_gram(
    coefficients: np.ndarray,
    products: np.ndarray,
    lengths: np.ndarray,
    prototype_classes: np.ndarray,
    rule: Compiled,
    parameter: float,
    gram: np.ndarray,
    y: np.ndarray,
    order: np.ndarray,
    rates: np.ndarray,
) -> int:
    """As `online.present`. Per prototype, its weights on the samples, its products with them, and its squared length.

    A move is w <- (1 - step) w + step x. The factors 1 - step gather in a scale, so that only one row of the Gram
    matrix has to be added to the products. Four such additions wait to be made in one sweep, which is twice as quick.
    """
    count, negligible = len(coefficients), np.finfo(gram.dtype).eps / 100
    distances, strengths, correct = np.empty(count), np.empty(count), np.empty(count, np.bool_)
    scales, with_sample = np.ones(count), np.empty(count)
    waiting_rows, waiting = np.zeros(4, np.int64), np.zeros((count, 4), gram.dtype)
    mistakes = 0
    for number, i in enumerate(order):
        place, winner, own_length = number % 4, 0, np.float64(gram[i, i])
        waiting_rows[place] = i
        for k in range(count):
            product = np.float64(products[k, i])
            for earlier in range(place):
                product += waiting[k, earlier] * gram[waiting_rows[earlier], i]
            with_sample[k] = scales[k] * product
            distances[k] = max(own_length - 2 * with_sample[k] + lengths[k], 0.0)
            correct[k], strengths[k] = prototype_classes[k] == y[i], 0.0
            winner = k if distances[k] < distances[winner] else winner
        rule(distances, correct, parameter, strengths)
        mistakes += not correct[winner]

        for k in range(count):
            step = rates[i] * strengths[k]
            if abs(step) > negligible:
                rest = 1 - step
                lengths[k] = rest * rest * lengths[k] + 2 * rest * step * with_sample[k] + step * step * own_length
                scales[k] *= rest
                if not 1 / _SCALE_RANGE < abs(scales[k]) < _SCALE_RANGE:
                    _apply_scale(coefficients, products, waiting, scales, k)
                coefficients[k, i] += step / scales[k]
                waiting[k, place] = step / scales[k]
        if place == 3 or number == len(order) - 1:
            _add_waiting_rows(products, waiting, gram, waiting_rows)
    for k in range(count):
        _apply_scale(coefficients, products, waiting, scales, k)
    return mistakes


@simd_kernel
def _add_waiting_rows(products: np.ndarray, waiting: np.ndarray, gram: np.ndarray, rows: np.ndarray) -> None:
    first, second, third, fourth = rows[0], rows[1], rows[2], rows[3]
    for k in range(len(products)):
        a, b, c, d = waiting[k, 0], waiting[k, 1], waiting[k, 2], waiting[k, 3]
        if a != 0 or b != 0 or c != 0 or d != 0:
            for j in range(len(gram)):
                products[k, j] += a * gram[first, j] + b * gram[second, j] + c * gram[third, j] + d * gram[fourth, j]
            waiting[k, 0] = waiting[k, 1] = waiting[k, 2] = waiting[k, 3] = 0


@simd_kernel
def _apply_scale(
    coefficients: np.ndarray, products: np.ndarray, waiting: np.ndarray, scales: np.ndarray, k: int
) -> None:
    for values in (products, waiting):
        for j in range(values.shape[1]):
            values[k, j] *= scales[k]
    for j in range(coefficients.shape[1]):
        coefficients[k, j] *= scales[k]
    scales[k] = 1


@simd_kernel
def centred(X: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """X minus its weighted mean, that mean, and each feature's variance. The sums are in float64."""
    shares, mean, variances = weights / weights.sum(), np.zeros(X.shape[1]), np.zeros(X.shape[1])
    for i in range(len(X)):
        for f in range(X.shape[1]):
            mean[f] += shares[i] * (np.float64(X[i, f]) - X[0, f])  # so that a constant feature's is exact
    mean += X[0]
    offsets = np.empty_like(X)
    for i in range(len(X)):
        for f in range(X.shape[1]):
            offset = X[i, f] - mean[f]
            offsets[i, f] = offset
            variances[f] += shares[i] * offset * offset
    return offsets, mean, variances
