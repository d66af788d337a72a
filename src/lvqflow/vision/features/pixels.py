"""The crop itself, for a classifier that learns its own features."""

import math
from collections.abc import Sequence
from typing import Self

import numpy as np

from lvqflow.core.component import Description
from lvqflow.vision.features.base import Extractor


class Pixels(Extractor):
    preset = "pixels"
    described_as = Description("pixels", "the image itself, row by row")
    _channels: int = 3

    def as_used_on_faces(self) -> Self:
        in_grey = self.model_copy()
        in_grey._channels = 1
        return in_grey

    def extract(self, crop: np.ndarray) -> np.ndarray:
        return crop.ravel()

    def checked_features(self, crop: np.ndarray) -> np.ndarray:
        """It takes colour where there is some."""
        return self.extract(crop)

    def length(self, size: Sequence[int]) -> int:
        return self._channels * math.prod(size)

    def pixel_map(self, values: np.ndarray, size: Sequence[int]) -> np.ndarray:
        width, height = size
        return values.reshape(height, width, -1).sum(axis=2)
