"""The features of an object's view: a colour histogram and a pretrained network's embedding."""

from typing import TYPE_CHECKING

import numpy as np

from lvqflow.core.component import Cost, Description
from lvqflow.vision.features.base import at_unit_length
from lvqflow.vision.features.pretrained import DINOV2, Model, WithNetwork
from lvqflow.vision.objects.base import Alike, Size, ViewExtractor

if TYPE_CHECKING:
    from lvqflow.vision.objects.views import Picture, View


class ColourAndNetwork(WithNetwork, ViewExtractor):
    preset = "pretrained"
    described_as = Description(
        "pretrained", "a colour histogram and the output of a pretrained network", ("swain1991",)
    )

    size: Size = 224
    alike: Alike = 0.8

    def shape_features(self, images: np.ndarray, detectors: np.ndarray) -> np.ndarray:
        """At length 1, as the roots of the colours' shares are."""
        return at_unit_length(self.embeddings(images))

    def ready_detectors(self) -> tuple[np.ndarray, np.ndarray]:
        """It has none, and an entry of its embedding is active above 0."""
        [embedding] = self.embeddings(np.zeros((1, self.size, self.size, 3), np.uint8))
        return np.empty((0, 128), np.float32), np.zeros_like(embedding)

    def most_shape_features(self, detectors: int) -> int:
        return self._most_features()

    def cost(self, views: int) -> Cost:
        return self._network_cost(views, self.size**2)

    def _isolated_view(self, picture: "Picture") -> "View":
        from lvqflow.vision.objects.views import close_up

        return close_up(picture, self.size, self.background)


class ColourAndDinov2(ColourAndNetwork):
    preset = "dinov2"
    described_as = Description(
        "DINOv2", "a colour histogram and the output of a pretrained network", ("swain1991", "oquab2024")
    )

    model: Model = DINOV2
    size: Size = 126
    alike: Alike = 0.6
