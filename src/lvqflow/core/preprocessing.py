"""How an image became a row of features. Feature tables hand it on to models, which can then read new images."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, JsonValue

from lvqflow.core.bounds import ImageSize, NotNegative, Pair
from lvqflow.core.settings import Settings

Size = Annotated[
    Pair[Annotated[int, Field(ge=4, le=2048)]], Field(description="the width and height to which every image is scaled")
]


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
