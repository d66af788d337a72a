"""A picture together with what its giver says of the object's place: a mask, or transparency."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from lvqflow.core.whites import ANY_WHITE, Whites
from lvqflow.features.foreground import border_of, brightness
from lvqflow.imaging.reading import ImageLike, UnusableImage, flattened, upright_picture

_MOST_LABELS = 16  # a mask with more levels has soft edges, or is a JPEG
_OPAQUE_AREA, _OPAQUE_BORDER = 0.97, 0.6


@dataclass(frozen=True)
class Picture:
    image: Image.Image  # RGB, and black outside any mask
    mask: Image.Image | None  # white where the object is


def read_picture(source: ImageLike, mask: ImageLike | None = None, whites: Whites = ANY_WHITE) -> Picture:
    """A mask comes before the image's own transparency."""
    image = upright_picture(source, whites=whites)
    if mask is not None:
        image, given = image.convert("RGBA"), _as_image(_read_mask(mask, image.size))
        image.putalpha(given)
        return Picture(flattened(image, "RGB"), given)
    opaque = _opaque(image)
    if opaque is None:
        return Picture(flattened(image, "RGB"), None)
    if opaque.mean() < _OPAQUE_AREA or opaque[border_of(opaque)].mean() < _OPAQUE_BORDER:
        return Picture(flattened(image, "RGB"), _as_image(opaque))
    # Rounded corners, or stray pixels, cut out no object. They become ground.
    pixels = np.array(image.convert("RGBA"))[..., :3]
    pixels[~opaque] = np.median(pixels[opaque & border_of(opaque)], axis=0)
    return Picture(Image.fromarray(pixels), None)


def _opaque(image: Image.Image) -> np.ndarray | None:
    """None if all pixels are."""
    if not image.has_transparency_data:
        return None
    opaque = np.asarray(image.convert("RGBA").getchannel("A")) > 127
    return None if opaque.all() else opaque


def _read_mask(source: ImageLike, size: tuple[int, int]) -> np.ndarray:
    try:
        image = upright_picture(source)
    except UnusableImage as error:
        raise UnusableImage(f"its mask is unusable: {error}") from error
    if image.size != size:
        raise UnusableImage(f"it has {size[0]}x{size[1]} pixels, but its mask has {image.width}x{image.height}")
    mask = _opaque(image)
    if mask is None:
        values = brightness(np.asarray(flattened(image, "RGB")))
        levels = np.flatnonzero(np.bincount(values.ravel()))
        if len(levels) > _MOST_LABELS:
            mask = values > levels[-1] // 2
        else:
            mask = values > (levels[0] if len(levels) > 1 else 0)
    if not mask.any():
        raise UnusableImage("its mask is empty; make it white where the object is")
    if mask[border_of(mask)].all() and not mask.all():
        raise UnusableImage("its mask covers the whole border, so it seems inverted; make it white where the object is")
    return mask


def _as_image(mask: np.ndarray) -> Image.Image:
    return Image.fromarray(mask.astype(np.uint8) * 255)
