"""The features of an object's view: a colour histogram and the responses of parts detectors (Kirstein et al., 2.1)."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Annotated, Self

import numpy as np
from pydantic import Field

from lvqflow.core.bounds import Count
from lvqflow.core.cost import Cost
from lvqflow.core.description import Description
from lvqflow.core.problems import Problem
from lvqflow.core.settings import Settings
from lvqflow.extractors.view_base import Size, ViewExtractor
from lvqflow.features.joining import at_unit_length

if TYPE_CHECKING:
    from lvqflow.imaging.masks import Picture
    from lvqflow.imaging.views import View

_GENERIC_DETECTORS, _GENERIC_OBJECTS = 384, 40


class ColourAndParts(ViewExtractor):
    preset = "colour_and_parts"
    described_as = Description(
        "colour and parts", "a colour histogram and the responses of parts detectors", ("swain1991", "hasler2007")
    )

    size: Size = 128
    step: Annotated[Count, Field(description="the spacing of the SIFT grid")] = 8
    cell: Annotated[Count, Field(description="a quarter of a SIFT patch's side")] = 8

    def shape_features(self, images: np.ndarray, detectors: np.ndarray) -> np.ndarray:
        """Each detector's raw response."""
        from lvqflow.features.objects import responses

        return np.array([responses(self.descriptors(pixels), detectors) for pixels in images])

    def descriptors(self, pixels: np.ndarray) -> np.ndarray:
        from lvqflow.features.objects import descriptors

        return descriptors(pixels, self.background, self.step, self.cell)

    def best_patches(self, descriptors: np.ndarray, detectors: np.ndarray) -> np.ndarray:
        """Per detector, the left, top, right and bottom of the patch that fits it best. It may pass the view's edge."""
        from lvqflow.features import sift

        grid, reach = sift.grid(self.size, self.step), sift.CELLS * self.cell // 2
        rows, columns = np.divmod(np.argmax(descriptors @ detectors.T, axis=0), len(grid))
        centres = np.column_stack([grid[columns], grid[rows]])
        return np.hstack([centres - reach, centres + reach])

    def ready_detectors(self) -> tuple[np.ndarray, np.ndarray]:
        from lvqflow.features.generic_parts import generic_detectors
        from lvqflow.imaging.masks import read_picture
        from lvqflow.synthetic.objects import render_view

        rendered = [render_view(seed=0, split=0, number=number, turn=0.0) for number in range(_GENERIC_OBJECTS)]
        images = [self.view(read_picture(pixels)).pixels for pixels in rendered]
        return generic_detectors(images, self.descriptors, _GENERIC_DETECTORS)

    def _shape_likeness(self, X: np.ndarray, Y: np.ndarray) -> np.ndarray:
        """The squared correlation of the responses."""
        if X.shape[1] < 2:
            return np.ones((len(X), len(Y)), np.float32)
        X, Y = (at_unit_length(rows - rows.mean(axis=1, keepdims=True)) for rows in (X, Y))
        return np.maximum(X @ Y.T, 0) ** 2

    def most_shape_features(self, detectors: int) -> int:
        return detectors

    def cost(self, views: int) -> Cost:
        return Cost(megabytes=500 + views / 200, minutes=views / 500)

    def problems(self) -> Iterator[Problem]:
        if max(self.step, self.cell) > self.size:
            yield Problem("step and cell must not exceed size.")

    def _isolated_view(self, picture: "Picture") -> "View":
        from lvqflow.imaging.views import view_on_black

        return view_on_black(picture, self.size, self.background)

    @classmethod
    def restored(cls, stored: Mapping[str, object]) -> Self:
        """A file without the setting was made from whole pictures."""
        return super().restored({"isolate": False, **stored})

    @classmethod
    def _unknown_key(cls, key: str, advice: str) -> str:
        return Settings._unknown_key(key, advice)


class PartSelection(Settings):
    """How the detectors are chosen from the training objects."""

    detectors: Annotated[int, Field(ge=0, le=5000, description="how many are chosen")] = 500
    candidates: Annotated[Count, Field(le=100_000, description="and from how many")] = 4000
    views_per_object: Annotated[Count, Field(description="the views that supply candidates")] = 12
    clusters: Annotated[Count, Field(description="per view; their centres are the candidates")] = 100

    def cost(self, views: int) -> Cost:
        return Cost(megabytes=500 + 3e-6 * views * self.candidates, minutes=views / 1000)

    def problems(self) -> Iterator[Problem]:
        if self.detectors > self.candidates:
            yield Problem("there are more detectors than candidates to choose them from. Raise candidates.")
