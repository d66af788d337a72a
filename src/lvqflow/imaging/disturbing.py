"""Crops as a worse eye detector or a worse camera would give them."""

import numpy as np
from PIL import Image

from lvqflow.imaging.resizing import resized

_EYES_IN_A_CROP = np.array([[1 / 4, 1 / 3], [3 / 4, 1 / 3]])  # as shares of its size, near where the paper puts them


def jittered(eyes: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """Each coordinate gets Gaussian noise, whose deviation is that share of the distance between the eyes."""
    return eyes + share * np.linalg.norm(eyes[1] - eyes[0]) * rng.standard_normal((2, 2))


def assumed_eyes(crop: np.ndarray) -> np.ndarray:
    height, width = crop.shape
    return _EYES_IN_A_CROP * (width, height)


def at_resolution(crop: np.ndarray, share: float) -> np.ndarray:
    """Scaled down to that share of its width and height, and up again."""
    image = Image.fromarray(crop)
    small = resized(image, [max(1, round(share * side)) for side in image.size])
    return resized(Image.fromarray(small), image.size)
