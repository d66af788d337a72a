"""Photographs and heat maps."""

import base64
import io

import numpy as np
from matplotlib import colormaps
from PIL import Image

_ENLARGEMENT = 2


def embedded(picture: np.ndarray | Image.Image) -> str:
    """A data URI."""
    content = io.BytesIO()
    (picture if isinstance(picture, Image.Image) else Image.fromarray(picture)).save(content, "PNG")
    return "data:image/png;base64," + base64.b64encode(content.getvalue()).decode()


def heat_map(values: np.ndarray, face: np.ndarray | None) -> Image.Image:
    """Red for positive values and blue for negative ones, over a grey face if there is one."""
    colours = colormaps["bwr"](0.5 + 0.42 * values / (np.abs(values).max() or 1))[..., :3]
    shade = 255 if face is None else 70 + 185 * face[..., None].astype(float) / max(face.max(), 1)
    image = Image.fromarray((colours * shade).astype(np.uint8))
    return image.resize((image.width * _ENLARGEMENT, image.height * _ENLARGEMENT), Image.Resampling.BICUBIC)
