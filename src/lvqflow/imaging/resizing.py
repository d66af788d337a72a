"""Stretching a picture to a set size."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from lvqflow.core.whites import Whites
from lvqflow.imaging.reading import ImageLike, read_image


def resized(image: Image.Image, size: Sequence[int], resampling: int = Image.Resampling.BILINEAR) -> np.ndarray:
    width, height = size
    return np.asarray(image.resize((width, height), resampling))


def read_in_colour(source: ImageLike, whites: Whites) -> Image.Image:
    """However small it is."""
    return read_image(source, "RGB", least_side=1, whites=whites)
