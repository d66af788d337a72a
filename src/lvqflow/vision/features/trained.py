"""The features of a network that `deep_lvq` has trained in another study."""

import math
import os
from collections.abc import Sequence
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, NamedTuple, Self

import numpy as np
from pydantic import Field, JsonValue

from lvqflow.core.bounds import Count, Text, UserPath, one_of
from lvqflow.core.component import Cost, Description
from lvqflow.core.errors import InputError
from lvqflow.core.fingerprint import file_stamp
from lvqflow.vision.features.base import Extractor, Scaling, spread_over_regions
from lvqflow.vision.features.weights import INSTALL_DEEP, VARIABLE, has_libraries
from lvqflow.vision.trained.network import MAP, Sight, TrainedNetwork
from lvqflow.vision.trained.seen import SeenImages

_MAP, _REGIONS = "map", "regions"
_NEWEST_FORMAT = 3
_BILINEAR = 2  # Pillow's filter


class StoredNetwork(NamedTuple):
    network: TrainedNetwork
    seen: SeenImages
    digest: str


class DeepFeatures(Extractor):
    preset = "deep_lvq"
    described_as = Description(
        "Deep LVQ features", "the output of a network that was trained with prototypes on another data set", ("he2016",)
    )

    model: Annotated[UserPath, Field(description="the file of a model of the classifier deep_lvq")]
    output: Annotated[
        str,
        one_of([_MAP, _REGIONS, "embedding"]),
        Field(
            description="a stage's map, the default on faces; the last stage's four regions; or the prototypes' space"
        ),
    ] = _REGIONS
    layer: Annotated[Count, Field(description="the stage whose map is taken, from 1")] = 2
    weights: Annotated[Text | None, Field(description="the digest that its network must have")] = None

    def stored(self) -> StoredNetwork:
        if not has_libraries():
            raise InputError(f"The network in {self.model} needs torch. {INSTALL_DEEP}")
        elsewhere = os.environ.get(VARIABLE, "")
        if self.weights and Path(elsewhere).is_file() and _read(elsewhere).digest == self.weights:
            return _read(elsewhere)
        if not Path(self.model).is_file():
            raise InputError(
                f"There is no file {self.model} with a model of deep_lvq. Check the path, and run its own study "
                f"first. If a stored model's network has moved, name its new file in {VARIABLE}."
            )
        found = _read(self.model)
        if self.weights and found.digest != self.weights:
            raise InputError(
                f"{self.model} has been trained anew since its features were used. Name a copy of the earlier file in "
                f"{VARIABLE}, or run the study that uses it again."
            )
        return found

    def as_used_on_faces(self) -> Self:
        """Registered faces have their parts in the same places. The last stage knows only its own classes."""
        return self._with_defaults(output=_MAP)

    def trained_networks(self) -> dict[str, SeenImages]:
        return {self.model: self.stored().seen}

    def with_weights_pinned(self) -> Self:
        if self.weights:
            return self
        return self.model_copy(update={"model": str(Path(self.model).absolute()), "weights": self.stored().digest})

    def settings(self) -> dict[str, JsonValue]:
        return self.with_weights_pinned().model_dump(exclude={"name"})

    def settings_in_use(self) -> dict[str, JsonValue]:
        used: dict[str, JsonValue] = {"model": Path(self.model).name, "output": self.output}
        return used | ({"layer": self.layer} if self.output == _MAP else {}) | {"weights": self.stored().digest}

    def _identity(self) -> object:
        return self.output, self.layer, self.stored().digest, version("torch")

    def extract(self, crop: np.ndarray) -> np.ndarray:
        return self.checked_batch([crop])[0]

    def checked_features(self, crop: np.ndarray) -> np.ndarray:
        """It takes colour where there is some."""
        return self.extract(crop)

    def checked_batch(self, crops: Sequence[np.ndarray]) -> list[np.ndarray]:
        from PIL import Image

        from lvqflow.vision.reading import resized

        network, images = self.stored().network, [Image.fromarray(crop) for crop in crops]
        sight = self._sight(images[0].size)
        mode = "L" if sight.of_faces else "RGB"
        X = np.array([resized(image.convert(mode), sight.crop).ravel() for image in images])
        if self.output == _MAP:  # the root evens the channels out, as it does a histogram's bins
            rows = np.sqrt(network.stage_map(X, sight, self.layer)).reshape(len(X), -1)
        else:
            rows = getattr(network.activations(X), self.output)
        return list(map(self._checked, rows))

    def _sight(self, size: Sequence[int]) -> Sight:
        """For a map, a crop keeps its own proportions."""
        own = self.stored().network.sight
        return own.for_crop(size) if self.output == _MAP else own

    def _map_shape(self, size: Sequence[int]) -> tuple[int, int, int]:
        """Rows, columns and channels. The stem halves the sides twice, and each stage but the first once more."""
        width, height = (math.ceil(side / 2 ** (self.layer + 1)) for side in self._sight(size).size)
        return height, width, self.stored().network.channels(self.layer)

    def pixel_map(self, values: np.ndarray, size: Sequence[int]) -> np.ndarray | None:
        if self.output != _MAP:
            return None
        # A face is seen as its crop, and another picture as the network's own were.
        shapes = map(self._map_shape, (size, self.stored().network.sight.crop))
        down, across, _ = next(shape for shape in shapes if math.prod(shape) == len(values))
        return spread_over_regions(values, (across, down), size)

    def network_input_size(self) -> list[int]:
        return self.stored().network.sight.size

    def own_scalings(self) -> set[Scaling]:
        width, height = self.stored().network.sight.crop
        return {Scaling((width, height), _BILINEAR)}

    def length(self, size: Sequence[int]) -> int:
        if self.output == _MAP:
            return max(math.prod(self._map_shape(each)) for each in (size, self.stored().network.sight.crop))
        dimensions, regions = self.stored().network.arrays[f"{MAP}.kernel"].shape
        return regions if self.output == _REGIONS else dimensions

    def cost(self, images: int) -> Cost:
        """For one slow core, and a copy of the network in each worker."""
        network = self.stored().network
        megabytes = sum(values.nbytes for values in network.arrays.values()) / 1e6
        minutes = images * np.prod(network.sight.size) * megabytes / 1e8
        return Cost(500 + images / 200, float(minutes), megabytes_per_thread=500 + 10 * megabytes)


def _read(file: str) -> StoredNetwork:
    return _read_as_it_was(Path(file).absolute(), file_stamp(file))


@lru_cache(maxsize=4)  # it is asked for with every frame
def _read_as_it_was(path: Path, stamp: str) -> StoredNetwork:
    from lvqflow.storage import hdf5  # only here, since planning imports this file

    with hdf5.opened(path, "model", _NEWEST_FORMAT) as file:
        scalars = file.metadata().get("scalars", {})
        if not scalars.get("has_seen"):
            raise InputError(f"{path} holds no trained network. Name a study's model of the classifier deep_lvq.")
        network = TrainedNetwork.decoded(file, scalars)
        return StoredNetwork(network, SeenImages.decoded(file), network.digest())
