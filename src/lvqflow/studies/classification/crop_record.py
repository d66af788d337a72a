"""Registering or resizing one image, as the task that Dask runs and the cache remembers."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lvqflow.core.preprocessing import Cropping, Resizing
from lvqflow.imaging.reading import UnusableImage
from lvqflow.imaging.resizing import read_in_colour
from lvqflow.store.digests import require_unchanged

_NO_EYES = np.full((2, 2), np.nan)


class CropTask(NamedTuple):
    image: str | np.ndarray  # a file, or its pixels
    digest: str
    eyes: list[float] | None
    landmark_model: str  # empty if no eyes have to be found


def crop_record(cropping: Cropping, task: CropTask) -> dict[str, ArrayLike]:
    """The crop, the number of faces and the eyes, or else the reason why the image cannot be used."""
    try:
        (crop, faces, eyes), reason = _cropped(cropping, task), ""
    except UnusableImage as error:
        width, height = cropping.size
        shape = (height, width, 3) if isinstance(cropping, Resizing) else (height, width)
        crop, faces, eyes, reason = np.zeros(shape, np.uint8), 0, _NO_EYES, str(error)
    if isinstance(task.image, str):
        require_unchanged(task.image, task.digest)
    return {"crop": crop, "faces": faces, "eyes": eyes, "reason": reason}


def _cropped(cropping: Cropping, task: CropTask) -> tuple[np.ndarray, int, np.ndarray]:
    if isinstance(cropping, Resizing):
        return read_in_colour(str(task.image), cropping.size), 0, _NO_EYES
    from lvqflow.imaging.registration import crop_face  # slow to import, and not needed when all is cached

    return crop_face(task.image, cropping, task.eyes, task.landmark_model)
