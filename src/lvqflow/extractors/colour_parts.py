"""The features of an object's view: a colour histogram and the responses of parts detectors (Kirstein et al., 2.1)."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from pydantic import Field, JsonValue

from lvqflow.core.bounds import Count
from lvqflow.core.component import Component
from lvqflow.core.cost import Cost
from lvqflow.core.problems import Problem
from lvqflow.core.settings import Settings


class ColourAndParts(Component):
    preset = "colour_and_parts"

    size: Annotated[int, Field(ge=16, le=1024, description="views are scaled to fit a square of this side")] = 128
    background: Annotated[int, Field(ge=0, le=254, description="a pixel with no channel above it is background")] = 45
    colour_bins: Annotated[Count, Field(le=16, description="per channel")] = 6
    step: Annotated[Count, Field(description="the spacing of the SIFT grid")] = 8
    cell: Annotated[Count, Field(description="a quarter of a SIFT patch's side")] = 8

    @property
    def colour_count(self) -> int:
        return self.colour_bins**3

    def extract(self, pixels: np.ndarray, detectors: np.ndarray) -> np.ndarray:
        """The colour bins, then each detector's raw response, for RGB pixels."""
        from lvqflow.features.objects import colour_histogram, responses

        colours = colour_histogram(pixels, self.colour_bins, self.background)
        return np.concatenate([colours, responses(self.descriptors(pixels), detectors)])

    def descriptors(self, pixels: np.ndarray) -> np.ndarray:
        from lvqflow.features.objects import descriptors

        return descriptors(pixels, self.background, self.step, self.cell)

    def cost(self, views: int) -> Cost:
        return Cost(megabytes=500 + views / 200, minutes=views / 500)

    def problems(self) -> Iterator[Problem]:
        if max(self.step, self.cell) > self.size:
            yield Problem("step and cell must not exceed size.")

    def as_config(self) -> dict[str, JsonValue]:
        """It is the only extractor of views, so no config names it."""
        return self.settings()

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
