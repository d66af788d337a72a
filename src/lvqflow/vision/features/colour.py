"""A histogram of an image's colours."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Annotated

import numpy as np
from pydantic import Field

from lvqflow.core.bounds import Count, Pair
from lvqflow.core.component import Description
from lvqflow.vision.features.base import Extractor, region_boxes, regions_fit

_TINT_BLUR, _BRIGHTNESS_BLUR = 0.08, 0.3
_WEIGHT_OF_GREY = 0.07


class Colour(Extractor):
    preset = "colour"
    described_as = Description("colour", "a histogram of the image's colours", ("swain1991",))
    in_colour = True

    bins: Annotated[int, Field(ge=2, le=16, description="the steps of each of red, green and blue")] = 6
    grid: Annotated[Pair[Count], Field(description="the number of histograms across and down")] = [1, 1]

    def extract(self, crop: np.ndarray) -> np.ndarray:
        """The root of each bin's share, so that a large plain background does not drown the rest."""
        height, width = crop.shape[:2]
        histograms = []
        for left, top, right, bottom in region_boxes(width, height, self.grid, overlap=False):
            histograms.append(colour_histogram(crop[top:bottom, left:right], self.bins))
        return np.sqrt(np.concatenate(histograms))

    def length(self, size: Sequence[int]) -> int:
        across, down = self.grid
        return across * down * self.bins**3

    def problems_with(self, size: Sequence[int]) -> Iterator[str]:
        width, height = size
        if not regions_fit(width, height, self.grid, radius=0):
            yield f"a crop of {width}x{height} is too small."


def colour_histogram(pixels: np.ndarray, bins: int) -> np.ndarray:
    """The share of the pixels in each RGB bin."""
    codes = colour_bins(pixels, bins).ravel()
    return (np.bincount(codes, minlength=bins**3) / max(len(codes), 1)).astype(np.float32)


def colour_bins(pixels: np.ndarray, bins: int) -> np.ndarray:
    """Each pixel's bin, with blue running fastest."""
    red, green, blue = np.moveaxis(pixels.astype(np.int32) * bins >> 8, -1, 0)
    return (red * bins + green) * bins + blue


@cache
def colour_blur(bins: int) -> np.ndarray:
    """Row b spreads bin b over those that the same paint may fall into: far in brightness, and little in tint.

    Vivid colours weigh more, since most objects also have greys: in their shadows, highlights and labels.
    """
    colours = (np.indices((bins, bins, bins), np.float32).reshape(3, -1) + 0.5) / bins
    brightness = colours.max(axis=0)
    axes = [*((colours - colours.mean(axis=0)) / brightness / _TINT_BLUR), brightness / _BRIGHTNESS_BLUR]
    weights = np.exp(-sum((axis[:, None] - axis) ** 2 for axis in axes) / 2)
    return weights / weights.sum(axis=1, keepdims=True) * (np.ptp(colours, axis=0) + _WEIGHT_OF_GREY)[:, None]


def bin_colour(number: int, bins: int) -> str:
    """The middle of a bin, as #rrggbb."""
    levels = np.unravel_index(number, (bins, bins, bins))
    return "#" + "".join(f"{int((level + 0.5) * 256 / bins):02x}" for level in levels)
