"""What the server does with a picture: finding the object, answering, and holding its views for a lesson."""

import base64
import io
import secrets
from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from PIL import Image

from lvqflow.classifiers.trained import TrainedClassifier
from lvqflow.core.errors import InputError
from lvqflow.core.fingerprint import bytes_digest, digest
from lvqflow.core.preprocessing import ANY_WHITE, Registration, Whites
from lvqflow.inference.categorising import rows_and_views
from lvqflow.inference.gathering import Gathered
from lvqflow.inference.inputs import Given, Options, Row
from lvqflow.inference.model_file import ModelFile, Revision
from lvqflow.inference.predicting import Predictor
from lvqflow.lifelong.categoriser import Categoriser
from lvqflow.vision.objects.base import Detectors
from lvqflow.vision.objects.files import encode_detectors
from lvqflow.vision.objects.isolation import Box
from lvqflow.vision.objects.scene import changed_mask, outline
from lvqflow.vision.objects.views import View
from lvqflow.vision.reading import MIN_SIDE, UnusableImage, flattened, own_white, upright_picture

MOST_HELD_VIEWS, MOST_HELD_SCENES = 2000, 4
_THUMBNAIL_SIDE = 96
_BOX = ("left", "top", "right", "bottom")

Item = TypeVar("Item")


class Gone(InputError):
    """What a request names is no longer there."""


class Held(Generic[Item]):
    """The newest few, in memory alone."""

    def __init__(self, most: int, if_gone: str) -> None:
        self._items, self._most, self._if_gone = OrderedDict[str, Item](), most, if_gone

    def add(self, item: Item) -> str:
        name = secrets.token_hex(8)
        self._items[name] = item
        if len(self._items) > self._most:
            self._items.popitem(last=False)
        return name

    def __getitem__(self, name: str) -> Item:
        if (item := self._items.get(name)) is None:
            raise Gone(self._if_gone)
        return item


class HeldView(NamedTuple):
    features: np.ndarray
    digest: str
    isolated: bool
    thumbnail: bytes
    made_by: str  # `detectors_digest`


class Shown(NamedTuple):
    """A picture, and where to look for the object."""

    content: bytes
    frame: Sequence[float] | None = None  # left, top, right and bottom, from 0 to 1
    scene: str | None = None


class Desk:
    """One picture at a time."""

    def __init__(self, file: ModelFile) -> None:
        self.file = file
        self.views = Held[HeldView](MOST_HELD_VIEWS, "The server no longer holds these views. Record them again.")
        self._scenes = Held[Image.Image](
            MOST_HELD_SCENES, "The server no longer holds that scene. Capture the scene again."
        )

    def keep_scene(self, content: bytes) -> str:
        whites = _whites(self.file.current().model._predictor)
        return self._scenes.add(flattened(upright_picture(content, whites=whites), "RGB"))

    def answer(self, shown: Shown) -> Row:
        return self._answer(self.file.current(), shown)[0]

    def record(self, shown: Shown) -> Row:
        """The answer, and the name under which the view is held if it shows an object."""
        revision = self.file.current()
        _, detectors = revision.model._predictor.object_model()
        if detectors.whites == ANY_WHITE and own_white(shown.content):
            raise InputError(
                "This picture has more than 8 bits, and the model has no white level for those yet. "
                "Give the first such lesson with `lvqflow teach`, or save the picture with 8 bits."
            )
        answer, found = self._answer(revision, shown)
        if found is None:
            return answer | {"view": None}
        view, features = found
        held = HeldView(features, view.digest, view.isolated, _thumbnail(view), detectors_digest(detectors))
        return answer | {"view": self.views.add(held)}

    def explain(self, shown: Shown) -> Row:
        with TemporaryDirectory() as folder:
            return self._answer(self.file.current(), shown, Path(folder))[0]

    def _answer(
        self, revision: Revision, shown: Shown, folder: Path | None = None
    ) -> tuple[Row, tuple[View, np.ndarray] | None]:
        predictor, found = revision.model._predictor, None
        picture = upright_picture(shown.content, whites=_whites(predictor))
        area = _area(shown.frame, picture.size)
        if isinstance(predictor.model, Categoriser):
            given = self._given(picture, area, shown.scene)
            [(row, view)] = rows_and_views(*predictor.object_model(), Options(explain=folder), [given])
            lines = outline(view.found) if view else []
            rows = [row | {"outline": [(line + area[:2]).round(1).tolist() for line in lines]}]
            found = (view, np.asarray(row["features"])) if view else None
        else:
            given = self._given(picture, area, scene=None)
            options = Options(explain=folder, all_faces=is_of_faces(predictor.model))
            rows = [_in_the_picture(row, area) for row in predictor.answers(Gathered([given]), options).rows]
        answers = [_for_the_page(row) for row in rows]
        return {"revision": revision.name, "width": picture.width, "height": picture.height, "answers": answers}, found

    def _given(self, picture: Image.Image, area: Box, scene: str | None) -> Given:
        """As an array, which has no tag that would turn it once more."""
        pixels = np.asarray(picture.crop(area).convert("RGBA" if picture.has_transparency_data else "RGB"))
        if scene is None:
            return Given(1, pixels, None)
        try:
            mask = changed_mask(flattened(picture, "RGB"), self._scenes[scene], area)
        except UnusableImage as error:
            return Given(1, pixels, None, problem=str(error))
        if not mask.any():
            return Given(1, pixels, None, problem="no object: nothing differs from the empty scene")
        mask[0, 0] = False  # a mask that covers the whole border would be taken for an inverted one
        return Given(1, pixels, None, mask)


def is_of_faces(model: TrainedClassifier | Categoriser) -> bool:
    cropping = isinstance(model, TrainedClassifier) and model.preprocessing and model.preprocessing.cropping
    return isinstance(cropping, Registration)


def detectors_digest(detectors: Detectors) -> str:
    """Equal for models that give a picture of 8 bits the same features."""
    return digest(encode_detectors(detectors) | {"whites": None}, bytes_digest(detectors.vectors.tobytes()))


def _whites(predictor: Predictor) -> Whites:
    model = predictor.model
    reader = model.detectors if isinstance(model, Categoriser) else model.preprocessing
    return reader.whites if reader else ANY_WHITE


def _area(frame: Sequence[float] | None, size: tuple[int, int]) -> Box:
    left, top, right, bottom = (
        round(share * side) for share, side in zip(frame or (0, 0, 1, 1), 2 * size, strict=True)
    )
    if min(right - left, bottom - top) < MIN_SIDE:
        raise InputError(f"The frame needs at least {MIN_SIDE} pixels each way. Draw a larger one.")
    return left, top, right, bottom


def _in_the_picture(row: Row, area: Box) -> Row:
    """A face's box was found within the area."""
    if row.get("left") is None:
        return row | {"outline": []}
    left, top, right, bottom = box = (np.array([row[side] for side in _BOX]) + 2 * area[:2]).tolist()
    corners = [[left, top], [right, top], [right, bottom], [left, bottom], [left, top]]
    return row | dict(zip(_BOX, box, strict=True)) | {"outline": [corners]}


def _for_the_page(row: Row) -> Row:
    """Nothing in it names a file."""
    shown = {key: value for key, value in row.items() if key not in ("path", "features")}
    if "explanation" in row:
        shown["explanation"] = (
            "data:image/png;base64," + base64.b64encode(Path(str(row["explanation"])).read_bytes()).decode()
        )
    return shown


def _thumbnail(view: View) -> bytes:
    picture, content = Image.fromarray(view.pixels), io.BytesIO()
    picture.thumbnail((_THUMBNAIL_SIDE, _THUMBNAIL_SIDE))
    picture.save(content, "JPEG", quality=85)
    return content.getvalue()
