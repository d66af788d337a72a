"""Histograms of uniform local binary patterns (de Vries & Biehl, section 4)."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from lvqflow.core.compiled import kernel
from lvqflow.features.regions import LBP_BINS, PAPER_GRID, PAPER_RADIUS, region_boxes, regions_fit


def _bin_of_code() -> np.ndarray:
    """The 58 codes with at most two bit changes round the circle get a bin each, in order; the rest share one."""
    codes = np.arange(256, dtype=np.uint8)
    uniform = np.bitwise_count(codes ^ (codes >> 1 | codes << 7)) <= 2
    return np.where(uniform, np.cumsum(uniform) - 1, LBP_BINS - 1).astype(np.uint8)


BIN_OF_CODE = _bin_of_code()


def lbp_histograms(
    images: ArrayLike, overlap: bool = False, radius: int = PAPER_RADIUS, *, grid: Sequence[int] = PAPER_GRID
) -> np.ndarray:
    """Count the 59 kinds of local binary pattern in each region of each image.

    Parameters
    ----------
    images : ndarray of uint8, shape (n, height, width)
    overlap : bool
        Add a region halfway between each two neighbours, so that 6x7 regions become 11x13.
    radius : int
        The distance from a pixel to the sides of its square neighbourhood.
    grid : pair of int
        The number of columns and rows of regions that tile the image.

    Returns
    -------
    ndarray of int32, shape (n, 59 * regions)
        The regions come row by row.

    Examples
    --------
    >>> import numpy as np
    >>> from lvqflow import lbp_histograms
    >>> lbp_histograms(np.zeros((2, 147, 108), np.uint8), overlap=True).shape
    (2, 8437)
    """
    stack = np.asarray(images)
    if stack.ndim != 3 or stack.dtype != np.uint8:
        raise ValueError(f"images must be uint8 of shape (n, height, width), not {stack.dtype} {stack.shape}.")
    if radius < 1 or radius != int(radius) or min(grid) < 1:
        raise ValueError(f"radius and grid must be whole numbers from 1 up, not {radius} and {tuple(grid)}.")
    height, width = stack.shape[1:]
    if not regions_fit(width, height, grid, radius):
        raise ValueError(
            f"An image size of {width}x{height} is too small for {grid[0]}x{grid[1]} regions and radius {radius}."
        )
    xs, ys, spans = _cells(width, height, tuple(grid), bool(overlap))
    counts = np.zeros((len(stack), len(spans), LBP_BINS), np.int32)
    _count(np.ascontiguousarray(stack), int(radius), xs, ys, spans, counts)
    return counts.reshape(len(stack), len(spans) * LBP_BINS)


@lru_cache  # it takes ten times as long as counting one image
def _cells(width: int, height: int, grid: tuple[int, ...], overlap: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Region edges cut the image into cells. Each is counted once, however many regions hold it.

    Returns the edges across and down, and each region's box, counted in cells.
    """
    boxes = region_boxes(width, height, grid, overlap)
    xs, ys = np.unique(boxes[:, ::2]), np.unique(boxes[:, 1::2])
    spans = np.empty_like(boxes)
    spans[:, ::2], spans[:, 1::2] = np.searchsorted(xs, boxes[:, ::2]), np.searchsorted(ys, boxes[:, 1::2])
    return xs, ys, spans


@kernel
def lbp_codes(image: np.ndarray, radius: int) -> np.ndarray:
    """Eq. 5, with s(0) = 1 and edges replicated. Bit 0 is the right neighbour, and bits run anticlockwise."""
    height, width = image.shape
    stride = width + 2 * radius
    padded = np.empty((height + 2 * radius, stride), np.uint8)
    for y in range(len(padded)):
        row, inner = image[min(max(y - radius, 0), height - 1)], padded[y, radius:]
        for x in range(width):
            inner[x] = row[x]
        for x in range(radius):
            padded[y, x], inner[width + x] = row[0], row[width - 1]

    # In the flattened image each neighbour is a fixed offset away, so one long loop does a whole bit.
    flat, first = padded.ravel(), radius * stride + radius
    codes, centres = np.zeros(height * stride, np.uint8), flat[first:]
    for bit, (dx, dy) in enumerate(((1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1))):
        neighbours, value = flat[first + radius * (dy * stride + dx) :], np.uint8(1 << bit)
        for i in range(len(codes) - 2 * radius):
            codes[i] |= value if neighbours[i] >= centres[i] else np.uint8(0)
    return codes.reshape(height, stride)[:, :width]


@kernel
def _count(
    images: np.ndarray, radius: int, xs: np.ndarray, ys: np.ndarray, spans: np.ndarray, counts: np.ndarray
) -> None:
    cells = np.empty((len(ys) - 1, (len(xs) - 1) * LBP_BINS), np.int32)
    offsets = np.empty(images.shape[2], np.uint32)  # where each column's histogram starts in a row of cells
    for column in range(len(xs) - 1):
        offsets[xs[column] : xs[column + 1]] = column * LBP_BINS
    for n in range(len(images)):
        codes = lbp_codes(images[n], radius)
        cells[:] = 0
        for row in range(len(cells)):
            histograms = cells[row]
            for y in range(ys[row], ys[row + 1]):
                line = codes[y]
                for x in range(len(offsets)):
                    histograms[offsets[x] + BIN_OF_CODE[line[x]]] += 1
        for region in range(len(spans)):
            total = counts[n, region]
            for row in range(spans[region, 1], spans[region, 3]):
                for column in range(spans[region, 0], spans[region, 2]):
                    cell = cells[row, column * LBP_BINS :]
                    for b in range(LBP_BINS):
                        total[b] += cell[b]
