"""Registering or resizing one image, as the task that Dask runs and the cache remembers."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lvqflow.core.faces import NO_EYES, NO_SIGHTING
from lvqflow.core.preprocessing import Cropping, Resizing
from lvqflow.core.whites import ANY_WHITE, Whites
from lvqflow.imaging.reading import UnusableImage, read_image
from lvqflow.imaging.resizing import read_in_colour, resized
from lvqflow.store.digests import require_unchanged

_Record = dict[str, ArrayLike]
_DEFAULTS: _Record = {"faces": 0, "eyes": NO_EYES, "sighting": NO_SIGHTING, "size": (0, 0), "reason": ""}


class CropTask(NamedTuple):
    image: str | np.ndarray  # a file, or its pixels
    digest: str
    eyes: list[float] | None
    landmark_model: str  # empty if no eyes have to be found
    whites: Whites = ANY_WHITE


def crop_record(cropping: Cropping, task: CropTask) -> _Record:
    """The crop and what is known of its face, or else the reason why the image cannot be used."""
    try:
        record = _cropped(cropping, task)
    except UnusableImage as error:
        width, height = cropping.size
        shape = (height, width, 3) if isinstance(cropping, Resizing) else (height, width)
        record = {"crop": np.zeros(shape, np.uint8), "reason": str(error)}
    if isinstance(task.image, str):
        require_unchanged(task.image, task.digest)
    return _DEFAULTS | record


def _cropped(cropping: Cropping, task: CropTask) -> _Record:
    if isinstance(cropping, Resizing):
        return {"crop": resized(read_in_colour(str(task.image), task.whites), cropping.size)}
    from lvqflow.imaging.registration import crop_face  # slow to import, and not needed when all is cached

    image = read_image(task.image, "L", whites=task.whites)
    face = crop_face(image, cropping, task.eyes, task.landmark_model)
    sighting = face.sighting.as_array() if face.sighting else NO_SIGHTING
    return {"crop": face.crop, "faces": face.faces, "eyes": face.eyes, "sighting": sighting, "size": image.size}
