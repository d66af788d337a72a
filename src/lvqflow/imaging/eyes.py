"""Eye positions from dlib's HOG face detector and 5-point landmarks."""

import threading
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from lvqflow.imaging.reading import UnusableImage

if TYPE_CHECKING:
    import dlib

_FIRST_SIDE, _LAST_SIDE, _MOST_ENLARGEMENT = 640, 5120, 4
_this_thread = threading.local()


def find_eyes(image: Image.Image, model_file: str) -> tuple[np.ndarray, int]:
    """The (x, y) of the left and the right eye of the largest face, and the number of faces found."""
    import dlib

    if not hasattr(_this_thread, "detector"):  # a detector that threads share crashes
        _this_thread.detector = dlib.get_frontal_face_detector()
    for scale in _scales(max(image.size)):
        size = (max(1, round(image.width * scale)), max(1, round(image.height * scale)))
        pixels = np.asarray(image.resize(size, Image.Resampling.BILINEAR))
        if faces := _this_thread.detector(pixels, 0):
            shape = _landmarks(model_file)(pixels, max(faces, key=lambda face: face.area()))
            corners = np.array([(point.x, point.y) for point in shape.parts()], dtype=float)
            eyes = np.array([corners[2:4].mean(axis=0), corners[0:2].mean(axis=0)])
            return (eyes + 0.5) * np.divide(image.size, size) - 0.5, len(faces)
    raise UnusableImage("no face found; if the images are face crops already, set `cropped: true` on the data set")


def _scales(side: int) -> Iterator[float]:
    """The detector misses faces under 80 pixels, so look at ever larger copies until one shows a face."""
    scale = min(_FIRST_SIDE / side, _MOST_ENLARGEMENT)
    while scale * side <= _LAST_SIDE:
        yield scale
        if scale >= _MOST_ENLARGEMENT:
            return
        scale *= 2


@cache
def _landmarks(model_file: str) -> "dlib.shape_predictor":
    import dlib

    return dlib.shape_predictor(model_file)
