"""The embeddings of a pretrained image network."""

from collections.abc import Sequence
from typing import Annotated, Self

import numpy as np
from pydantic import Field

from lvqflow.core.bounds import Pair
from lvqflow.core.cost import Cost
from lvqflow.core.description import Description
from lvqflow.extractors.base import Extractor, Scaling
from lvqflow.extractors.with_network import DINOV2, Model, Side, WithNetwork

_FACE_REGION = 28  # pixels: two by two of its patches
Size = Annotated[Side | Pair[Side], Field(description="the side, or the width and height, of the network's input")]


class Pretrained(WithNetwork, Extractor):
    preset = "pretrained"
    described_as = Description("pretrained", "the output of a pretrained network, which is not trained further")

    size: Size = 224

    def extract(self, crop: np.ndarray) -> np.ndarray:
        return self.checked_batch([crop])[0]

    def checked_features(self, crop: np.ndarray) -> np.ndarray:
        """It takes colour where there is some."""
        return self.extract(crop)

    def checked_batch(self, crops: Sequence[np.ndarray]) -> list[np.ndarray]:
        from PIL import Image

        scaling = self._scaling()
        images = [Image.fromarray(crop).resize(*scaling) for crop in crops]
        return [self._checked(row) for row in self.embeddings(np.array([image.convert("RGB") for image in images]))]

    def network_input_size(self) -> list[int]:
        return self.size if isinstance(self.size, list) else [self.size, self.size]

    def own_scalings(self) -> set[Scaling]:
        return set() if self._earlier else {self._scaling()}

    def _scaling(self) -> Scaling:
        width, height = self.network_input_size()
        return Scaling((width, height), self._network().processor.resampling)

    def length(self, size: Sequence[int]) -> int:
        return self._most_features()

    def cost(self, images: int) -> Cost:
        width, height = self.network_input_size()
        return self._network_cost(images, width * height)

    def pixel_map(self, values: np.ndarray, size: Sequence[int]) -> np.ndarray | None:
        """Each region's sum is spread evenly over its pixels."""
        if self.grid is None:
            return None
        (width, height), (across, down) = size, self.grid
        regions = (np.arange(height) * down // height)[:, None] * across + np.arange(width) * across // width
        sums = values.reshape(down * across, -1).sum(axis=1)
        return sums[regions] / np.bincount(regions.ravel())[regions]


class Dinov2(Pretrained):
    preset = "dinov2"
    described_as = Description(
        "DINOv2",
        "the output of a network that was pretrained without labels, and is not trained further",
        ("oquab2024",),
    )

    model: Model = DINOV2

    def as_used_on_faces(self) -> Self:
        """The last layers, and the whole image's embedding, tell who is shown rather than the expression."""
        sized = self._with_defaults(layer=8, size=[168, 224])
        return sized._with_defaults(grid=[side // _FACE_REGION for side in sized.network_input_size()])
