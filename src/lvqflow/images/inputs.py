"""The images that a caller gives, and what is asked about them."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from lvqflow.core.errors import InputError
from lvqflow.imaging.reading import ImageLike

Images = ImageLike | Iterable[ImageLike]
Row = dict[str, object]


@dataclass(frozen=True)
class Given:
    number: int  # its place in the call, from 1
    image: ImageLike
    mask: ImageLike | None

    @property
    def path(self) -> str | None:
        return os.fspath(self.image) if isinstance(self.image, str | os.PathLike) else None

    @property
    def name(self) -> str:
        return self.path or f"image {self.number}"

    def explanation(self, folder: Path) -> Path:
        return folder / f"{self.number}-{Path(self.path or 'image').stem}.png"


@dataclass(frozen=True)
class Options:
    eyes: Sequence[float] | None = None
    abstain_below: float | None = None
    explain: Path | None = None  # the folder for the pictures


def numbered(images: Images, masks: Images | None = None) -> list[Given]:
    """One mask may serve all images."""
    pictures = _listed(images)
    own_masks: list[ImageLike | None] = [None] if masks is None else list(_listed(masks))
    if len(own_masks) == 1:
        own_masks *= len(pictures)
    if len(own_masks) != len(pictures):
        raise InputError(f"There are {len(own_masks)} masks for {len(pictures)} images. Give one, or one for each.")
    return [Given(number, *pair) for number, pair in enumerate(zip(pictures, own_masks, strict=True), 1)]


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
    listed = list(images) if isinstance(images, Iterable) and not isinstance(images, bytes) else [images]
    for image in listed:
        if not isinstance(image, str | os.PathLike | Image.Image | np.ndarray):
            raise InputError(f"An image is a path, a Pillow image or an array, not of type {type(image).__name__}.")
    return listed
