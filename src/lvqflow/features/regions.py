"""Where LBP's histograms lie in an image. It needs no compiled code."""

import math
from collections.abc import Sequence

import numpy as np

LBP_BINS = 59
PAPER_GRID, PAPER_RADIUS = (6, 7), 1


def regions_fit(width: int, height: int, grid: Sequence[int], radius: int) -> bool:
    """Whether each region has a pixel, and the image holds a whole neighbourhood."""
    return width >= grid[0] and height >= grid[1] and min(width, height) >= 2 * radius + 1


def region_boxes(width: int, height: int, grid: Sequence[int], overlap: bool) -> np.ndarray:
    """The (left, top, right, bottom) of each region, row by row."""
    columns, rows = _intervals(width, grid[0], overlap), _intervals(height, grid[1], overlap)
    return np.array([(left, top, right, bottom) for top, bottom in rows for left, right in columns])


def _intervals(length: int, tiles: int, overlap: bool) -> list[tuple[int, int]]:
    size = math.ceil(length / tiles)
    count = 2 * tiles - 1 if overlap else tiles
    starts = [i * (length - size) // max(count - 1, 1) for i in range(count)]
    return [(start, start + size) for start in starts]
