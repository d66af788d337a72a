"""Photographs and heat maps."""

import base64
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from matplotlib import colormaps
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
