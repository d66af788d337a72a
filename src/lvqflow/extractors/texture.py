"""LBP histograms (de Vries & Biehl, section 4), HOG, or both side by side."""

from collections.abc import Iterator, Sequence
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from lvqflow.core.bounds import Count, Pair
from lvqflow.core.description import Description
from lvqflow.core.problems import Problem
from lvqflow.extractors.base import Extractor
from lvqflow.features.joining import at_unit_length
from lvqflow.features.regions import LBP_BINS, PAPER_GRID, PAPER_RADIUS, region_boxes, regions_fit

_HOG_DIRECTIONS, _HOG_BLOCK = 9, 2
_HOG_BLOCK_LENGTH = _HOG_DIRECTIONS * _HOG_BLOCK**2

Radius = Annotated[Count | list[Count], Field(description="of LBP's neighbourhood, or several; [] leaves LBP out")]
Overlap = Annotated[bool, Field(description="adds an LBP region halfway between each two neighbours")]
Root = Annotated[bool, Field(description="takes the square root of LBP's counts")]
HogCell = Annotated[Annotated[int, Field(ge=2)] | None, Field(description="HOG's cell, in pixels; null leaves HOG out")]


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
        from lvqflow.features.lbp import lbp_histograms

        parts = [lbp_histograms(crop[None], self.overlap, radius, grid=self.grid)[0] for radius in self.radii]
        if self.root:
            parts = [np.sqrt(part) for part in parts]
        if self.hog_cell:
            from skimage.feature import hog

            parts.append(hog(crop, _HOG_DIRECTIONS, (self.hog_cell, self.hog_cell), (_HOG_BLOCK, _HOG_BLOCK)))
        if self.root or self.hog_cell:
            parts = [at_unit_length(part) for part in parts]
        return np.concatenate(parts)

    def length(self, size: Sequence[int]) -> int:
        (width, height), (across, down) = size, self.grid
        regions = 4 * across * down if self.overlap else across * down
        length = LBP_BINS * regions * len(self.radii)
        if self.hog_cell:
            length += _HOG_BLOCK_LENGTH * width * height // self.hog_cell**2
        return length

    def pixel_map(self, values: np.ndarray, size: Sequence[int]) -> np.ndarray:
        """Each value is spread evenly over its feature's region, so the total stays the same."""
        width, height = size
        regions = []
        for _ in self.radii:
            regions += [(box, LBP_BINS) for box in region_boxes(width, height, self.grid, self.overlap)]
        if self.hog_cell:
            side = _HOG_BLOCK * self.hog_cell
            for y in range(0, height - side + 1, self.hog_cell):
                for x in range(0, width - side + 1, self.hog_cell):
                    regions.append(((x, y, x + side, y + side), _HOG_BLOCK_LENGTH))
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
        if not fits or (self.hog_cell and min(size) < _HOG_BLOCK * self.hog_cell):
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
