"""Turning, scaling and shifting a grey image so that two points land on two others.

The pixels are those of SciPy's `gaussian_filter` and scikit-image's `warp`, in a fraction of their time. Stored models
were trained on such pixels, so each step rounds as it does there.
"""

from collections.abc import Sequence

import numpy as np

from lvqflow.core.compiled import inlined, kernel

_DEVIATIONS = 4  # how far the Gaussian reaches


def register(pixels: np.ndarray, eyes: np.ndarray, targets: np.ndarray, size: Sequence[int]) -> np.ndarray:
    """`eyes` land on `targets`, both as rows of (x, y). Beyond its edge, the image stays as it is there."""
    width, height = size
    # As complex numbers, a similarity is z -> turn * z + shift. It maps the crop to the image.
    source, target = eyes @ (1, 1j), targets @ (1, 1j)
    turn = (source[1] - source[0]) / (target[1] - target[0])
    shift = source[0] - turn * target[0]
    sigma = max(0.0, (abs(turn) - 1) / 2)  # against aliasing

    # Smooth only the part of the image that the crop can see.
    corners = turn * np.array([0, width, 1j * height, width + 1j * height]) + shift
    rows, columns = (
        _seen(places, _DEVIATIONS * sigma + 2, side)
        for places, side in zip((corners.imag, corners.real), pixels.shape, strict=True)
    )
    part, weights = pixels[rows, columns].astype(np.float32, order="C"), _half_a_gaussian(sigma)
    for _ in range(2):
        smooth = np.empty_like(part)
        _smooth_columns(part, weights, smooth, np.empty(part.shape[1]))
        part = smooth.T.copy()

    crop = np.empty((height, width), np.float32)
    _sample(
        part, np.array([turn.real, turn.imag, shift.real - columns.start, shift.imag - rows.start], np.float32), crop
    )
    return np.rint(crop).astype(np.uint8)


def _seen(places: np.ndarray, margin: float, side: int) -> slice:
    """Never empty."""
    return slice(min(max(0, int(places.min() - margin)), side - 1), max(1, int(places.max() + margin) + 1))


def _half_a_gaussian(sigma: float) -> np.ndarray:
    """Its weights from the middle outwards."""
    radius = int(_DEVIATIONS * sigma + 0.5)
    weights = np.exp(-0.5 / sigma**2 * np.arange(-radius, radius + 1) ** 2) if radius else np.ones(1)
    return (weights / weights.sum())[radius:]


@kernel
def _smooth_columns(image: np.ndarray, weights: np.ndarray, smooth: np.ndarray, sums: np.ndarray) -> None:
    for row in range(len(image)):
        for x in range(len(sums)):
            sums[x] = image[row, x] * weights[0]
        for step in range(len(weights) - 1, 0, -1):
            above, below, weight = image[max(row - step, 0)], image[min(row + step, len(image) - 1)], weights[step]
            for x in range(len(sums)):
                sums[x] += (np.float64(above[x]) + np.float64(below[x])) * weight
        for x in range(len(sums)):
            smooth[row, x] = sums[x]


@kernel
def _sample(image: np.ndarray, similarity: np.ndarray, crop: np.ndarray) -> None:
    """Bilinear."""
    cos, sin, last_row, last_column = similarity[0], similarity[1], image.shape[0] - 1, image.shape[1] - 1
    for row in range(crop.shape[0]):
        first_x, first_y = -sin * np.float32(row), cos * np.float32(row)
        for column in range(crop.shape[1]):
            left, right, across = _between(cos * np.float32(column) + first_x + similarity[2], last_column)
            top, bottom, down = _between(sin * np.float32(column) + first_y + similarity[3], last_row)
            upper = (1.0 - across) * image[top, left] + across * image[top, right]
            lower = (1.0 - across) * image[bottom, left] + across * image[bottom, right]
            crop[row, column] = (1.0 - down) * upper + down * lower


@inlined
def _between(place: np.float32, last: int) -> tuple[np.uint64, np.uint64, np.float32]:
    """The pixels on either side, and how far it is past the first. Unsigned numbers index more quickly."""
    before = int(np.floor(place))
    return np.uint64(min(max(before, 0), last)), np.uint64(min(max(before + 1, 0), last)), place - np.floor(place)
