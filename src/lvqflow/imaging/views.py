"""From a picture of an object to a square of a set size, and the pixels in it that are the object's."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from lvqflow.features.foreground import brightness, without_rim
from lvqflow.imaging.isolation import Box, Isolated, against_ground, by_mask
from lvqflow.imaging.reading import ImageLike, UnusableImage, flattened, read_image, upright_picture

_DARK_GROUND, _LIGHT_GROUND = 25, 200
_SMALL_SHARE = 0.5  # of the picture's longer side


@dataclass(frozen=True)
class View:
    pixels: np.ndarray  # (size, size, 3)
    own: np.ndarray  # (size, size): true where a pixel counts for the object's colour
    blank: bool  # it shows nothing but a ground


@dataclass(frozen=True)
class Picture:
    image: Image.Image  # RGB
    mask: Image.Image | None  # white where the object is

    def isolated(self, dark: int) -> Isolated | None:
        return against_ground(self.image, dark) if self.mask is None else by_mask(self.mask)


def read_picture(source: ImageLike, mask: ImageLike | None = None) -> Picture:
    """A mask comes before the image's own transparency."""
    image = upright_picture(source)
    if mask is not None:
        image = image.convert("RGBA")
        image.putalpha(_read_mask(mask, image.size))
    if not image.has_transparency_data:
        return Picture(flattened(image, "RGB"), None)
    opaque = image.convert("RGBA").getchannel("A").point(lambda alpha: 255 if alpha > 127 else 0)
    return Picture(flattened(image, "RGB"), None if mask is None and opaque.getextrema()[0] else opaque)


def whole_view(picture: Picture, size: int, dark: int) -> View:
    """All of the picture, centred on black."""
    pixels = _square(picture.image, (0, 0, *picture.image.size), size, Image.Resampling.BILINEAR)
    own = brightness(pixels) > dark
    return View(pixels, own, blank=not own.any())


def view_on_black(picture: Picture, size: int, dark: int) -> View:
    """As if the object had been photographed on black. A picture that was is left as it is."""
    found = picture.isolated(dark)
    if found is None:
        return _blank(size)
    area = found.frame
    if max(found.ground) <= dark and picture.mask is None:
        pixels = _square(picture.image, area, size, Image.Resampling.BILINEAR)
    else:
        if _longer_side(found.box) < _SMALL_SHARE * _longer_side(area):
            area = found.box
        pixels = _square(picture.image, area, size, Image.Resampling.BILINEAR)
        if picture.mask is None:  # else it has made the ground black already
            pixels = pixels * without_rim(_square_mask(found, area, size))[..., None]
    return View(pixels, brightness(pixels) > dark, blank=False)


def close_up(picture: Picture, size: int, dark: int) -> View:
    """The object fills the square, on one ground for all: a dark one, unless the object is dark itself."""
    found = picture.isolated(dark)
    if found is None:
        return _blank(size)
    pixels = _square(picture.image, found.box, size, Image.Resampling.BICUBIC)
    mask = _square_mask(found, found.box, size)
    if not mask.any():
        return _blank(size)
    is_dark = np.mean(brightness(pixels[mask]) <= dark) > 0.5
    ground = np.uint8(_LIGHT_GROUND if is_dark else _DARK_GROUND)
    return View(np.where(mask[..., None], pixels, ground), without_rim(mask), blank=False)


def _read_mask(source: ImageLike, size: tuple[int, int]) -> Image.Image:
    """Its brighter pixels are the object's, whether they are 1 or 255."""
    try:
        mask = read_image(source, "L")
    except UnusableImage as error:
        raise UnusableImage(f"its mask is unusable: {error}") from error
    if mask.size != size:
        raise UnusableImage(f"it has {size[0]}x{size[1]} pixels, but its mask has {mask.width}x{mask.height}")
    values = np.asarray(mask)
    return Image.fromarray((values > values.max() // 2).astype(np.uint8) * 255)


def _blank(size: int) -> View:
    return View(np.zeros((size, size, 3), np.uint8), np.zeros((size, size), bool), blank=True)


def _longer_side(box: Box) -> int:
    left, top, right, bottom = box
    return max(right - left, bottom - top)


def _place(box: Box, area: Box, size: int) -> Box:
    """Where a box inside the area lies, once the area is scaled to fit the square and centred."""
    scale = size / _longer_side(area)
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
