"""Upright SIFT descriptors on a regular grid.

A descriptor's weights, linear between cells and Gaussian over the patch, are a product of one factor per axis.
So all descriptors come from two passes over the image's gradients, instead of one pass over each patch.
"""

from functools import cache

import numpy as np

from lvqflow.core.compiled import simd_kernel

CELLS, DIRECTIONS = 4, 8
LENGTH = CELLS * CELLS * DIRECTIONS
_BLUR = (1.6**2 - 0.5**2) ** 0.5  # Lowe's first scale, less the blur that a camera has already
_CLIP = 0.2
_FLAT = 2.0  # a descriptor shorter than this times the area of a cell shows next to nothing, and is set to 0


def grid(length: int, step: int) -> np.ndarray:
    """The descriptors' centres along one axis."""
    return np.arange(step // 2, length, step)


def dense_sift(image: np.ndarray, step: int, cell: int) -> np.ndarray:
    """Descriptors of a grey image, row by row: float32 of shape (points, 128), of length 1, or 0 where it is flat.

    A patch has 4x4 cells of `cell` pixels. The layout is OpenCV's for keypoints of size `cell` / 1.5 and angle 0.
    """
    taps, weights = _weights(cell)
    xs, ys = grid(image.shape[1], step), grid(image.shape[0], step)
    gradients = _gradients(_blurred(np.ascontiguousarray(image, np.float32), taps))
    return _normalised(_pooled(gradients, xs, ys, weights), np.float32(_FLAT * cell**2))


@cache
def _weights(cell: int) -> tuple[np.ndarray, np.ndarray]:
    """The blur's taps, and each cell's weight for each offset from a descriptor's centre."""
    taps = np.exp(-(np.arange(-6, 7) ** 2) / (2 * _BLUR**2))
    reach = (CELLS + 1) * cell // 2
    offsets, centres = np.arange(-reach, reach + 1) / cell, np.arange(CELLS) - (CELLS - 1) / 2
    linear = np.maximum(0, 1 - np.abs(offsets - centres[:, None]))
    return (taps / taps.sum()).astype(np.float32), (linear * np.exp(-2 * (offsets / CELLS) ** 2)).astype(np.float32)


@simd_kernel
def _blurred(image: np.ndarray, taps: np.ndarray) -> np.ndarray:
    (height, width), reach = image.shape, len(taps) // 2
    result, line = np.zeros_like(image), np.empty(width + 2 * reach, np.float32)
    for y in range(height):
        line[:] = 0
        inner, target = line[reach:], result[y]
        for t in range(len(taps)):
            source = image[_mirrored(y + t - reach, height)]
            for x in range(width):
                inner[x] += taps[t] * source[x]
        for x in range(1, reach + 1):
            line[reach - x], inner[width - 1 + x] = inner[x], inner[width - 1 - x]
        for t in range(len(taps)):
            shifted = line[t:]
            for x in range(width):
                target[x] += taps[t] * shifted[x]
    return result


@simd_kernel
def _mirrored(i: int, length: int) -> int:
    return -i if i < 0 else 2 * (length - 1) - i if i >= length else i


@simd_kernel
def _gradients(image: np.ndarray) -> np.ndarray:
    """Shape (height, width * 8): each gradient's length, shared between its two nearest directions."""
    height, width = image.shape
    result = np.zeros((height, width * DIRECTIONS), np.float32)
    lengths, angles = np.empty(width - 2, np.float32), np.empty(width - 2, np.float32)
    for y in range(1, height - 1):
        above, below, left, right = image[y - 1, 1:], image[y + 1, 1:], image[y], image[y, 2:]
        for x in range(width - 2):
            dx, dy = right[x] - left[x], above[x] - below[x]
            lengths[x], angles[x] = np.sqrt(dx * dx + dy * dy), _eighths_of_a_turn(dx, dy)
        row = result[y, DIRECTIONS:]
        for x in range(width - 2):
            lower = np.uint32(angles[x])
            share = lengths[x] * (angles[x] - np.float32(lower))
            row[x * DIRECTIONS + (lower & 7)] = lengths[x] - share
            row[x * DIRECTIONS + ((lower + 1) & 7)] = share
    return result


@simd_kernel
def _eighths_of_a_turn(dx: np.float32, dy: np.float32) -> np.float32:
    """atan2 to within 0.1 degree, by a cubic that vectorises."""
    one, a, b = np.float32(1), abs(dx), abs(dy)
    t = min(a, b) / max(a, b, np.float32(1e-20))
    angle = t + t * (one - t) * (np.float32(0.3116) + np.float32(0.0844) * t)
    angle = np.float32(2) - angle if b > a else angle
    angle = np.float32(4) - angle if dx < 0 else angle
    return np.float32(8) - angle if dy < 0 else angle


@simd_kernel
def _pooled(gradients: np.ndarray, xs: np.ndarray, ys: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Sum down the columns, then along the rows. Both passes add whole lines, so they vectorise."""
    width = gradients.shape[1] // DIRECTIONS
    down = _pooled_lines(gradients, ys, weights)
    turned = np.empty((width, len(down) * DIRECTIONS), np.float32)
    for band in range(len(down)):
        for x in range(width):
            for d in range(DIRECTIONS):
                turned[x, band * DIRECTIONS + d] = down[band, x * DIRECTIONS + d]
    across = _pooled_lines(turned, xs, weights).reshape(len(xs), CELLS, len(ys), CELLS, DIRECTIONS)
    return np.ascontiguousarray(across.transpose(2, 0, 3, 1, 4)).reshape(len(ys) * len(xs), LENGTH)


@simd_kernel
def _pooled_lines(lines: np.ndarray, centres: np.ndarray, weights: np.ndarray) -> np.ndarray:
    reach = weights.shape[1] // 2
    result = np.zeros((len(centres) * CELLS, lines.shape[1]), np.float32)
    for point, centre in enumerate(centres):
        for cell in range(CELLS):
            total = result[point * CELLS + cell]
            for i in range(max(0, centre - reach), min(len(lines), centre + reach + 1)):
                weight, line = weights[cell, i - centre + reach], lines[i]
                if weight > 0:
                    for j in range(len(line)):
                        total[j] += weight * line[j]
    return result


@simd_kernel
def _normalised(descriptors: np.ndarray, flat: np.float32) -> np.ndarray:
    for d in descriptors:
        before = after = np.float32(0)
        for i in range(LENGTH):
            before += d[i] * d[i]
        limit = np.float32(_CLIP) * np.sqrt(before)
        for i in range(LENGTH):
            d[i] = min(d[i], limit)
            after += d[i] * d[i]
        scale = np.float32(1) / np.sqrt(after) if before > flat * flat else np.float32(0)
        for i in range(LENGTH):
            d[i] *= scale
    return descriptors
