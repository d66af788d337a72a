"""From a picture of an object, and perhaps its mask, to a square of a set size."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from lvqflow.core.fingerprint import bytes_digest
from lvqflow.core.preprocessing import ANY_WHITE, Whites
from lvqflow.vision.objects.isolation import (
    Box,
    Ground,
    Isolated,
    against_ground,
    border_of,
    brightness,
    by_mask,
    longer_side,
    mask_image,
    without_rim,
)
from lvqflow.vision.reading import ImageLike, UnusableImage, flattened, upright_picture

_MOST_LABELS = 16  # a mask with more levels has soft edges, or is a JPEG
_OPAQUE_AREA, _OPAQUE_BORDER = 0.97, 0.6
_DARK_GROUND, _LIGHT_GROUND = 25, 200
_VISIBLE_STEP = 35  # grey levels
_SMALL_SHARE = 0.5  # of the picture's longer side


@dataclass(frozen=True)
class Picture:
    image: Image.Image  # RGB, and black outside any mask
    mask: Image.Image | None  # white where the object is


def read_picture(source: ImageLike, mask: ImageLike | None = None, whites: Whites = ANY_WHITE) -> Picture:
    """A mask comes before the image's own transparency."""
    image = upright_picture(source, whites=whites)
    if mask is not None:
        image, given = image.convert("RGBA"), mask_image(_read_mask(mask, image.size))
        image.putalpha(given)
        return Picture(flattened(image, "RGB"), given)
    opaque = _opaque(image)
    if opaque is None:
        return Picture(flattened(image, "RGB"), None)
    if opaque.mean() < _OPAQUE_AREA or opaque[border_of(opaque)].mean() < _OPAQUE_BORDER:
        return Picture(flattened(image, "RGB"), mask_image(opaque))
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


@dataclass(frozen=True)
class View:
    pixels: np.ndarray  # (size, size, 3)
    own: np.ndarray  # (size, size): true where a pixel counts for the object's colour
    isolated: bool  # false if the ground was not told from the object
    found: Isolated | None = None  # in the picture

    @property
    def blank(self) -> bool:
        """It shows nothing but a ground."""
        return not self.own.any()

    @property
    def digest(self) -> str:
        return bytes_digest(self.pixels.tobytes())


def whole_view(picture: Picture, size: int, dark: int) -> View:
    """All of the picture, centred on black."""
    pixels = _square(picture.image, (0, 0, *picture.image.size), size, Image.Resampling.BILINEAR)
    return View(pixels, brightness(pixels) > dark, isolated=picture.mask is not None)


def view_on_black(picture: Picture, size: int, dark: int) -> View:
    """As if the object had been photographed on black. A picture that was is left as it is."""
    found = _isolated(picture, dark)
    if found is None:
        return _blank(size)
    if found.ground in (Ground.DARK, Ground.UNKNOWN):
        pixels = _square(picture.image, found.frame, size, Image.Resampling.BILINEAR)
        return View(pixels, brightness(pixels) > dark, found.ground is Ground.DARK, found)
    area = found.box if longer_side(found.box) < _SMALL_SHARE * longer_side(found.frame) else found.frame
    pixels, mask = _square(picture.image, area, size, Image.Resampling.BILINEAR), _square_mask(found, area, size)
    if found.ground is Ground.PLAIN:
        mask = without_rim(mask)
        pixels = pixels * mask[..., None]
    if _is_dark(pixels[mask], dark):
        pixels = np.where(mask[..., None], np.maximum(pixels, min(dark + _VISIBLE_STEP, 255)), pixels)
    return View(pixels, brightness(pixels) > dark, True, found)


def close_up(picture: Picture, size: int, dark: int) -> View:
    """The object fills the square, on one ground for all: a dark one, unless the object is dark itself."""
    found = _isolated(picture, dark)
    if found is None:
        return _blank(size)
    pixels = _square(picture.image, found.box, size, Image.Resampling.BICUBIC)
    mask = _square_mask(found, found.box, size)
    ground = np.uint8(_LIGHT_GROUND if _is_dark(pixels[mask], dark) else _DARK_GROUND)
    return View(np.where(mask[..., None], pixels, ground), without_rim(mask), found.ground is not Ground.UNKNOWN, found)


def _isolated(picture: Picture, dark: int) -> Isolated | None:
    return against_ground(picture.image, dark) if picture.mask is None else by_mask(picture.mask)


def _is_dark(pixels: np.ndarray, dark: int) -> bool:
    return 2 * int(np.sum(brightness(pixels) <= dark)) > len(pixels)


def _blank(size: int) -> View:
    return View(np.zeros((size, size, 3), np.uint8), np.zeros((size, size), bool), isolated=True)


def _place(box: Box, area: Box, size: int) -> Box:
    """Where a box inside the area lies, once the area is scaled to fit the square and centred."""
    scale = size / longer_side(area)
    width, height = (max(1, round(scale * (area[axis + 2] - area[axis]))) for axis in (0, 1))
    left = (size - width) // 2 + round(scale * (box[0] - area[0]))
    top = (size - height) // 2 + round(scale * (box[1] - area[1]))
    return left, top, left + max(1, round(scale * (box[2] - box[0]))), top + max(1, round(scale * (box[3] - box[1])))


def _square(image: Image.Image, area: Box, size: int, resampling: Image.Resampling) -> np.ndarray:
    left, top, right, bottom = _place(area, area, size)
    square = Image.new("RGB", (size, size))
    square.paste(image.crop(area).resize((right - left, bottom - top), resampling), (left, top))
    return np.asarray(square)


def _square_mask(found: Isolated, area: Box, size: int) -> np.ndarray:
    left, top, right, bottom = _place(found.box, area, size)
    square = Image.new("L", (size, size))
    square.paste(found.mask.resize((right - left, bottom - top), Image.Resampling.BILINEAR), (left, top))
    return np.asarray(square) > 127
