"""How an image became a row of features. Feature tables hand it on to models, which can then read new images."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass
from typing import Annotated, Self

import numpy as np
from pydantic import Field, JsonValue

from lvqflow.core.bounds import ImageSize, NotNegative, Pair
from lvqflow.core.settings import Settings

# An image takes the least of these that holds it. A data set leaves only one, so that its images stay comparable.
Whites = tuple[int, ...]
ANY_WHITE: Whites = (1, 2, 4, 8, 16, 32, 64, 128, 255, 1023, 4095, 16383, 65535)
EARLIER_WHITES: Whites = (1, 255, 4095, 65535)  # of the models in formats 1 and 2

Size = Annotated[
    Pair[Annotated[int, Field(ge=4, le=2048)]], Field(description="the width and height to which every image is scaled")
]

LEAST_SCORE, SURE_SCORE = 0.2, 0.6  # of the detector; between them, a face is used and flagged
NO_FACE = "no face found"
NO_EYES, NO_SIGHTING = np.full((2, 2), np.nan), np.full(6, np.nan)

UNNAMED = "lbp"  # formats 1 and 2 give no name to LBP and HOG, whose presets differ in their defaults alone


def shared_white(own_levels: Iterable[int]) -> Whites:
    """From the level that each image needs, which is 0 for one of 8 bits. Without a deep image, it stays open."""
    highest = max(own_levels, default=0)
    return (int(highest),) if highest else ANY_WHITE


class Registration(Settings):
    """How a face is cropped."""

    size: Annotated[ImageSize, Field(description="the crop's width and height")] = [108, 147]
    left_eye: Annotated[Pair[NotNegative], Field(description="where the image's left eye goes in the crop")] = [26, 49]
    right_eye: Annotated[Pair[NotNegative], Field(description="and where its right eye goes")] = [81, 49]
    cropped: Annotated[bool, Field(description="true only resizes the images, for they are face crops already")] = False

    def eyes_fit(self) -> bool:
        (width, height), (left_x, left_y), (right_x, right_y) = self.size, self.left_eye, self.right_eye
        return left_x < right_x < width and max(left_y, right_y) < height


class Resizing(Settings):
    """How an image that is no face is prepared: stretched to one size, in colour."""

    size: Size = [64, 64]


# Their keys tell them apart: a resizing has only a size.
Cropping = Annotated[Resizing | Registration, Field(union_mode="left_to_right")]


@dataclass(frozen=True)
class Preprocessing:
    cropping: Cropping
    eyes_given: bool
    # By name, so that a table or model opens even where the extractor's plugin is absent.
    extractor: str
    extractor_settings: dict[str, JsonValue]
    whites: Whites = ANY_WHITE


@dataclass(frozen=True)
class Sighting:
    """A row of faces.tsv, without the path. The box is in the image as given, and ends before `right` and `bottom`."""

    left: int
    top: int
    right: int
    bottom: int
    turn: int  # the degrees by which the image was turned anticlockwise
    face_score: float

    @classmethod
    def from_array(cls, values: np.ndarray) -> Self:
        left, top, right, bottom, turn = map(int, values[:-1])
        return cls(left, top, right, bottom, turn, float(values[-1]))

    def as_array(self) -> np.ndarray:
        return np.array(astuple(self), float)

    @property
    def doubtful(self) -> bool:
        return self.face_score < SURE_SCORE

    def cells(self) -> dict[str, object]:
        return {**vars(self), "doubtful": self.doubtful}


SIGHTING_COLUMNS = tuple(Sighting(0, 0, 0, 0, 0, 0).cells())
