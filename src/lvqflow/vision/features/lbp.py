"""Histograms of uniform local binary patterns (de Vries & Biehl, section 4), HOG, or both side by side."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Annotated, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from lvqflow.core.bounds import Count, Pair
from lvqflow.core.compiled import kernel
from lvqflow.core.component import Description
from lvqflow.core.errors import Problem
from lvqflow.vision.features.base import Extractor, at_unit_length, region_boxes, regions_fit
from lvqflow.vision.features.hog import HOG_BLOCK, HOG_BLOCK_LENGTH, oriented_gradients

Radius = Annotated[Count | list[Count], Field(description="of LBP's neighbourhood, or several; [] leaves LBP out")]
Overlap = Annotated[bool, Field(description="adds an LBP region halfway between each two neighbours")]
Root = Annotated[bool, Field(description="takes the square root of LBP's counts")]
HogCell = Annotated[Annotated[int, Field(ge=2)] | None, Field(description="HOG's cell, in pixels; null leaves HOG out")]

LBP_BINS = 59
PAPER_GRID, PAPER_RADIUS = (6, 7), 1


class Lbp(Extractor):
    preset = "lbp"
    _title: ClassVar[str] = "LBP"

    radius: Radius = PAPER_RADIUS
    overlap: Overlap = False
    grid: Annotated[Pair[Count], Field(description="the number of LBP regions across and down")] = list(PAPER_GRID)
    root: Root = False
    hog_cell: HogCell = None

    def own_description(self) -> Description:
        """The presets differ in their defaults alone, so the settings tell what it is."""
        parts, works = [], []
        if self.radii:
            regions = "overlapping regions" if self.overlap else "regions"
            parts.append(f"histograms of local binary patterns, which describe texture, in a grid of {regions}")
            works.append("ojala2002")
        if self.hog_cell:
            parts.append("histograms of oriented gradients, which describe edges")
            works.append("dalal2005")
        title = vars(type(self)).get("_title", self.preset)
        return Description(title, "a set of " + ", and ".join(parts), tuple(works))

    @property
    def radii(self) -> list[int]:
        return self.radius if isinstance(self.radius, list) else [self.radius]

    def extract(self, crop: np.ndarray) -> np.ndarray:
        """Plain LBP gives whole counts. With `root` or HOG, each part is scaled to length 1, so all weigh the same."""
        parts = [lbp_histograms(crop[None], self.overlap, radius, grid=self.grid)[0] for radius in self.radii]
        if self.root:
            parts = [np.sqrt(part) for part in parts]
        if self.hog_cell:
            parts.append(oriented_gradients(crop, self.hog_cell))
        if self.root or self.hog_cell:
            parts = [at_unit_length(part) for part in parts]
        return np.concatenate(parts)

    def length(self, size: Sequence[int]) -> int:
        (width, height), (across, down) = size, self.grid
        regions = 4 * across * down if self.overlap else across * down
        length = LBP_BINS * regions * len(self.radii)
        if self.hog_cell:
            length += HOG_BLOCK_LENGTH * width * height // self.hog_cell**2
        return length

    def pixel_map(self, values: np.ndarray, size: Sequence[int]) -> np.ndarray:
        """Each value is spread evenly over its feature's region, so the total stays the same."""
        width, height = size
        regions = []
        for _ in self.radii:
            regions += [(box, LBP_BINS) for box in region_boxes(width, height, self.grid, self.overlap)]
        if self.hog_cell:
            side = HOG_BLOCK * self.hog_cell
            for y in range(0, height - side + 1, self.hog_cell):
                for x in range(0, width - side + 1, self.hog_cell):
                    regions.append(((x, y, x + side, y + side), HOG_BLOCK_LENGTH))
        image, start = np.zeros((height, width)), 0
        for (left, top, right, bottom), length in regions:
            image[top:bottom, left:right] += values[start : start + length].sum() / ((bottom - top) * (right - left))
            start += length
        return image

    def problems(self) -> Iterator[Problem]:
        if not self.radii and not self.hog_cell:
            yield Problem("it has no features. Give a radius or a hog_cell.")

    def problems_with(self, size: Sequence[int]) -> Iterator[str]:
        width, height = size
        fits = regions_fit(width, height, self.grid, max(self.radii, default=0))
        if not fits or (self.hog_cell and min(size) < HOG_BLOCK * self.hog_cell):
            yield f"a crop of {width}x{height} is too small."


class LbpOverlap(Lbp):
    preset = "lbp_overlap"
    _title: ClassVar[str] = "LBP with overlap"

    overlap: Overlap = True


class Hog(Lbp):
    preset = "hog"
    _title: ClassVar[str] = "HOG"

    radius: Radius = []
    hog_cell: HogCell = 12


class Best(LbpOverlap):
    preset = "best"

    radius: Radius = 2
    root: Root = True
    hog_cell: HogCell = 8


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
