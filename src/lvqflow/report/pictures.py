"""Photographs, heat maps, and the pictures that explain an answer."""

import base64
import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from textwrap import shorten
from typing import NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from PIL import Image

_ENLARGEMENT = 2
_LONGEST_SIDE = 150


def embedded(pixels: np.ndarray) -> str:
    """A small JPEG, as a data URI."""
    picture, content = Image.fromarray(pixels), io.BytesIO()
    picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    picture.save(content, "JPEG", quality=75, optimize=True)
    return "data:image/jpeg;base64," + base64.b64encode(content.getvalue()).decode()


def heat_map(values: np.ndarray, picture: np.ndarray, largest: float = 0) -> Image.Image:
    """Red for positive values and blue for negative ones, over the picture in grey.

    The strongest colour stands for `largest`, or for the largest value.
    """
    largest = max(largest, np.abs(values).max())
    colours = colormaps["bwr"](0.5 + 0.42 * values / (largest or 1))[..., :3]
    image = Image.fromarray((colours * (70 + 185 * in_grey(picture))).astype(np.uint8))
    return image.resize((image.width * _ENLARGEMENT, image.height * _ENLARGEMENT), Image.Resampling.BICUBIC)


@contextmanager
def without_font_warnings() -> Iterator[None]:
    """Users' labels may have letters that matplotlib's fonts lack."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def in_grey(picture: np.ndarray) -> np.ndarray:
    """Shape (height, width, 1), with 1 for its brightest pixel."""
    grey = np.atleast_3d(picture).mean(axis=2, keepdims=True)
    return grey / max(grey.max(), 1)


class Evidence(NamedTuple):
    category: str
    granted: bool
    margin: float
    colours: np.ndarray  # per pixel, what its colour adds to the margin
    regions: np.ndarray  # and what its surroundings add


def prototype_figure(regions: Image.Image, title: str, pictures: Mapping[str, np.ndarray]) -> Figure:
    """The regions that decided, and beside them the pictures that stand for the prototype that won, by caption."""
    figure = Figure((max(4, 2.4 * (1 + len(pictures))), 3.4), layout="constrained")
    panels = figure.subplots(1, 1 + len(pictures), squeeze=False)[0]
    for axes, (caption, picture) in zip(
        panels, {"red: for it; blue: against": regions, **pictures}.items(), strict=True
    ):
        axes.imshow(picture, cmap="gray", vmin=0, vmax=255, interpolation="bicubic")
        axes.set_title(caption, fontsize="medium")
        axes.set_axis_off()
    figure.suptitle(title, parse_math=False)
    return figure


def evidence_figure(pixels: np.ndarray, categories: Sequence[Evidence]) -> Figure:
    """A row for each category. Its two maps share one scale, so the stronger one is what decided."""
    rows = max(len(categories), 1)
    figure = Figure((10, 3.5 * rows + 0.4), layout="constrained")
    panels = figure.subplots(rows, 3).ravel()
    for axes in panels:
        axes.set_axis_off()
    for row, evidence in enumerate(categories):
        view, colours, regions = panels[3 * row : 3 * row + 3]
        answer = "" if evidence.granted else "not "
        view.imshow(pixels)
        view.set_title(f"{answer}{shorten(evidence.category, 40)}: margin {evidence.margin:+.2f}", parse_math=False)
        largest = max(np.abs(evidence.colours).max(), np.abs(evidence.regions).max())
        for axes, title, values in ((colours, "colours", evidence.colours), (regions, "regions", evidence.regions)):
            axes.imshow(heat_map(values, pixels, largest))
            axes.set_title(f"{title}: {values.min():+.2f} to {values.max():+.2f}")
    figure.supxlabel("Red speaks for the category, and blue against it.", fontsize="medium")
    return figure
