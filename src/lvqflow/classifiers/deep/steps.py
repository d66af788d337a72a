"""Gradient steps on the network, the map and the prototypes together."""

import ctypes
import math
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial, reduce
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from lvqflow.classifiers.deep.augmenting import augmented
from lvqflow.classifiers.deep.objective import cross_entropy, glvq_loss, rslvq_loss, squared_distances
from lvqflow.classifiers.deep.optimiser import moment_count, update
from lvqflow.classifiers.deep.recipe import (
    BIASES,
    CENTRES,
    GLVQ_COST,
    HEAD,
    LOG_SOFTNESS,
    OFFSETS,
    PART_IMAGES,
    SOFTMAX_COST,
    Recipe,
    TrainingImages,
)
from lvqflow.vision.features.weights import best_device
from lvqflow.vision.trained.forward import Normalisation, as_input, embedded, on_device, regions_of, stage_maps
from lvqflow.vision.trained.network import GRID, MAP, STATISTICS, pretrained_stages

Item = TypeVar("Item")
Result = TypeVar("Result")
Arrays = dict[str, np.ndarray]
_START_SPREAD, _START_SOFTNESS = 0.3, 0.1  # of the prototypes; as a share of the embedding's total variance
_HEADS_PACE = 10  # a prototype has far to go
_PULL = 3.0
_TOP_PAD, _MMAP_THRESHOLD, _TRIM_THRESHOLD = -2, -3, -1  # see mallopt(3)


def starting_weights(recipe: Recipe, classes: int) -> Arrays:
    """A class's prototypes coincide, and so act as one until they are spread."""
    arrays = pretrained_stages(recipe.pretrained, recipe.stages, in_grey=recipe.sight.of_faces)
    rng, dimensions = np.random.default_rng(recipe.seed), recipe.dimensions
    width = GRID**2 * max(len(values) for values in arrays.values())
    centres = rng.normal(0, _START_SPREAD, (classes, dimensions))
    own = {
        f"{MAP}.kernel": rng.uniform(-1, 1, (dimensions, width)) / math.sqrt(width),
        f"{MAP}.mean": np.zeros(dimensions),
        f"{MAP}.variance": np.ones(dimensions),
        CENTRES: centres,
        OFFSETS: np.zeros((classes, recipe.prototypes_per_class, dimensions)),
    }
    if recipe.objective != GLVQ_COST:
        own[LOG_SOFTNESS] = np.log([_START_SOFTNESS * dimensions])
    if recipe.objective == SOFTMAX_COST:
        own[BIASES] = np.zeros(classes)
    return arrays | {name: values.astype(np.float32) for name, values in own.items()}


@contextmanager
def single_threaded() -> Iterator[None]:
    """For torch's own operations, whose rounding depends on their threads, and on cuDNN's choice of algorithm."""
    threads, cudnn = torch.get_num_threads(), torch.backends.cudnn
    torch.set_num_threads(1)
    try:
        with cudnn.flags(enabled=cudnn.enabled, deterministic=True, benchmark=False):
            yield
    finally:
        torch.set_num_threads(threads)


@contextmanager
def keeping_freed_memory() -> Iterator[None]:
    """glibc would hand each step's memory back and fetch it again, which takes an eighth of the time."""
    settings = {_MMAP_THRESHOLD: 32 << 20, _TRIM_THRESHOLD: 64 << 20}  # as far as it raises them by itself
    _tell_malloc(settings | {_TOP_PAD: 64 << 20})
    try:
        yield
    finally:
        _tell_malloc({_TOP_PAD: 128 << 10})


def _tell_malloc(settings: dict[int, int]) -> None:
    with suppress(AttributeError):  # it is not glibc
        for name, value in settings.items():
            ctypes.CDLL(None).mallopt(name, value)


def side_by_side(function: Callable[[Item], Result], items: Sequence[Item], threads: int) -> list[Result]:
    """A GPU is kept busy by one thread."""
    if threads == 1 or best_device() != "cpu":
        return list(map(function, items))
    pool = ThreadPoolExecutor(threads)
    try:
        return list(pool.map(function, items))
    finally:
        pool.shutdown(cancel_futures=True)


def has_fast_bfloat16(device: str) -> bool:
    """Elsewhere it is emulated, and slower than float32."""
    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device == "cpu" and torch.cpu._is_avx512_bf16_supported()


class Stepper:
    """The weights on their device, with their optimiser's moments."""

    def __init__(self, recipe: Recipe, images: TrainingImages, weights: Arrays, moments: Arrays, device: str) -> None:
        self._recipe, self._images, self._device = recipe, images, device
        self._in_bfloat16, self._tensors = has_fast_bfloat16(device), on_device(weights, device)
        self._learned = {
            name: values.requires_grad_()
            for name, values in self._tensors.items()
            if not name.endswith((*STATISTICS, OFFSETS))
        }
        restored = on_device(moments, device)
        self._moments = {
            name: [
                restored.get(f"{name} {number}", torch.zeros_like(values))
                for number in range(moment_count(name, values))
            ]
            for name, values in self._learned.items()
        }

    def weights(self) -> Arrays:
        return {name: _as_array(values) for name, values in self._tensors.items()}

    def moments(self) -> Arrays:
        return {
            f"{name} {number}": _as_array(each)
            for name, own in self._moments.items()
            for number, each in enumerate(own)
        }

    def set_offsets(self, offsets: np.ndarray) -> None:
        """They are not learned: a cost would keep one prototype of a class, and leave the others without images."""
        self._tensors[OFFSETS].copy_(torch.tensor(offsets))

    def step(self, rows: np.ndarray, rate: float, number: int, threads: int) -> None:
        """`number` counts the steps from 0, and seeds the changes to the images."""
        gradients = self._gradients(rows, number, threads)
        kind = torch.bfloat16 if self._in_bfloat16 else torch.float32

        def update_of(name: str) -> None:
            gradient, own_rate = reduce(torch.add, gradients[name]), rate * (_HEADS_PACE if name in HEAD else 1)
            update(self._learned[name], gradient, self._moments[name], own_rate, number, kind)

        side_by_side(update_of, list(self._learned), threads)

    def measure_statistics(self, rows: np.ndarray, threads: int) -> None:
        """Those of batch normalisation, on training images as they are. Changed ones would not be like new images."""
        names = [name for name in self._tensors if name.endswith(STATISTICS) and not name.startswith(MAP)]

        def of_part(part: np.ndarray) -> list[Tensor]:
            own = {name: torch.zeros_like(self._tensors[name]) for name in names}
            images = as_input(self._images.X[part], self._recipe.sight).to(self._device)
            with torch.no_grad():
                maps = stage_maps(self._tensors | own, images, Normalisation.OWN_AND_NOTED)
            return [regions_of(maps[-1]), *own.values()]

        regions, *statistics = zip(*side_by_side(of_part, _in_parts(rows), threads), strict=True)
        for name, by_part in zip(names, statistics, strict=True):
            self._tensors[name].copy_(torch.stack(by_part).mean(0))
        with torch.no_grad():
            embedded(self._tensors, torch.cat(regions), Normalisation.OWN_AND_NOTED)

    def _gradients(self, rows: np.ndarray, step: int, threads: int) -> dict[str, Sequence[Tensor]]:
        """Each in terms that have to be added. The stages take the batch in parts, and all above them whole."""
        on_top = {name: values for name, values in self._learned.items() if name.startswith((MAP, *HEAD))}
        below = {name: values for name, values in self._learned.items() if name not in on_top}
        by_part = side_by_side(partial(self._regions, step), list(enumerate(_in_parts(rows))), threads)
        regions = torch.cat(by_part).detach().requires_grad_()
        costs = self._costs(embedded(self._tensors, regions, Normalisation.OWN), self._images.y[rows])
        weights = torch.tensor(self._images.weights[rows] / len(rows), dtype=torch.float32, device=self._device)
        slopes, *of_top = torch.autograd.grad(weights @ costs, [regions, *on_top.values()])

        pairs = list(zip(by_part, slopes.split([len(part) for part in by_part]), strict=True))
        of_below = side_by_side(
            lambda pair: torch.autograd.grad(pair[0], list(below.values()), pair[1]), pairs, threads
        )
        return dict(zip([*on_top, *below], [*zip(of_top), *zip(*of_below, strict=True)], strict=True))

    def _regions(self, step: int, part: tuple[int, np.ndarray]) -> Tensor:
        (number, rows), recipe = part, self._recipe
        rng, images = np.random.default_rng([recipe.seed, step, number]), as_input(self._images.X[rows], recipe.sight)
        images = augmented(images, rng, recipe.augmentation, recipe.sight.mirror).to(self._device)
        with torch.autocast("cuda" if self._device == "cuda" else "cpu", torch.bfloat16, self._in_bfloat16):
            return regions_of(stage_maps(self._tensors, images, Normalisation.OWN)[-1])

    def _costs(self, embedding: Tensor, y: np.ndarray) -> Tensor:
        recipe, centres = self._recipe, self._tensors[CENTRES]
        is_own = torch.tensor(y[:, None] == np.arange(len(centres)), device=self._device)
        if recipe.objective == SOFTMAX_COST:
            scores = embedding @ centres.T + self._tensors[BIASES]
            return cross_entropy(scores / self._tensors[LOG_SOFTNESS].exp(), is_own, recipe.smoothing)
        distances = squared_distances(embedding, centres[:, None] + self._tensors[OFFSETS])
        if recipe.objective == GLVQ_COST:
            costs = glvq_loss(distances, is_own, recipe.steepness)
        else:
            costs = rslvq_loss(distances, is_own, self._tensors[LOG_SOFTNESS].exp(), recipe.smoothing)
        # The cost alone lets prototypes drift where no image is. This draws them back, and leaves the network alone.
        to_own = (squared_distances(embedding.detach(), centres[:, None])[..., 0] * is_own).sum(1)
        return costs + _PULL / recipe.dimensions * to_own


def seconds_in_a_step(recipe: Recipe, images: TrainingImages) -> float:
    """For each image, on one thread here."""
    rows, times = np.arange(len(images.y)), []
    with single_threaded(), keeping_freed_memory():
        stepper = Stepper(recipe, images, starting_weights(recipe, images.y.max() + 1), {}, best_device())
        for number in range(3):  # the first is slow
            started = time.perf_counter()
            stepper.step(rows, 0, number, threads=1)
            stepper.weights()  # a GPU works behind until it is asked
            times.append(time.perf_counter() - started)
    return min(times) / len(rows)


def _in_parts(rows: np.ndarray) -> list[np.ndarray]:
    return np.array_split(rows, math.ceil(len(rows) / PART_IMAGES))


def _as_array(values: Tensor) -> np.ndarray:
    return np.array(values.detach().cpu().numpy(), order="C")
