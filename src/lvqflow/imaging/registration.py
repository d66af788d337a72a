"""From a photograph to grey crops with the eyes at set places."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from PIL import Image

from lvqflow.core.faces import NO_EYES, Sighting
from lvqflow.core.preprocessing import Registration
from lvqflow.imaging.alignment import register
from lvqflow.imaging.detection import Detection, find_faces, turned
from lvqflow.imaging.reading import UnusableImage
from lvqflow.imaging.resizing import resized


class Framing(NamedTuple):
    size: Sequence[int]
    eyes: np.ndarray  # where they go, as rows of (x, y)

    @classmethod
    def of(cls, registration: Registration) -> Self:
        return cls(registration.size, np.array([registration.left_eye, registration.right_eye]))


class Face(NamedTuple):
    crop: np.ndarray
    faces: int  # found in the image
    eyes: np.ndarray  # as rows of (x, y) in the turned image; NaN if it counts as cropped
    sighting: Sighting | None = None  # if it was detected


def crop_face(
    image: Image.Image, registration: Registration, eyes: Sequence[float] | None, landmark_model: str = ""
) -> Face:
    """Register a grey image as a study does.

    `eyes` is (left x, left y, right x, right y). Without it they are detected, unless the image counts as cropped.
    """
    if registration.cropped:
        return Face(resized(image, registration.size), 1, NO_EYES)
    return framed_faces(image, Framing.of(registration), eyes, landmark_model)[0]


def framed_faces(
    image: Image.Image, framing: Framing, eyes: Sequence[float] | None, landmark_model: str, all_faces: bool = False
) -> list[Face]:
    """The face whose eyes are given, or else the largest, or all of them from the largest down."""
    if eyes is not None:
        positions = np.reshape(eyes, (2, 2)).astype(float)
        if np.any(positions < 0) or np.any(positions > np.subtract(image.size, 1)):
            raise UnusableImage(f"the given eyes lie outside the image of {image.width}x{image.height}")
        return [Face(register(np.asarray(image), positions, framing.eyes, framing.size), 1, positions)]
    turn, found = find_faces(image, landmark_model, all_faces)
    pixels, faces = np.asarray(turned(image, turn)), []
    for face in found if all_faces else found[:1]:
        crop = register(pixels, face.eyes, framing.eyes, framing.size)
        faces.append(Face(crop, len(found), face.eyes, _sighting(face, turn, pixels.shape)))
    return faces


def _sighting(face: Detection, turn: int, turned_shape: Sequence[int]) -> Sighting:
    height, width = turned_shape
    left, top, right, bottom = np.rint(np.clip(face.box, 0, (width, height))).astype(int).ravel().tolist()
    for _ in range(turn // 90):  # back, a quarter clockwise at a time
        left, top, right, bottom, width, height = height - bottom, left, height - top, right, height, width
    return Sighting(left, top, right, bottom, turn, round(face.score, 3))
