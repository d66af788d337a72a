"""Registering one file, as the task that Dask runs and the cache remembers."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lvqflow.core.preprocessing import Registration
from lvqflow.imaging.reading import UnusableImage
from lvqflow.store.digests import require_unchanged


class FaceTask(NamedTuple):
    file: str
    digest: str
    eyes: list[float] | None
    landmark_model: str  # empty if no eyes have to be found


def face_record(registration: Registration, task: FaceTask) -> dict[str, ArrayLike]:
    """The crop and the number of faces, or else the reason why the image cannot be used."""
    from lvqflow.imaging.registration import crop_face  # slow to import, and not needed when all is cached

    record: dict[str, ArrayLike]
    try:
        crop, faces = crop_face(task.file, registration, task.eyes, task.landmark_model)
        record = {"crop": crop, "faces": faces, "reason": ""}
    except UnusableImage as error:
        width, height = registration.size
        record = {"crop": np.zeros((height, width), np.uint8), "faces": 0, "reason": str(error)}
    require_unchanged(task.file, task.digest)
    return record
