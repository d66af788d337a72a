"""The forward pass of a ResNet (He et al. 2016), as a function of its weights, which several threads may share."""

import math
from collections.abc import Mapping
from enum import Enum, auto
from itertools import count, takewhile

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from lvqflow.vision.features.weights import best_device
from lvqflow.vision.trained.network import GRID, MAP, SHORTCUT, STATISTICS, STEM, Activations, Sight

Tensors = Mapping[str, Tensor]
_IMAGENET_MEAN, _IMAGENET_DEVIATION = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)
_LEAST_DEVIATION = 5  # grey levels, so that a blank crop stays blank
_BATCH_PIXELS = 32 * 80 * 80


class Normalisation(Enum):
    """Which statistics batch normalisation uses."""

    STORED = auto()
    OWN = auto()  # those of the images at hand
    OWN_AND_NOTED = auto()  # and they replace the stored ones


def on_device(arrays: Mapping[str, np.ndarray], device: str) -> dict[str, Tensor]:
    """Copies. Convolutions are quickest with their channels last."""
    layouts = {4: torch.channels_last}
    return {
        name: torch.tensor(values).to(device, memory_format=layouts.get(values.ndim, torch.contiguous_format))
        for name, values in arrays.items()
    }


def as_input(X: np.ndarray, sight: Sight) -> Tensor:
    """From rows of pixels to the shape (images, channels, height, width)."""
    images = torch.tensor(X, dtype=torch.float32).view(-1, *sight.shape).permute(0, 3, 1, 2)
    if sight.size != sight.crop:
        images = functional.interpolate(images, sight.size[::-1], mode="bilinear", antialias=True)
    if sight.of_faces:
        centred = images - images.mean((2, 3), keepdim=True)
        return centred / (centred.square().mean((2, 3), keepdim=True).sqrt() + _LEAST_DEVIATION)
    return (images - torch.tensor(_IMAGENET_MEAN)[:, None, None]) / torch.tensor(_IMAGENET_DEVIATION)[:, None, None]


def stage_maps(weights: Tensors, images: Tensor, mode: Normalisation) -> list[Tensor]:
    """What each stage gives."""

    def unit(x: Tensor, name: str, stride: int) -> Tensor:
        kernel = weights[f"{name}.kernel"]
        return _normalised(weights, name, functional.conv2d(x, kernel, None, stride, kernel.shape[-1] // 2), mode)

    def block(x: Tensor, name: str, stride: int) -> Tensor:
        residual = unit(x, f"{name}.{SHORTCUT}", stride) if f"{name}.{SHORTCUT}.kernel" in weights else x
        if f"{name}.3.kernel" in weights:  # a bottleneck
            x = unit(unit(unit(x, f"{name}.1", 1).relu_(), f"{name}.2", stride).relu_(), f"{name}.3", 1)
        else:
            x = unit(unit(x, f"{name}.1", stride).relu_(), f"{name}.2", 1)
        return (x + residual).relu_()

    x = unit(images.contiguous(memory_format=torch.channels_last), STEM, 2).relu_()
    x, maps = functional.max_pool2d(x, 3, 2, 1), []
    for stage in takewhile(lambda stage: f"{stage}.1.1.kernel" in weights, count(1)):
        for number in count(1):
            if f"{stage}.{number}.1.kernel" not in weights:
                break
            x = block(x, f"{stage}.{number}", stride=2 if stage > 1 and number == 1 else 1)
        maps.append(x)
    return maps


def regions_of(last_map: Tensor) -> Tensor:
    """By slices, since adaptive pooling has no deterministic gradient on CUDA, and Apple's GPUs lack it."""
    rows, columns = (
        [slice(side * part // GRID, math.ceil(side * (part + 1) / GRID)) for part in range(GRID)]
        for side in last_map.shape[2:]
    )
    last_map = last_map.float()
    return torch.cat([last_map[:, :, down, across].mean((2, 3)) for down in rows for across in columns], 1)


def embedded(weights: Tensors, regions: Tensor, mode: Normalisation) -> Tensor:
    """Each dimension has a variance of 1, which gives distances their scale."""
    return _normalised(weights, MAP, regions @ weights[f"{MAP}.kernel"].T, mode)


def _normalised(weights: Tensors, name: str, x: Tensor, mode: Normalisation) -> Tensor:
    mean, variance = (None if mode is Normalisation.OWN else weights[f"{name}.{each}"] for each in STATISTICS)
    gain, bias = weights.get(f"{name}.gain"), weights.get(f"{name}.bias")
    return functional.batch_norm(x, mean, variance, gain, bias, mode is not Normalisation.STORED, momentum=1)


class Runner:
    """It answers in float32, on the best device."""

    def __init__(self, arrays: Mapping[str, np.ndarray], sight: Sight) -> None:
        self._device, self._sight = best_device(), sight
        self._weights = on_device(arrays, self._device)

    def activations(self, X: np.ndarray) -> Activations:
        return Activations.joined(map(self._of_batch, self._batches(X)))

    def stage_map(self, X: np.ndarray, sight: Sight, stage: int) -> np.ndarray:
        so_far = {name: values for name, values in self._weights.items() if not name.startswith(f"{stage + 1}.")}
        with torch.inference_mode():
            inputs = (as_input(batch, sight).to(self._device) for batch in self._batches(X))
            maps = [stage_maps(so_far, images, Normalisation.STORED)[-1].cpu() for images in inputs]
            return torch.cat(maps).permute(0, 2, 3, 1).numpy()

    def _batches(self, X: np.ndarray) -> list[np.ndarray]:
        size = max(1, _BATCH_PIXELS // math.prod(self._sight.size))
        return [X[first : first + size] for first in range(0, len(X) or 1, size)]

    def _of_batch(self, X: np.ndarray) -> Activations:
        """Each is the mean over an image and its mirror image, if that shows the same."""
        with torch.inference_mode():
            images = as_input(X, self._sight).to(self._device)
            views = [images, images.flip(3)] if self._sight.mirror else [images]
            *earlier, last = stage_maps(self._weights, torch.cat(views), Normalisation.STORED)
            regions = regions_of(last)
            textures = torch.cat([each.mean((2, 3)) for each in earlier or [last]], 1)
            found = embedded(self._weights, regions, Normalisation.STORED), regions, textures
            return Activations(*(each.unflatten(0, (len(views), len(X))).mean(0).cpu().numpy() for each in found))
