"""How alike two pictures are once they are aligned.

The best of a list of warps gives the start, which Lucas & Kanade's (1981) steps refine. The kernels are
written as plain loops, which Numba compiles several times as quickly as expressions on arrays.
"""

import math
from functools import cache
from itertools import product

import numpy as np

from lvqflow.core.compiled import simd_inlined, simd_kernel
from lvqflow.data.leaks.copies import Mapper

_CANDIDATES = 24
_RADIUS = 0.75  # of the disc that is compared, where the picture reaches from -1 to 1
_COARSE, _FINE = 7, 12  # points across it
_STEPS = 5
_COMPARED = 0.8  # the share of the points that fit best; the rest may be covered, or filled in
_ALIGNED_AT_ONCE = 16
_CORRELATED_AT_ONCE = 1024  # pictures, so that their correlations stay in the cache


class Aligner:
    """`pictures` has the shape (pictures, side, side, channels)."""

    def __init__(self, pictures: np.ndarray, mapper: Mapper = map) -> None:
        self._pictures, self._mapper = pictures.astype(np.float32, order="C"), mapper
        self._coarse = _disc_of(self._pictures, np.arange(len(pictures)), np.eye(3, 2, dtype=np.float32)[None])[:, 0]

    def nearest(self, queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each, the shares of variance that its nearest leave unexplained, in rising order, and their numbers."""
        found = self._mapper(self._nearest, np.array_split(queries, math.ceil(len(queries) / _ALIGNED_AT_ONCE)))
        distances, nearest = map(np.concatenate, zip(*found, strict=True))
        order = np.argsort(distances, axis=1)
        return np.take_along_axis(distances, order, axis=1), np.take_along_axis(nearest, order, axis=1)

    def _nearest(self, queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        warps, count = _starts(), min(_CANDIDATES, len(self._coarse) - 1)
        warped = _disc_of(self._pictures, queries, warps)
        parts = np.array_split(self._coarse, math.ceil(len(self._coarse) / _CORRELATED_AT_ONCE))
        best = np.array([np.concatenate([(poses @ part.T).max(axis=0) for part in parts]) for poses in warped])
        best[np.arange(len(queries)), queries] = -np.inf
        nearest = np.argpartition(-best, count - 1, axis=1)[:, :count].copy()  # a view would keep all the others
        starts = warps[(self._coarse[nearest] @ warped.swapaxes(1, 2)).argmax(axis=2)]
        shares = np.empty(nearest.size, np.float32)
        _align(self._pictures, queries.repeat(count), nearest.flatten(), starts.reshape(-1, 3, 2), _disc(_FINE), shares)
        return shares.reshape(-1, count), nearest


def _disc_of(pictures: np.ndarray, numbers: np.ndarray, warps: np.ndarray) -> np.ndarray:
    """Shape (numbers, warps, values): the coarse disc of these pictures under each warp, as unit vectors."""
    seen = np.empty((len(numbers), len(warps), pictures.shape[3] * len(_disc(_COARSE))), np.float32)
    _sample_all(pictures, numbers, _disc(_COARSE), warps, seen)
    return seen


@simd_kernel
def _sample_all(
    pictures: np.ndarray, numbers: np.ndarray, points: np.ndarray, warps: np.ndarray, seen: np.ndarray
) -> None:
    for i in range(len(numbers)):
        for w in range(len(warps)):
            _sample(pictures[numbers[i]], points, warps[w], seen[i, w])
            _standardise(seen[i, w], 1.0, 1.0)


@simd_kernel
def _sample(picture: np.ndarray, points: np.ndarray, warp: np.ndarray, values: np.ndarray) -> None:
    """Bilinear, point by point and then by channel. Beyond its edge, a picture stays as it is there."""
    side, channels = len(picture), picture.shape[2]
    pixels, half, last, one = picture.reshape(-1), np.float32(side / 2), np.float32(side - 1.001), np.float32(1)
    across, below = np.uint64(channels), np.uint64(side * channels)
    for i in range(len(points)):
        y = (points[i, 0] * warp[0, 0] + points[i, 1] * warp[1, 0] + warp[2, 0] + one) * half - np.float32(0.5)
        x = (points[i, 0] * warp[0, 1] + points[i, 1] * warp[1, 1] + warp[2, 1] + one) * half - np.float32(0.5)
        y, x = min(y, last) if y > 0 else np.float32(0), min(x, last) if x > 0 else np.float32(0)
        top, left = np.int32(y), np.int32(x)
        down, right = y - np.float32(top), x - np.float32(left)
        for c in range(channels):
            at = np.uint64((top * side + left) * channels + c)
            upper = pixels[at] + right * (pixels[at + across] - pixels[at])
            lower = pixels[at + below] + right * (pixels[at + below + across] - pixels[at + below])
            values[np.uint64(i * channels + c)] = upper + down * (lower - upper)


@simd_kernel
def _standardise(values: np.ndarray, length: float, least: float) -> float:
    """In place, to a mean of 0 and that length, as if its own were no less than `least`. Returns the factor."""
    total = np.float32(0)
    for i in range(len(values)):
        total += values[i]
    for i in range(len(values)):
        values[i] -= total / np.float32(len(values))
    factor = length / max(math.sqrt(_dot(values, values)), least)
    for i in range(len(values)):
        values[i] *= np.float32(factor)
    return factor


@simd_inlined
def _dot(first: np.ndarray, second: np.ndarray) -> np.float32:
    total = np.float32(0)
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


@simd_kernel
def _align(
    pictures: np.ndarray,
    moved: np.ndarray,
    fixed: np.ndarray,
    warps: np.ndarray,
    points: np.ndarray,
    shares: np.ndarray,
) -> None:
    """Per pair, the least share of variance that is left unexplained while its warp is refined in place.

    The steps are inverse compositional (Baker & Matthews 2004), and also fit the brightness and the contrast.
    """
    rows = np.empty((12, len(points) * pictures.shape[3]), np.float32)
    basis, values, weights, errors = rows[:8], rows[8], rows[9], rows[10, : len(points)]
    equations, shift = np.empty((8, 9)), np.empty((3, 2), np.float32)
    for pair in range(len(shares)):
        warp, shares[pair] = warps[pair], 1
        _find_changes(pictures[fixed[pair]], points, shift, values, basis)
        for i in range(len(weights)):
            weights[i] = 1
        for _ in range(_STEPS):
            _sample(pictures[moved[pair]], points, warp, values)
            _standardise(values, math.sqrt(len(values)), 1.0)
            fit = _least_squares(basis, values, weights, rows[11], equations)
            gain = max(fit[6], 0.3)
            shares[pair] = min(shares[pair], _weigh_errors(values, gain, errors, weights))
            for side in range(2):
                down, right = warp[0, side], warp[1, side]
                for axis in range(3):
                    warp[axis, side] -= min(max(fit[2 * axis] / gain, -0.2), 0.2) * down
                    warp[axis, side] -= min(max(fit[2 * axis + 1] / gain, -0.2), 0.2) * right


@simd_kernel
def _find_changes(
    picture: np.ndarray, points: np.ndarray, warp: np.ndarray, behind: np.ndarray, basis: np.ndarray
) -> None:
    """The basis gets how the values change with each of a warp's six entries, the values themselves, and ones."""
    channels, step, root = picture.shape[2], 1 / len(picture), math.sqrt(len(behind))
    warp[0, 0], warp[0, 1], warp[1, 0], warp[1, 1], warp[2, 0], warp[2, 1] = 1, 0, 0, 1, 0, 0
    _sample(picture, points, warp, basis[6])
    per_step = np.float32(_standardise(basis[6], root, root) / (2 * step))
    for side in range(2):
        slopes, warp[2, side] = basis[4 + side], step
        _sample(picture, points, warp, slopes)
        warp[2, side] = -step
        _sample(picture, points, warp, behind)
        warp[2, side] = 0
        for c in range(channels):
            for i in range(len(points)):
                at = i * channels + c
                slopes[at], basis[7, at] = (slopes[at] - behind[at]) * per_step, 1
                basis[side, at], basis[2 + side, at] = slopes[at] * points[i, 0], slopes[at] * points[i, 1]


@simd_kernel
def _least_squares(
    basis: np.ndarray, values: np.ndarray, weights: np.ndarray, weighted: np.ndarray, equations: np.ndarray
) -> np.ndarray:
    """The basis's coefficients, with a ridge. The values become what the fit leaves of them."""
    for j in range(8):
        for i in range(len(values)):
            weighted[i] = basis[j, i] * weights[i]
        for k in range(j + 1):
            equations[j, k] = equations[k, j] = _dot(weighted, basis[k])
        equations[j, j] += 1 if j < 6 else 1e-3
        equations[j, 8] = _dot(weighted, values)
    for j in range(8):  # Gauss-Jordan; the matrix is positive definite, so it needs no pivots
        for k in range(8):
            factor = 0.0 if k == j else equations[k, j] / equations[j, j]
            for column in range(j, 9):
                equations[k, column] -= factor * equations[j, column]
    for j in range(8):
        equations[j, 8] /= equations[j, j]
        coefficient = np.float32(equations[j, 8])
        for i in range(len(values)):
            values[i] -= coefficient * basis[j, i]
    return equations[:, 8]


@simd_kernel
def _weigh_errors(residuals: np.ndarray, gain: float, errors: np.ndarray, weights: np.ndarray) -> float:
    """The mean squared error of the points that fit best. The others get low weights for the next step."""
    channels, kept = len(residuals) // len(errors), int(_COMPARED * len(errors))
    for i in range(len(errors)):
        own = residuals[i * channels : (i + 1) * channels]
        errors[i] = _dot(own, own) / (gain * gain * channels)
    limit = total = 0.0
    for error in errors:
        lower = np.int32(0)
        for i in range(len(errors)):
            lower = np.int32(lower + (errors[i] < error))
        limit = max(limit, error) if lower <= kept else limit
    for i in range(len(errors)):
        total += min(errors[i], limit)
        ratio = errors[i] / (limit + 1e-6)
        for c in range(channels):
            weights[i * channels + c] = 1 / (1 + ratio * ratio)
    return (total - (len(errors) - kept) * limit) / kept


@cache
def _disc(across: int) -> np.ndarray:
    """Rows of (down, right, 1), which a warp of shape (3, 2) multiplies."""
    steps = np.linspace(-_RADIUS, _RADIUS, across)
    return np.array([(y, x, 1) for y, x in product(steps, steps) if np.hypot(y, x) <= 1.1 * _RADIUS], np.float32)


@cache
def _starts() -> np.ndarray:
    shifts = list(product((-0.2, 0, 0.2), repeat=2))
    poses = [*product((-15, 0, 15), (0.8, 1, 1.25), shifts), *product((-30, 30), [1], shifts)]
    poses += product(range(45, 330, 15), [1], [(0, 0)])
    warps = []
    for (angle, zoom, shift), mirror in product(poses, (1, -1)):
        cos, sin = zoom * np.cos(np.radians(angle)), zoom * np.sin(np.radians(angle))
        warps.append([(cos, -sin), (mirror * sin, mirror * cos), shift])
    return np.array(warps, np.float32)
