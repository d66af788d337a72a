"""A ResNet's first stages and a linear map, as plain arrays. Only running it needs torch.

The arrays have names of our own, such as "2.1.shortcut.kernel" for a unit of stage 2's first block. So a stored model
opens whatever becomes of the library that its pretrained weights came from.
"""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from lvqflow.core.errors import InputError
from lvqflow.core.fingerprint import bytes_digest, digest
from lvqflow.core.preprocessing import Cropping, Registration
from lvqflow.vision.features.weights import INSTALL_DEEP, Weights

if TYPE_CHECKING:
    from lvqflow.storage.hdf5 import Metadata, Reader
    from lvqflow.vision.trained.forward import Runner

RESNET_18 = "microsoft/resnet-18"
STEM, MAP, SHORTCUT = "stem", "map", "shortcut"
GRID = 2  # regions across and down, over which the last stage is averaged
STATISTICS = ("mean", "variance")  # of batch normalisation; they are measured, not learned
_PREFIX = "network_"
_NORMALISATION = {"weight": "gain", "bias": "bias", "running_mean": "mean", "running_var": "variance"}
_PLAIN_RESNET = re.compile(r"(wide_)?resnet\d+(_2)?")


@dataclass(frozen=True)
class Sight:
    """How a row of pixels becomes the network's input. The fields' names are part of the model format."""

    crop: list[int]  # width and height
    size: list[int]  # to which it is scaled
    of_faces: bool  # they are grey, and each is standardised; other pictures have colour, and keep their brightness
    mirror: bool  # whether a mirror image shows the same class

    @classmethod
    def of(cls, cropping: Cropping, side: int, mirror: bool | None) -> Self:
        """With the crop's proportions, and the area of a square of that side."""
        of_faces = isinstance(cropping, Registration)
        return cls([side, side], [side, side], of_faces, of_faces if mirror is None else mirror).for_crop(cropping.size)

    def for_crop(self, crop: Sequence[int]) -> Self:
        """With that crop's proportions, and the same area."""
        if list(crop) == self.crop:
            return self
        scale = math.sqrt(math.prod(self.size) / math.prod(crop))
        return replace(self, crop=list(crop), size=[max(1, round(scale * side)) for side in crop])

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.crop[1], self.crop[0], 1 if self.of_faces else 3


class Activations(NamedTuple):
    """Each has a row for each image."""

    embedding: np.ndarray  # in which the prototypes lie
    regions: np.ndarray  # what the linear map takes: the last stage's channels in each region
    textures: np.ndarray  # the earlier stages' channels, over the whole image

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(frozen=True, eq=False)
class TrainedNetwork:
    arrays: Mapping[str, np.ndarray]
    sight: Sight

    def activations(self, X: np.ndarray) -> Activations:
        """Of rows of pixels from 0 to 255."""
        return self._runner.activations(X)

    def stage_map(self, X: np.ndarray, sight: Sight, stage: int) -> np.ndarray:
        """Shape (images, rows, columns, channels), for crops of another shape too. Stages count from 1."""
        self.channels(stage)  # which refuses one that it lacks
        return self._runner.stage_map(X, sight, stage)

    def channels(self, stage: int) -> int:
        if f"{stage}.1.1.kernel" not in self.arrays:
            raise InputError(f"The network of deep_lvq has no stage {stage}. Lower `layer`.")
        return max(len(values) for name, values in self.arrays.items() if name.startswith(f"{stage}."))

    @cached_property
    def _runner(self) -> "Runner":
        if not find_spec("torch"):
            raise InputError(f"A network of deep_lvq needs torch. {INSTALL_DEEP}")
        from lvqflow.vision.trained.forward import Runner

        return Runner(self.arrays, self.sight)

    def __getstate__(self) -> dict[str, object]:
        """Another process may have another device."""
        return {"arrays": self.arrays, "sight": self.sight}

    def digest(self) -> str:
        return digest({name: bytes_digest(values.tobytes()) for name, values in self.arrays.items()}, vars(self.sight))

    def encoded(self) -> tuple[dict[str, np.ndarray], dict[str, object]]:
        arrays = {_PREFIX + name: values for name, values in self.arrays.items()}
        return arrays, {"network": list(self.arrays), "sight": asdict(self.sight)}

    @classmethod
    def decoded(cls, file: "Reader", scalars: "Metadata") -> Self:
        return cls({name: file.array(_PREFIX + name) for name in scalars["network"]}, Sight(**scalars["sight"]))


def require_resnet(weights: Weights) -> None:
    config = weights.config()
    if weights.is_of_timm():
        kind = str(config.get("architecture"))
        is_plain = bool(_PLAIN_RESNET.fullmatch(kind)) and not config.get("model_args")
    else:
        kind, oddities = str(config.get("model_type")), ("downsample_in_first_stage", "downsample_in_bottleneck")
        is_usual = config.get("hidden_act", "relu") == "relu" and config.get("num_channels", 3) == 3
        is_plain = kind == "resnet" and is_usual and not any(map(config.get, oddities))
    if not is_plain:
        raise InputError(
            f"deep_lvq trains a plain ResNet, and {weights.name} ({kind}) is none. Name one such as {RESNET_18} or "
            "microsoft/resnet-50. Any other network can give fixed features, as the feature set `pretrained`."
        )


def pretrained_stages(weights: Weights, stages: int, in_grey: bool) -> dict[str, np.ndarray]:
    """The stem and so many stages, or all that it has."""
    from safetensors import SafetensorError
    from safetensors.torch import load_file

    require_resnet(weights)
    try:
        stored = {name: values for file in weights.files() for name, values in load_file(file).items()}
    except SafetensorError as error:
        raise InputError(f"The weights of {weights.name} are damaged ({error}). Fetch them again.") from error
    own_name: Callable[[str], str] = _from_timm if weights.is_of_timm() else _from_transformers
    arrays = {own_name(name): values.float().numpy() for name, values in stored.items()}
    wanted = (STEM, *map(str, range(1, stages + 1)))
    arrays = {name: arrays[name] for name in sorted(arrays) if name.partition(".")[0] in wanted}
    units = {STEM, "1.1.1", *(name.rpartition(".")[0] for name in arrays)}
    needed = {f"{unit}.{part}" for unit in units for part in ("kernel", *_NORMALISATION.values())}
    if needed - arrays.keys():
        raise InputError(f"{weights.name} lacks some of a ResNet's weights. Use a complete model.")
    if in_grey:  # as if all three colours had the grey value
        arrays[f"{STEM}.kernel"] = arrays[f"{STEM}.kernel"].sum(axis=1, keepdims=True)
    return arrays


def _from_transformers(name: str) -> str:
    """Empty for what is not needed."""
    place = r"embedder|stages\.(\d+)\.layers\.(\d+)\.(?:layer\.(\d)|shortcut)"
    found = re.search(rf"(?:{place})\.(convolution|normalization)\.(\w+)$", name)
    if not found:
        return ""
    stage, block, unit = (each and str(int(each) + 1) for each in found.groups()[:3])
    return _own_name(stage, block, unit, found[4] == "convolution", found[5])


def _from_timm(name: str) -> str:
    found = re.fullmatch(r"(?:layer(\d)\.(\d+)\.)?(?:(conv|bn)(\d)|downsample\.(\d))\.(\w+)", name)
    if not found:
        return ""
    stage, block, kind, unit, in_shortcut, part = found.groups()
    return _own_name(stage, block and str(int(block) + 1), unit, kind == "conv" or in_shortcut == "0", part)


def _own_name(stage: str | None, block: str | None, unit: str | None, is_kernel: bool, part: str) -> str:
    if part not in _NORMALISATION:
        return ""
    place = f"{stage}.{block}.{unit or SHORTCUT}" if stage else STEM
    return f"{place}.{'kernel' if is_kernel else _NORMALISATION[part]}"
