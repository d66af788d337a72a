"""How a model of face crops takes whole photographs: it frames them as its training crops were framed."""

from importlib.util import find_spec

import numpy as np
from PIL import Image

from lvqflow.core.preprocessing import Registration
from lvqflow.imaging.detection import face_share, find_faces
from lvqflow.imaging.disturbing import assumed_eyes
from lvqflow.imaging.reading import UnusableImage
from lvqflow.imaging.registration import Framing

_LEAST_SIDE_OF_A_PHOTOGRAPH = 128
_USUAL_FACE_SHARE, _MUCH_SMALLER = 0.9, 0.7


def framing_of_crops(mean_face: np.ndarray | None, registration: Registration, landmark_model: str) -> Framing:
    """By the eyes of their mean. Without one, or if it is too blurred to show a face, as the paper frames a face."""
    if mean_face is not None:
        padded, margin = _with_a_margin(mean_face)
        try:
            turn, [face, *_] = find_faces(padded, landmark_model)
        except UnusableImage:
            pass
        else:
            if not turn:
                return Framing(mean_face.shape[::-1], face.eyes - margin)
    width, height = registration.size
    return Framing(registration.size, assumed_eyes(np.empty((height, width))))


def is_whole_photograph(image: Image.Image, mean_face: np.ndarray | None) -> bool:
    """Whether it shows a face that is much smaller in it than in the training crops."""
    if min(image.size) < _LEAST_SIDE_OF_A_PHOTOGRAPH or not find_spec("dlib"):
        return False
    share = face_share(image)
    return share is not None and share < _MUCH_SMALLER * _share_in_crops(mean_face)


def _share_in_crops(mean_face: np.ndarray | None) -> float:
    if mean_face is None:
        return _USUAL_FACE_SHARE
    padded, _ = _with_a_margin(mean_face)
    share = face_share(padded)
    return share * np.sqrt(padded.width * padded.height / mean_face.size) if share else _USUAL_FACE_SHARE


def _with_a_margin(crop: np.ndarray) -> tuple[Image.Image, int]:
    """The detector needs to see round a face."""
    margin = max(crop.shape) // 2
    return Image.fromarray(np.pad(crop, margin, mode="edge")), margin
