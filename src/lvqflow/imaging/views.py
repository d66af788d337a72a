"""From a picture of an object to a square of a set size."""

import numpy as np
from PIL import Image

from lvqflow.core.errors import InputError
from lvqflow.imaging.reading import UnusableImage, read_image


def square_view(file: str, size: int) -> np.ndarray:
    """RGB pixels, scaled to fit and centred on black."""
    image = read_image(file, "RGB")
    width, height = (max(1, round(side * size / max(image.size))) for side in image.size)
    square = Image.new("RGB", (size, size))
    square.paste(image.resize((width, height), Image.Resampling.BILINEAR), ((size - width) // 2, (size - height) // 2))
    return np.asarray(square)


def read_view(file: str, size: int) -> np.ndarray:
    """The same for learning, which stops at a view that it cannot use."""
    try:
        return square_view(file, size)
    except UnusableImage as error:
        raise InputError(f"{file}: {error}. Replace the view, or leave it out.") from error
