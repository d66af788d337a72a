"""Photographs and heat maps."""

import base64
import io

import numpy as np
from matplotlib import colormaps
from PIL import Image

_ENLARGEMENT = 2


def embedded(picture: np.ndarray | Image.Image) -> str:
    """A data URI."""
    if isinstance(picture, np.ndarray):
        picture = Image.fromarray(picture)
    content = io.BytesIO()
    picture.save(content, "PNG")
    return "data:image/png;base64," + base64.b64encode(content.getvalue()).decode()


def heat_map(values: np.ndarray, picture: np.ndarray | None, largest: float = 0) -> Image.Image:
    """Red for positive values and blue for negative ones, over the picture in grey if there is one.

    The strongest colour stands for `largest`, or for the largest value.
    """
    largest = max(largest, np.abs(values).max())
    if largest == 0:
        largest = 1
    colours = colormaps["bwr"](0.5 + 0.42 * values / largest)[..., :3]
    shade: float | np.ndarray = 255
    if picture is not None:
        grey = np.atleast_3d(picture).mean(axis=2, keepdims=True)
        shade = 70 + 185 * grey / max(grey.max(), 1)
    image = Image.fromarray((colours * shade).astype(np.uint8))
    return image.resize((image.width * _ENLARGEMENT, image.height * _ENLARGEMENT), Image.Resampling.BICUBIC)
