"""A classifier's own way from an image to the crops that its extractor takes."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from lvqflow.core.errors import InputError
from lvqflow.core.faces import SIGHTING_COLUMNS
from lvqflow.core.preprocessing import Preprocessing, Registration, Resizing
from lvqflow.extractors.base import Scaling
from lvqflow.images.framing import framing_of_crops
from lvqflow.images.inputs import Given, Options, Row
from lvqflow.imaging.landmark_model import landmark_model
from lvqflow.imaging.reading import read_image
from lvqflow.imaging.registration import Framing, framed_faces
from lvqflow.imaging.resizing import read_in_colour, resized

log = logging.getLogger(__name__)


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
                log.warning("Note: this model was trained on given eyes. Detected ones may lie elsewhere; see --eyes.")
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
