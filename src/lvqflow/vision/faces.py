"""From a photograph to grey crops with the eyes at set places, by dlib's HOG detector and its five landmarks."""

import copy
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
from PIL import Image

from lvqflow.core.preprocessing import LEAST_SCORE, NO_EYES, NO_FACE, SURE_SCORE, Registration, Sighting
from lvqflow.core.samples import Placement
from lvqflow.vision.reading import UnusableImage, resized
from lvqflow.vision.warping import register

if TYPE_CHECKING:
    import dlib


# The detector misses faces under 80 pixels, and its time grows with the area. These are longer sides.
_FIRST_SIDE, _TURNED_SIDE, _LAST_SIDE = 640, 900, 2560
_MOST_ENLARGEMENT, _MOST_ENLARGEMENT_AT_LAST = 4, 2
_BEYOND_DOUBT = 1.3  # no false face has scored as much
_CHIP_SIDE, _CHIP_EYES, _CHIP_ZOOMS = 120, np.array([[-16, -8], [16, -8]]), (0.9, 1, 1.1, 1.25)
_FLOOR = -1.5  # of the scores in a second look
_NEAR_THE_MARKS, _LEAST_SCORE_AT_MARKS = 0.15, -0.5  # the first is a share of their distance
_BOX_IN_EYE_DISTANCES = np.array([[-1.15, -0.65], [1.15, 1.65]])  # about the detector's, from between the eyes
_this_thread, _building = threading.local(), threading.Lock()
_EYES_IN_A_CROP = np.array([[1 / 4, 1 / 3], [3 / 4, 1 / 3]])  # as shares of its size, near where the paper puts them


@dataclass(frozen=True)
class Detection:
    """In the pixels of the image in which the face is upright."""

    box: np.ndarray  # its top left and bottom right corners, as rows of (x, y)
    eyes: np.ndarray  # the same for the image's left and right eye
    score: float

    @property
    def area(self) -> float:
        return float(np.prod(self.box[1] - self.box[0]))

    def overlaps(self, other: "Detection") -> bool:
        """Whether either holds the other's centre."""
        gap = np.abs(self.box.mean(axis=0) - other.box.mean(axis=0))
        return any((gap < (face.box[1] - face.box[0]) / 2).all() for face in (self, other))


def find_faces(image: Image.Image, model_file: str, all_faces: bool = False) -> tuple[int, list[Detection]]:
    """The degrees by which the image has to be turned anticlockwise, and its faces, the largest first.

    It looks at ever larger copies until one shows a face, or for `all_faces` at them all.
    """
    first, *larger = _scales(max(image.size))
    turn, seen = 0, _look(image, first, model_file)
    if _best_score(seen) < SURE_SCORE:
        score_to_beat = _best_score(seen) if _accepted(seen) else SURE_SCORE
        if turn := _better_turn(image, score_to_beat, model_file):
            image = turned(image, turn)  # and searched anew, so that it gives the very crop of its upright twin
            seen = _look(image, first, model_file)
    for scale in larger:
        known = _accepted(seen)
        if known and not all_faces:
            break
        seen += [face for face in _look(image, scale, model_file) if not any(map(face.overlaps, known))]
    if not _accepted(seen):
        raise UnusableImage(_why_none(seen))
    return turn, sorted(_accepted(seen), key=lambda face: -face.area)


def turned(image: Image.Image, turn: int) -> Image.Image:
    return image.rotate(turn, expand=True) if turn else image


def face_share(image: Image.Image) -> float | None:
    """The side of the largest sure face, as a share of the image's. It is one quick look, without landmarks."""
    pixels = _scaled(image, next(_scales(max(image.size))))
    boxes, scores, _ = _detector().run(pixels)
    areas = [box.area() for box, score in zip(boxes, scores, strict=True) if score >= SURE_SCORE]
    return float(np.sqrt(max(areas) / pixels.size)) if areas else None


def _scales(side: int) -> Iterator[float]:
    scale = min(_FIRST_SIDE / side, _MOST_ENLARGEMENT)
    yield scale
    if scale < _MOST_ENLARGEMENT:
        yield 2 * scale
    if _LAST_SIDE / side <= _MOST_ENLARGEMENT_AT_LAST:
        yield _LAST_SIDE / side


def _better_turn(image: Image.Image, score_to_beat: float, model_file: str) -> int:
    """0 if none is better."""
    small = Image.fromarray(_scaled(image, min(_TURNED_SIDE / max(image.size), _MOST_ENLARGEMENT)))
    best = 0
    for turn in (90, 270, 180):
        score = _best_score(_look(turned(small, turn), 1, model_file))
        if score > score_to_beat:
            best, score_to_beat = turn, score
        if score >= _BEYOND_DOUBT:
            break
    return best


def _look(image: Image.Image, scale: float, model_file: str) -> list[Detection]:
    """All that the detector takes for a face at one scale."""
    pixels, faces = _scaled(image, scale), []
    to_image = np.divide(image.size, pixels.shape[::-1])
    for box, score, _ in zip(*_detector().run(pixels), strict=True):
        eyes = _eyes_in(pixels, box, model_file)
        if score < _BEYOND_DOUBT:
            score = (score + _second_look(pixels, eyes)) / 2
        edges = np.array([[box.left(), box.top()], [box.right() + 1, box.bottom() + 1]])
        faces.append(Detection(edges * to_image, (eyes + 0.5) * to_image - 0.5, score))
    return faces


def _eyes_in(pixels: np.ndarray, box: "dlib.rectangle", model_file: str) -> np.ndarray:
    corners = np.array([(point.x, point.y) for point in _landmarks(model_file)(pixels, box).parts()], float)
    return np.array([corners[2:4].mean(axis=0), corners[0:2].mean(axis=0)])


def _second_look(pixels: np.ndarray, eyes: np.ndarray) -> float:
    """The mean score once the eyes are level. A face stays one when it is zoomed or mirrored; a chance match fades."""
    if eyes[1, 0] <= eyes[0, 0]:
        return _FLOOR
    scores = []
    for zoom in _CHIP_ZOOMS:
        chip = register(pixels, eyes, _CHIP_SIDE / 2 + zoom * _CHIP_EYES, (_CHIP_SIDE, _CHIP_SIDE))
        for version in (chip, chip[:, ::-1].copy()):
            scores.append(max(_detector().run(version, 0, _FLOOR)[1], default=_FLOOR))
    return float(np.mean(scores))


def _accepted(seen: Sequence[Detection]) -> list[Detection]:
    return [face for face in seen if face.score >= LEAST_SCORE]


def _best_score(seen: Sequence[Detection]) -> float:
    return max((face.score for face in seen), default=_FLOOR)


def _why_none(seen: Sequence[Detection]) -> str:
    if _best_score(seen) <= 0:
        return f"{NO_FACE}, upright or turned"
    return f"{NO_FACE}; the shape most like one scores {_best_score(seen):.2f}, and a face needs {LEAST_SCORE}"


def _scaled(image: Image.Image, scale: float) -> np.ndarray:
    size = (max(1, round(image.width * scale)), max(1, round(image.height * scale)))
    return np.asarray(image.resize(size, Image.Resampling.BILINEAR))


def _detector() -> "dlib.fhog_object_detector":
    """One that threads share crashes. Building one takes half a second, so each thread gets a copy."""
    if not hasattr(_this_thread, "detector"):
        with _building:
            _this_thread.detector = copy.copy(_first_detector())
    return _this_thread.detector


@cache
def _first_detector() -> "dlib.fhog_object_detector":
    import dlib

    return dlib.get_frontal_face_detector()


@cache
def _landmarks(model_file: str) -> "dlib.shape_predictor":
    import dlib

    return dlib.shape_predictor(model_file)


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


class EyeSource(IntEnum):
    USUAL = 0  # where they are without a correction
    FOUND_AT_MARKS = 1
    MARKS = 2


def placed_face(
    image: Image.Image, framing: Framing, placement: Placement, landmark_model: str
) -> tuple[Face, EyeSource]:
    """The face whose eyes a user has marked.

    People and dlib put an eye's centre at slightly different places, and a classifier would learn who placed which.
    So where the other images' eyes are detected, the marks only show dlib where to look.
    """
    pixels, marks = np.asarray(turned(image, placement.turn)), placement.turned(*image.size)
    usual = _as_usual(image, placement.turn, landmark_model) if landmark_model else []
    found = chain(usual, _round_marks(pixels, marks, landmark_model) if landmark_model else ())
    tolerance = _NEAR_THE_MARKS * np.linalg.norm(marks[1] - marks[0])
    face = next((each for each in found if np.linalg.norm(each.eyes - marks, axis=1).max() <= tolerance), None)
    if face is None:
        face, source = Detection(_box_round(marks), marks, np.nan), EyeSource.MARKS
    else:
        source = EyeSource.USUAL if usual and face is usual[0] else EyeSource.FOUND_AT_MARKS
    crop = register(pixels, face.eyes, framing.eyes, framing.size)
    return Face(crop, len(usual) or 1, face.eyes, _sighting(face, placement.turn, pixels.shape)), source


def _as_usual(image: Image.Image, turn: int, model_file: str) -> list[Detection]:
    with suppress(UnusableImage):
        own_turn, faces = find_faces(image, model_file)
        return faces if own_turn == turn else []
    return []


def _round_marks(pixels: np.ndarray, marks: np.ndarray, model_file: str) -> Iterator[Detection]:
    """With the marks level, and at a size that suits the detector, it sees faces that it had missed."""
    targets = _CHIP_SIDE + 2 * _CHIP_EYES
    chip = register(pixels, marks, targets, (2 * _CHIP_SIDE, 2 * _CHIP_SIDE))
    in_image, in_chip = marks @ (1, 1j), targets @ (1, 1j)  # as complex numbers, as `register` has them
    turn = np.diff(in_image) / np.diff(in_chip)
    for box, score, _ in zip(*_detector().run(chip, 0, _LEAST_SCORE_AT_MARKS), strict=True):
        places = in_image[0] + turn * (_eyes_in(chip, box, model_file) @ (1, 1j) - in_chip[0])
        eyes = np.column_stack([places.real, places.imag])
        yield Detection(_box_round(eyes), eyes, score)


def _box_round(eyes: np.ndarray) -> np.ndarray:
    return eyes.mean(axis=0) + np.linalg.norm(eyes[1] - eyes[0]) * _BOX_IN_EYE_DISTANCES


def _sighting(face: Detection, turn: int, turned_shape: Sequence[int]) -> Sighting:
    height, width = turned_shape
    left, top, right, bottom = np.rint(np.clip(face.box, 0, (width, height))).astype(int).ravel().tolist()
    for _ in range(turn // 90):  # back, a quarter clockwise at a time
        left, top, right, bottom, width, height = height - bottom, left, height - top, right, height, width
    return Sighting(left, top, right, bottom, turn, round(face.score, 3))


def jittered(eyes: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """Each coordinate gets Gaussian noise, whose deviation is that share of the distance between the eyes."""
    return eyes + share * np.linalg.norm(eyes[1] - eyes[0]) * rng.standard_normal((2, 2))


def assumed_eyes(crop: np.ndarray) -> np.ndarray:
    height, width = crop.shape
    return _EYES_IN_A_CROP * (width, height)
