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


def heat_map(values: np.ndarray, face: np.ndarray | None) -> Image.Image:
    """Red for positive values and blue for negative ones, over a grey face if there is one."""
    largest = np.abs(values).max()
    if largest == 0:
        largest = 1
    colours = colormaps["bwr"](0.5 + 0.42 * values / largest)[..., :3]
    shade = 255 if face is None else 70 + 185 * face[..., None].astype(float) / max(face.max(), 1)
    image = Image.fromarray((colours * shade).astype(np.uint8))
    return image.resize((image.width * _ENLARGEMENT, image.height * _ENLARGEMENT), Image.Resampling.BICUBIC)
