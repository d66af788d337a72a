"""A classifier's own way from an image to its crops, and to their features."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np
from PIL import Image

from lvqflow.core.errors import InputError
from lvqflow.core.preprocessing import SIGHTING_COLUMNS, Preprocessing, Registration, Resizing
from lvqflow.inference.inputs import NETWORK_BATCH, Given, Options, Row, turn_at_the_network
from lvqflow.vision.faces import Framing, assumed_eyes, face_share, find_faces, framed_faces
from lvqflow.vision.features.base import Extractor, NotFinite, Scaling
from lvqflow.vision.features.join import Join
from lvqflow.vision.landmark_model import landmark_model
from lvqflow.vision.reading import UnusableImage, read_image, read_in_colour, resized

_LEAST_SIDE_OF_A_PHOTOGRAPH = 128
_USUAL_FACE_SHARE, _MUCH_SMALLER = 0.9, 0.7

log = logging.getLogger(__name__)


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


class Crop(NamedTuple):
    pixels: np.ndarray
    found: Row  # on the way
    face: int = 1  # its place among its image's faces, by size
    for_networks: Mapping[Scaling, np.ndarray] = {}  # of a picture that is no face


class Cropper:
    """`name` is what messages call the model."""

    def __init__(self, name: str, preprocessing: Preprocessing, mean_face: np.ndarray | None = None) -> None:
        self._name, self._mean_face, self._eyes_given = name, mean_face, preprocessing.eyes_given
        self._cropping, self._whites, self._landmarks = preprocessing.cropping, preprocessing.whites, ""
        self._framing: Framing | None = None

    def takes_crops(self, options: Options) -> bool:
        """Whether the images count as face crops, and are only resized."""
        is_of_crops = isinstance(self._cropping, Registration) and self._cropping.cropped
        return is_of_crops and not options.detect and not options.all_faces

    def columns(self, options: Options) -> list[str]:
        """Of `Crop.found`."""
        if isinstance(self._cropping, Resizing):
            return []
        if self.takes_crops(options):
            return ["faces"]
        return ["faces", "face", *SIGHTING_COLUMNS] if options.all_faces else ["faces", *SIGHTING_COLUMNS]

    def prepare(self, images: Sequence[Given], options: Options) -> None:
        """Refuse what the model cannot do, and fetch what it needs, before the first image is read."""
        cropping, with_eyes = self._cropping, sum(given.eyes is not None for given in images)
        if isinstance(cropping, Resizing) and (options.detect or options.all_faces):
            raise InputError(f"{self._name} is no model of faces. Leave out --all-faces and --detect.")
        if isinstance(cropping, Resizing) or self.takes_crops(options) or options.all_faces:
            if options.eyes is not None:
                raise InputError("--eyes is not for --all-faces, nor for a model of cropped faces. Leave it out.")
            if with_eyes:
                log.warning("Note: the given eyes are not used, under --all-faces or with a model that only resizes.")
                with_eyes = 0
        if isinstance(cropping, Resizing) or self.takes_crops(options):
            return
        if 0 < with_eyes < len(images):
            log.warning("Note: %d of %d images come with eyes. The others' are detected.", with_eyes, len(images))
        if not self._landmarks and (with_eyes < len(images) or cropping.cropped):
            if self._eyes_given:
                log.warning(
                    "Note: this model was trained on given eyes. Detected ones may lie elsewhere; see predict --eyes."
                )
            self._landmarks = landmark_model()
        if self._framing is None and cropping.cropped:
            self._framing = framing_of_crops(self._mean_face, cropping, self._landmarks)

    def crops(self, given: Given, options: Options, scalings: Iterable[Scaling] = ()) -> list[Crop]:
        cropping = self._cropping
        if isinstance(cropping, Resizing):
            picture = read_in_colour(given.usable_image(), self._whites)
            for_networks = {scaling: resized(picture, *scaling) for scaling in scalings}
            return [Crop(resized(picture, cropping.size), {}, for_networks=for_networks)]
        image = read_image(given.usable_image(), "L", whites=self._whites)
        if self.takes_crops(options):
            return [Crop(resized(image, cropping.size), {"faces": 1})]
        framing, eyes, crops = self._framing or Framing.of(cropping), None if options.all_faces else given.eyes, []
        for place, face in enumerate(framed_faces(image, framing, eyes, self._landmarks, options.all_faces), 1):
            found: Row = {"faces": face.faces, "face": place} if options.all_faces else {"faces": face.faces}
            found |= face.sighting.cells() if face.sighting else dict.fromkeys(SIGHTING_COLUMNS)
            crops.append(Crop(resized(Image.fromarray(face.crop), cropping.size), found, place))
        return crops


Extracted = list[tuple[Crop, np.ndarray]] | str  # or why the image is unusable


def batch_size(extractor: Extractor) -> int:
    return NETWORK_BATCH if extractor.network_input_size() else 1


def with_features(cropper: Cropper, extractor: Extractor, options: Options, images: Sequence[Given]) -> list[Extracted]:
    cropped, scalings = list[list[Crop] | str](), extractor.own_scalings()
    for given in images:
        try:
            cropped.append(cropper.crops(given, options, scalings))
        except UnusableImage as error:
            cropped.append(str(error))
    return _extracted(extractor, cropped)


def _extracted(extractor: Extractor, cropped: Sequence[list[Crop] | str]) -> list[Extracted]:
    usable = [crop for crops in cropped if not isinstance(crops, str) for crop in crops]
    try:
        with turn_at_the_network(extractor.network_input_size() is not None):
            X = iter(_features(extractor, usable) if usable else ())
    except Exception as error:  # a plugin may fail on one image, such as a blank one
        if isinstance(error, InputError) and not isinstance(error, NotFinite):
            raise
        if len(cropped) > 1:
            return [_extracted(extractor, [crops])[0] for crops in cropped]
        return [str(error) if isinstance(error, NotFinite) else f"the extractor {extractor.preset} failed: {error!r}"]
    return [crops if isinstance(crops, str) else [(crop, next(X)) for crop in crops] for crops in cropped]


def _features(extractor: Extractor, crops: Sequence[Crop]) -> list[np.ndarray]:
    """Each part of a join gets what it would get alone."""
    if isinstance(extractor, Join):
        parts = [_features(part, crops) for part in extractor.join]
        return [extractor.joined(own) for own in zip(*parts, strict=True)]
    if scalings := extractor.own_scalings():
        [scaling] = scalings
        return extractor.checked_batch([crop.for_networks.get(scaling, crop.pixels) for crop in crops])
    return extractor.checked_batch([crop.pixels for crop in crops])
