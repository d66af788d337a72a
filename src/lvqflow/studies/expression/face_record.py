"""Registering one file, as the task that Dask runs and the cache remembers."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from lvqflow.imaging.reading import UnusableImage
from lvqflow.store.digests import require_unchanged


def face_record(settings: Mapping[str, Any], item: tuple[str, str, Sequence[float] | None, str]) -> dict[str, Any]:
    """`item` is the file, its digest, the given eyes and the landmark model."""
    from lvqflow.imaging.registration import crop_face  # slow to import, and not needed when all is cached

    file, digest, eyes, landmark_model = item
    try:
        (crop, faces), reason = crop_face(file, settings, eyes, landmark_model), ""
    except UnusableImage as error:
        crop, faces, reason = np.zeros(settings["size"][::-1], np.uint8), 0, str(error)
    require_unchanged(file, digest)
    return {"crop": crop, "faces": faces, "reason": reason}
