"""The file of registered or resized images, the task that makes each crop, and what the detector found.

The crops may not fit into memory, so they are written and read in parts.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lvqflow.core.preprocessing import (
    ANY_WHITE,
    NO_EYES,
    NO_SIGHTING,
    SIGHTING_COLUMNS,
    Cropping,
    Resizing,
    Sighting,
    Whites,
)
from lvqflow.core.samples import Doubt, Placement, Rows, Samples
from lvqflow.storage import work_files
from lvqflow.storage.digests import require_unchanged
from lvqflow.storage.tsv import write_tsv
from lvqflow.vision.faces import EyeSource, Framing, crop_face, placed_face
from lvqflow.vision.reading import UnusableImage, read_image, read_in_colour, resized

PIXELS, THUMBNAILS = "pixels", "thumbnails"
_Record = dict[str, ArrayLike]
_DEFAULTS: _Record = {
    "faces": 0,
    "eyes": NO_EYES,
    "sighting": NO_SIGHTING,
    "size": (0, 0),
    "reason": "",
    "source": 0,
}


@dataclass(frozen=True)
class Crops:
    rows: Rows  # their digests are those of the crops' pixels
    cropping: Cropping
    eyes_given: bool
    whites: Whites
    sample: np.ndarray  # each one's row among the samples, which include the rejected
    eyes: np.ndarray  # (rows, 2, 2): where they are in its turned image, or NaN
    faces: np.ndarray  # how many its image shows
    sightings: np.ndarray  # each a Sighting as an array, or NaN
    sizes: np.ndarray  # the width and height of each face's image

    def take(self, rows: np.ndarray) -> "Crops":
        arrays = {name: values[rows] for name, values in vars(self).items() if isinstance(values, np.ndarray)}
        return replace(self, rows=self.rows.take(rows), **arrays)

    def sighting(self, row: int) -> Sighting | None:
        return None if np.isnan(self.sightings[row, 0]) else Sighting.from_array(self.sightings[row])


def read_pixels(path: str, rows: np.ndarray | list[int]) -> np.ndarray:
    with work_files.opened(path, Crops) as file:
        return file.array(PIXELS, rows)


def read_thumbnails(path: str) -> np.ndarray:
    with work_files.opened(path, Crops) as file:
        return file.array(THUMBNAILS)


def likenesses(samples: str, crops: str, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The digests of these crops' files, and their thumbnails."""
    of_files = work_files.read(samples, Samples).digest[work_files.read(crops, Crops).sample]
    return of_files[rows], read_thumbnails(crops)[rows]


class CropTask(NamedTuple):
    image: str | np.ndarray  # a file, or its pixels
    digest: str
    eyes: list[float] | None
    landmark_model: str  # empty if no eyes have to be found
    whites: Whites = ANY_WHITE
    placement: Placement | None = None  # by the user's corrections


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
    image = read_image(task.image, "L", whites=task.whites)
    if task.placement:
        face, source = placed_face(image, Framing.of(cropping), task.placement, task.landmark_model)
    else:
        face, source = crop_face(image, cropping, task.eyes, task.landmark_model), EyeSource.USUAL
    sighting = face.sighting.as_array() if face.sighting else NO_SIGHTING
    found: _Record = {"faces": face.faces, "eyes": face.eyes, "sighting": sighting, "source": int(source)}
    return found | {"crop": face.crop, "size": image.size}


def list_faces(crops: str, faces: str) -> None:
    found, rows = work_files.read(crops, Crops), []
    for row, path in enumerate(found.rows.path.tolist()):
        if sighting := found.sighting(row):
            rows.append({"path": path, "faces": found.faces[row], **sighting.cells()})
    write_tsv(faces, rows, ["path", "faces", *SIGHTING_COLUMNS])


def doubts(crops: Crops, is_blank: list[bool], sources: np.ndarray) -> list[Doubt]:
    """The lowest scores first. A correction settles all doubts, unless the detector sees no face at its marks."""
    found = []
    for row in np.nan_to_num(crops.sightings[:, -1], nan=-np.inf).argsort(kind="stable"):
        sighting, remarks = crops.sighting(row), []
        if is_blank[row]:
            remarks.append("blank")
        if sources[row] == EyeSource.MARKS and not crops.eyes_given:
            remarks.append("no face found at the marks of its correction")
        if sources[row] != EyeSource.USUAL:
            sighting = None
        if sighting and sighting.doubtful:
            remarks.append(f"perhaps no face, with a score of {sighting.face_score:.2f}")
        if sighting and sighting.turn:
            remarks.append(f"turned by {sighting.turn} degrees")
        if sighting and crops.faces[row] > 1:
            remarks.append(f"the largest of {crops.faces[row]} faces")
        if remarks:
            eyes, turn = crops.eyes[row], seen.turn if (seen := crops.sighting(row)) else 0
            placement = None if np.isnan(eyes).any() else Placement.before_turning(eyes, turn, *crops.sizes[row])
            found.append(Doubt(str(crops.rows.path[row]), ", ".join(remarks), placement))
    return found
