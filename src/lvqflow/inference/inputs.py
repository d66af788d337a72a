"""The images that a caller gives, what is asked of them, and working through them on all cores, in order."""

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from PIL import Image
from threadpoolctl import ThreadpoolController

from lvqflow.core.errors import InputError
from lvqflow.vision.reading import ImageLike, UnusableImage

Images = ImageLike | Iterable[ImageLike]
Row = dict[str, object]


DEFAULT_EVERY = 0.2

Item = TypeVar("Item")
Result = TypeVar("Result")
NETWORK_BATCH = 8
_MOST_AHEAD_PER_THREAD = 3  # so that one slow image does not leave the other threads idle
_network_in_use = threading.Lock()


@dataclass(frozen=True, slots=True)
class Given:
    number: int  # its place among the images, from 1
    image: ImageLike
    path: str | None  # of the image, or of the video that it is from
    mask: ImageLike | None = None
    eyes: Sequence[float] | None = None
    cells: Row = field(default_factory=dict)  # which its rows repeat: a label, or a frame's number and time
    problem: str = ""  # if it is known to be unusable

    def row(self, answer: Row) -> Row:
        return {"path": self.path, **self.cells, **answer}

    def usable_image(self) -> ImageLike:
        if self.problem:
            raise UnusableImage(self.problem)
        return self.image

    @property
    def name(self) -> str:
        return self.path or f"image {self.number}"

    def explanation(self, folder: Path, face: int = 1) -> Path:
        further = f"-face{face}" if face > 1 else ""
        return folder / f"{self.number}-{Path(self.path or 'image').stem}{further}.png"


@dataclass(frozen=True)
class Options:
    eyes: Sequence[float] | None = None
    abstain_below: float | None = None
    explain: Path | None = None  # the folder for the pictures
    all_faces: bool = False
    detect: bool = False
    every: float = DEFAULT_EVERY
    cores: int | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.every < math.inf:
            raise InputError(f"--every is {self.every}. Give the seconds between frames, or 0 for all frames.")
        if self.cores is not None and self.cores < 1:
            raise InputError(f"--cores is {self.cores}. Give 1 or more, or leave it out for all.")


class AnswerRows(NamedTuple):
    columns: list[str]  # all keys that a row can have
    rows: Iterator[Row]


def numbered(images: Images, masks: Images | None = None) -> list[Given]:
    """One mask may serve all images."""
    pictures = _listed(images)
    own_masks: list[ImageLike | None] = [None] if masks is None else list(_listed(masks))
    if len(own_masks) == 1:
        own_masks *= len(pictures)
    if len(own_masks) != len(pictures):
        raise InputError(f"There are {len(own_masks)} masks for {len(pictures)} images. Give one, or one for each.")
    numbered_images = []
    for number, (image, mask) in enumerate(zip(pictures, own_masks, strict=True), 1):
        if isinstance(image, str | os.PathLike):
            image = os.path.expanduser(image)  # noqa: PTH111 - never raises
        numbered_images.append(Given(number, image, image if isinstance(image, str) else None, mask))
    return numbered_images


def _listed(images: Images) -> list[ImageLike]:
    """An array of three axes is one image if its last could be channels, and else a stack of grey images."""
    if isinstance(images, np.ndarray) and images.dtype.kind not in "OU":
        is_stack = images.ndim > 3 or (images.ndim == 3 and images.shape[2] > 4)
        if is_stack and images.ndim == 3 and len(images) in (3, 4) and images.dtype != bool:
            raise InputError(
                f"An array of shape {images.shape} could be grey images, or one with its channels first. "
                "Give a list of images, or move the channels last."
            )
        return list(images) if is_stack else [images]
    if isinstance(images, str | os.PathLike | Image.Image):
        return [images]
    if hasattr(images, "columns"):  # iterating over a DataFrame gives its titles
        raise InputError("A DataFrame is no list of images. Give its column of paths, or the path of its manifest.")
    listed = list(images) if isinstance(images, Iterable) and not isinstance(images, bytes) else [images]
    for image in listed:
        if not isinstance(image, str | os.PathLike | Image.Image | np.ndarray):
            raise InputError(f"An image is a path, a Pillow image or an array, not of type {type(image).__name__}.")
    return listed


def in_order(
    function: Callable[[Sequence[Item]], Sequence[Result]], items: Iterable[Item], batch_size: int, cores: int | None
) -> Iterator[Result]:
    """The results of a function of batches. Threads suffice, since decoding and detection release the GIL."""
    batches = batched(items, batch_size)
    first = list(islice(batches, 2))
    with one_blas_thread():
        if len(first) < 2 or cores == 1:  # a single frame is answered without the cost of a thread
            for batch in chain(first, batches):
                yield from function(batch)
            return
        from loky import cpu_count  # it knows a container's and a cluster job's limits

        threads, pending = cores or cpu_count(), deque[Future[Sequence[Result]]]()
        pool = ThreadPoolExecutor(threads)
        try:
            for batch in chain(first, batches):
                pending.append(pool.submit(function, batch))
                while pending and (pending[0].done() or len(pending) >= _MOST_AHEAD_PER_THREAD * threads):
                    yield from pending.popleft().result()
            while pending:
                yield from pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def turn_at_the_network(has_network: bool) -> AbstractContextManager[object]:
    """A network uses all cores for one batch. Meanwhile, other threads prepare theirs."""
    return _network_in_use if has_network else nullcontext()


def one_blas_thread() -> AbstractContextManager[object]:
    """As in the workflow, so that features and lessons come out the very same."""
    return _thread_pools().limit(limits=1, user_api="blas")


@cache
def _thread_pools() -> ThreadpoolController:
    """Finding them takes too long to do for each frame."""
    return ThreadpoolController()
