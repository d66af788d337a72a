"""The features of a network that `deep_lvq` has trained in another study."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import Field, JsonValue

from lvqflow.core.bounds import NotNegative, Pair, Text, UserPath, one_of
from lvqflow.core.component import Cost, Description
from lvqflow.core.errors import InputError
from lvqflow.core.fingerprint import bytes_digest, file_stamp
from lvqflow.core.preprocessing import Cropping, Registration
from lvqflow.vision.features.base import Extractor, Scaling
from lvqflow.vision.features.weights import INSTALL_DEEP, VARIABLE, has_libraries
from lvqflow.vision.trained.network import MAP, TrainedNetwork
from lvqflow.vision.trained.seen import SeenImages

_NEWEST_FORMAT = 3
_BILINEAR = 2  # Pillow's filter


@dataclass(frozen=True)
class StoredNetwork:
    network: TrainedNetwork
    cropping: Cropping
    mean_face: np.ndarray | None
    seen: SeenImages
    digest: str

    @cached_property
    def framing(self) -> tuple[Sequence[int], np.ndarray]:
        """Of a network of faces: the size of its training crops as they came, and where they have their eyes."""
        from lvqflow.vision.faces import Framing, framing_of_crops
        from lvqflow.vision.landmark_model import landmark_model

        assert isinstance(self.cropping, Registration)
        if self.cropping.cropped:
            return framing_of_crops(self.mean_face, self.cropping, landmark_model())
        return Framing.of(self.cropping)


class DeepFeatures(Extractor):
    preset = "deep_lvq"
    described_as = Description(
        "Deep LVQ features", "the output of a network that was trained with prototypes on another data set", ("he2016",)
    )

    model: Annotated[UserPath, Field(description="the file of a model of the classifier deep_lvq")]
    output: Annotated[
        str,
        one_of(["regions", "embedding"]),
        Field(description="the last stage's channels in four regions, or the space in which its prototypes lie"),
    ] = "regions"
    eyes: Annotated[
        Pair[Pair[NotNegative]] | None,
        Field(description="where the crops have their eyes; by default where registration puts them, if it does"),
    ] = None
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

    def for_crops(self, cropping: Cropping) -> Self:
        if self.eyes or not isinstance(cropping, Registration) or cropping.cropped:
            return self
        return self.model_copy(update={"eyes": [cropping.left_eye, cropping.right_eye]})

    def trained_networks(self) -> dict[str, SeenImages]:
        return {self.model: self.stored().seen}

    def with_weights_pinned(self) -> Self:
        if self.weights:
            return self
        return self.model_copy(update={"model": str(Path(self.model).absolute()), "weights": self.stored().digest})

    def settings(self) -> dict[str, JsonValue]:
        return self.with_weights_pinned().model_dump(exclude={"name"})

    def settings_in_use(self) -> dict[str, JsonValue]:
        return {"model": Path(self.model).name, "output": self.output, "weights": self.stored().digest}

    def _identity(self) -> object:
        return self.output, self.eyes, self.stored().digest, version("torch")

    def extract(self, crop: np.ndarray) -> np.ndarray:
        return self.checked_batch([crop])[0]

    def checked_features(self, crop: np.ndarray) -> np.ndarray:
        """It takes colour where there is some."""
        return self.extract(crop)

    def checked_batch(self, crops: Sequence[np.ndarray]) -> list[np.ndarray]:
        stored = self.stored()
        found = stored.network.activations(np.array([self._as_in_training(crop, stored).ravel() for crop in crops]))
        return [self._checked(row) for row in getattr(found, self.output)]

    def _as_in_training(self, crop: np.ndarray, stored: StoredNetwork) -> np.ndarray:
        """A face is framed as the network's own were, and at their resolution."""
        from PIL import Image

        from lvqflow.vision.reading import resized
        from lvqflow.vision.warping import register

        sight = stored.network.sight
        image = Image.fromarray(crop).convert("L" if sight.of_faces else "RGB")
        if self.eyes and sight.of_faces:
            size, eyes = stored.framing
            image = Image.fromarray(register(np.asarray(image), np.array(self.eyes, float), eyes, size))
        return resized(image, sight.crop)

    def network_input_size(self) -> list[int]:
        return self.stored().network.sight.size

    def own_scalings(self) -> set[Scaling]:
        width, height = self.stored().network.sight.crop
        return {Scaling((width, height), _BILINEAR)}

    def length(self, size: Sequence[int]) -> int:
        dimensions, channels = self.stored().network.arrays[f"{MAP}.kernel"].shape
        return channels if self.output == "regions" else dimensions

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
    from lvqflow.storage.feature_table import decode_preprocessing

    with hdf5.opened(path, "model", _NEWEST_FORMAT) as file:
        metadata = file.metadata()
        scalars = metadata.get("scalars", {})
        if not scalars.get("has_seen") or not (preprocessing := decode_preprocessing(metadata["preprocessing"])):
            raise InputError(f"{path} holds no trained network. Name a study's model of the classifier deep_lvq.")
        network = TrainedNetwork.decoded(file, scalars)
        mean_face = file.array("mean_face") if metadata.get("has_mean_face") else None
        framed_by = repr(preprocessing.cropping.as_config()).encode() + (
            b"" if mean_face is None else mean_face.tobytes()
        )
        digest = bytes_digest(network.digest().encode() + framed_by)
        return StoredNetwork(network, preprocessing.cropping, mean_face, SeenImages.decoded(file), digest)
