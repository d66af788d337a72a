"""What the extractors that run a pretrained network share: its settings, and the identity of its weights."""

from collections.abc import Mapping
from functools import lru_cache
from importlib.metadata import version
from typing import TYPE_CHECKING, Annotated, Self

import numpy as np
from pydantic import Field, JsonValue

from lvqflow.core.bounds import Count, Pair, Text
from lvqflow.core.component import Component
from lvqflow.core.cost import Cost
from lvqflow.networks.weights import LIBRARIES, Weights, find_weights

if TYPE_CHECKING:
    from lvqflow.networks.network import Network

DINOV2 = "facebook/dinov2-small"
Model = Annotated[Text, Field(description="its name on Hugging Face, or a folder")]
Side = Annotated[int, Field(ge=32, le=1024)]
_TORCH_MEGABYTES = 900
OWN_PROCESSOR = "own_processor"  # stored settings have this key from format 3 on


class WithNetwork(Component):
    model: Model
    layer: Annotated[Count | None, Field(description="where the network stops, from 1; null is its own output")] = None
    grid: Annotated[
        Pair[Count] | None, Field(description="the regions across and down; null embeds the whole image")
    ] = None
    revision: Annotated[Text | None, Field(description="a commit of the model on Hugging Face")] = None
    weights: Annotated[Text | None, Field(description="the digest that its files must have")] = None
    _earlier: bool = False  # it is from a file of format 2, and is run as it was then

    def embeddings(self, images: np.ndarray) -> np.ndarray:
        """Of RGB images of the network's size."""
        return self._network().embed(images, self.layer, self.grid)

    def _network(self) -> "Network":
        weights = self._found()  # first, for it names the remedy if torch is missing
        from lvqflow.networks.loading import loaded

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
        return own | {library: version(library) for library in LIBRARIES}

    def _identity(self) -> object:
        """Finding the weights downloads them. So that happens while a run is planned, where there is a network."""
        own = self.model_dump(exclude={"name", "model", "revision", "weights"})
        return own, self._earlier, self._found().digest, [version(library) for library in LIBRARIES]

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
