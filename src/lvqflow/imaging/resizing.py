"""Stretching a picture to a set size."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from lvqflow.imaging.reading import ImageLike, read_image


def resized(image: Image.Image, size: Sequence[int]) -> np.ndarray:
    width, height = size
    return np.asarray(image.resize((width, height), Image.Resampling.BILINEAR))


def read_in_colour(source: ImageLike, size: Sequence[int]) -> np.ndarray:
    """RGB pixels, of an image however small."""
    return resized(read_image(source, "RGB", least_side=1), size)
