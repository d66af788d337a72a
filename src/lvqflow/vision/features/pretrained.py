"""The embeddings of a pretrained image network from Hugging Face."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from importlib.metadata import version
from typing import TYPE_CHECKING, Annotated, Self

import numpy as np
from pydantic import Field, JsonValue

from lvqflow.core.bounds import Count, Pair, Text
from lvqflow.core.component import Component, Cost, Description
from lvqflow.vision.features.base import Extractor, Scaling, spread_over_regions
from lvqflow.vision.features.weights import Weights, find_weights

if TYPE_CHECKING:
    from lvqflow.vision.features.network import Network


DINOV2 = "facebook/dinov2-small"
Model = Annotated[Text, Field(description="its name on Hugging Face, or a folder")]
Side = Annotated[int, Field(ge=32, le=1024)]
_TORCH_MEGABYTES = 900
OWN_PROCESSOR = "own_processor"  # stored settings have this key from format 3 on
_FACE_REGION = 28  # pixels: two by two of its patches
_USUAL_SIDE = 224
_SIZE = "the side, or the width and height, of the network's input"


class WithNetwork(Component):
    model: Model
    layer: Annotated[Count | None, Field(description="where the network stops, from 1; null is its own output")] = None
    grid: Annotated[
        Pair[Count] | None, Field(description="the regions across and down; null embeds the whole image")
    ] = None
    normalise: Annotated[
        bool, Field(description="as the model states it; false gives the network pixels from 0 to 1")
    ] = True
    revision: Annotated[Text | None, Field(description="a commit of the model on Hugging Face")] = None
    weights: Annotated[Text | None, Field(description="the digest that its files must have")] = None
    _earlier: bool = False  # it is from a file of format 2, and is run as it was then

    def embeddings(self, images: np.ndarray) -> np.ndarray:
        """Of RGB images of the network's size."""
        return self._network().embed(images, self.layer, self.grid, self.normalise)

    def _network(self) -> "Network":
        weights = self._found()  # first, for it names the remedy if torch is missing
        from lvqflow.vision.features.network import loaded

        return loaded(weights)

    def with_weights_pinned(self) -> Self:
        """For other processes and later days, which then use these very weights or none."""
        found = self._found()
        return self.model_copy(update={"model": found.name, "revision": found.revision, "weights": found.digest})

    def settings(self) -> dict[str, JsonValue]:
        """Those of a stored model are known without its weights at hand."""
        pinned = self if self.weights else self.with_weights_pinned()
        return pinned.model_dump(exclude={"name"}) | {OWN_PROCESSOR: not self._earlier}

    @classmethod
    def restored(cls, stored: Mapping[str, object]) -> Self:
        restored = super().restored({name: value for name, value in stored.items() if name != OWN_PROCESSOR})
        restored._earlier = not stored.get(OWN_PROCESSOR)
        return restored

    def settings_in_use(self) -> dict[str, JsonValue]:
        own = {name: value for name, value in super().settings_in_use().items() if name != OWN_PROCESSOR}
        return own | {library: version(library) for library in self._found().libraries()}

    def _identity(self) -> object:
        """Finding the weights downloads them. So that happens while a run is planned, where there is a network."""
        own = self.model_dump(exclude={"name", "model", "revision", "weights"})
        weights = self._found()
        return own, self._earlier, weights.digest, [version(library) for library in weights.libraries()]

    def _most_features(self) -> int:
        across, down = self.grid or (1, 1)
        return across * down * self._found().most_channels()

    def _network_cost(self, images: int, pixels: int) -> Cost:
        """For one slow core, and a copy of the network in each worker."""
        megabytes = self._found().megabytes()
        return Cost(
            megabytes=500 + images / 200,
            minutes=images * pixels * megabytes / 6e8,
            megabytes_per_thread=_TORCH_MEGABYTES + 2 * megabytes,
        )

    def _found(self) -> Weights:
        if self.weights:
            return _pinned_weights(self.model, self.revision, self.weights, self._earlier)
        return find_weights(self.model, self.revision, None, self._earlier)


_pinned_weights = lru_cache(maxsize=8)(find_weights)  # they are asked for with every frame


class Pretrained(WithNetwork, Extractor):
    preset = "pretrained"
    described_as = Description("pretrained", "the output of a pretrained network, which is not trained further")

    size: Annotated[
        Side | Pair[Side] | None, Field(description=f"{_SIZE}; null is a timm model's own, and else {_USUAL_SIDE}")
    ] = None

    def with_weights_pinned(self) -> Self:
        return super().with_weights_pinned().model_copy(update={"size": self._size()})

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
        size = self._size()
        return size if isinstance(size, list) else [size, size]

    def _size(self) -> int | list[int]:
        return self.size or self._found().timm_size() or _USUAL_SIDE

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
        return None if self.grid is None else spread_over_regions(values, self.grid, size)


class Dinov2(Pretrained):
    preset = "dinov2"
    described_as = Description(
        "DINOv2",
        "the output of a network that was pretrained without labels, and is not trained further",
        ("oquab2024",),
    )

    model: Model = DINOV2
    size: Annotated[Side | Pair[Side], Field(description=_SIZE)] = _USUAL_SIDE

    def as_used_on_faces(self) -> Self:
        """The last layers, and the whole image's embedding, tell who is shown rather than the expression."""
        sized = self._with_defaults(layer=8, size=[168, 224])
        return sized._with_defaults(grid=[side // _FACE_REGION for side in sized.network_input_size()])
