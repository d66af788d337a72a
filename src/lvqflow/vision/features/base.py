"""What every extractor has, and the regions and scaling that several share."""

import math
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import ClassVar, NamedTuple, Self

import numpy as np

from lvqflow.core.component import Cost, NamedComponent
from lvqflow.core.errors import InputError
from lvqflow.vision.trained.seen import SeenImages


class NotFinite(InputError):
    """An extractor's fault that depends on the image."""


class Scaling(NamedTuple):
    size: tuple[int, int]
    resampling: int  # one of Pillow's filters


class Extractor(NamedComponent):
    """A method that turns one registered image into a vector.

    A subclass names its `preset`, declares its settings as pydantic fields, and defines `extract`. That runs over
    Dask, in several threads at once, and its results are cached by image, settings and code.

    Attributes
    ----------
    preset : str
        Its name in a config.
    in_colour : bool
        Whether `extract` takes RGB pixels. Only the classification study has them.

    Examples
    --------
    >>> import numpy as np
    >>> from lvqflow.components import Extractor
    >>> class RowMeans(Extractor):
    ...     preset = "row_means"
    ...     def extract(self, crop):
    ...         return crop.mean(axis=1)
    >>> RowMeans().extract(np.array([[0, 10], [20, 40]], np.uint8))
    array([ 5., 30.])
    """

    open_names = NamedComponent.open_names | {"in_colour"}
    in_colour: ClassVar[bool] = False

    @abstractmethod
    def extract(self, crop: np.ndarray) -> np.ndarray:
        """The features of uint8 pixels of shape (height, width[, 3]). It must learn nothing from other images."""

    def length(self, size: Sequence[int]) -> int:
        """At least the number of features of a crop of this width and height. Training's memory follows from it."""
        width, height = size
        return len(self.checked_features(np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)))

    def cost(self, images: int) -> Cost:
        return Cost(megabytes=50 + images / 400, minutes=images / 1000)

    def problems_with(self, size: Sequence[int]) -> Iterator[str]:
        """Why it cannot work on crops of this width and height."""
        yield from ()

    def pixel_map(self, values: np.ndarray, size: Sequence[int]) -> np.ndarray | None:
        """One value per feature as an image of the crop's shape, or None if its features have no place."""
        return None

    def needs_colour(self) -> bool:
        return self.in_colour

    def network_input_size(self) -> list[int] | None:
        """The width and height at which a pretrained network sees the crops, if it runs one."""
        return None

    def own_scalings(self) -> set[Scaling]:
        """How its networks take a picture that is no face. They need more of it than the study's crop may hold."""
        return set()

    def as_used_on_faces(self) -> Self:
        """With the defaults that suit registered faces."""
        return self

    def trained_networks(self) -> dict[str, SeenImages]:
        """By their files, what those that `deep_lvq` made were trained on."""
        return {}

    def with_weights_pinned(self) -> Self:
        return self

    def checked_batch(self, crops: Sequence[np.ndarray]) -> list[np.ndarray]:
        return [self.checked_features(crop) for crop in crops]

    def checked_features(self, crop: np.ndarray) -> np.ndarray:
        """`extract`, on a copy that it may change, in grey unless it asks for colour. Fractions come in float32."""
        if crop.ndim == 3 and not self.needs_colour():
            from PIL import Image

            crop = np.asarray(Image.fromarray(crop).convert("L"))
        return self._checked(np.asarray(self.extract(crop.copy())))

    def _checked(self, values: np.ndarray) -> np.ndarray:
        if values.ndim != 1 or not values.size or values.dtype.kind not in "biuf":
            raise InputError(
                f"The extractor {self.preset} gave {values.dtype} of shape {values.shape}. "
                "Let its `extract` return one vector of numbers."
            )
        if values.dtype.kind == "f":
            with np.errstate(over="ignore"):
                values = values.astype(np.float32, copy=False)
        if not np.isfinite(values).all():
            raise NotFinite(f"The extractor {self.preset} gave NaN or infinity. Let it return finite numbers.")
        return values


def at_unit_length(vectors: np.ndarray) -> np.ndarray:
    """One vector, or each row. So no part of a joined vector outweighs another, and nothing is learned to that end."""
    if vectors.ndim == 2:
        return np.array([at_unit_length(vector) for vector in vectors])
    length = np.linalg.norm(vectors)
    if length > 0:
        vectors = vectors / length
    return vectors.astype(np.float32)


def spread_over_regions(values: np.ndarray, grid: Sequence[int], size: Sequence[int]) -> np.ndarray:
    """Of features that come region by region: an image in which each region's sum is spread evenly over its pixels."""
    (width, height), (across, down) = size, grid
    regions = (np.arange(height) * down // height)[:, None] * across + np.arange(width) * across // width
    sums = values.reshape(down * across, -1).sum(axis=1)
    return sums[regions] / np.bincount(regions.ravel())[regions]


def regions_fit(width: int, height: int, grid: Sequence[int], radius: int) -> bool:
    """Whether each region has a pixel, and the image holds a whole neighbourhood."""
    return width >= grid[0] and height >= grid[1] and min(width, height) >= 2 * radius + 1


def region_boxes(width: int, height: int, grid: Sequence[int], overlap: bool) -> np.ndarray:
    """The (left, top, right, bottom) of each region, row by row."""
    columns, rows = _intervals(width, grid[0], overlap), _intervals(height, grid[1], overlap)
    return np.array([(left, top, right, bottom) for top, bottom in rows for left, right in columns])


def _intervals(length: int, tiles: int, overlap: bool) -> list[tuple[int, int]]:
    size = math.ceil(length / tiles)
    count = 2 * tiles - 1 if overlap else tiles
    starts = [i * (length - size) // max(count - 1, 1) for i in range(count)]
    return [(start, start + size) for start in starts]
