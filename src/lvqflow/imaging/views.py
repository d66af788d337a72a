"""From a picture of an object to a square of a set size, and the pixels in it that are the object's."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from lvqflow.features.foreground import brightness, without_rim
from lvqflow.imaging.isolation import Box, Ground, Isolated, against_ground, by_mask, longer_side
from lvqflow.imaging.masks import Picture

_DARK_GROUND, _LIGHT_GROUND = 25, 200
_VISIBLE_STEP = 35  # grey levels
_SMALL_SHARE = 0.5  # of the picture's longer side


@dataclass(frozen=True)
class View:
    pixels: np.ndarray  # (size, size, 3)
    own: np.ndarray  # (size, size): true where a pixel counts for the object's colour
    isolated: bool  # false if the ground was not told from the object

    @property
    def blank(self) -> bool:
        """It shows nothing but a ground."""
        return not self.own.any()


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
        return View(pixels, brightness(pixels) > dark, isolated=found.ground is Ground.DARK)
    area = found.box if longer_side(found.box) < _SMALL_SHARE * longer_side(found.frame) else found.frame
    pixels, mask = _square(picture.image, area, size, Image.Resampling.BILINEAR), _square_mask(found, area, size)
    if found.ground is Ground.PLAIN:
        mask = without_rim(mask)
        pixels = pixels * mask[..., None]
    if _is_dark(pixels[mask], dark):
        pixels = np.where(mask[..., None], np.maximum(pixels, min(dark + _VISIBLE_STEP, 255)), pixels)
    return View(pixels, brightness(pixels) > dark, isolated=True)


def close_up(picture: Picture, size: int, dark: int) -> View:
    """The object fills the square, on one ground for all: a dark one, unless the object is dark itself."""
    found = _isolated(picture, dark)
    if found is None:
        return _blank(size)
    pixels = _square(picture.image, found.box, size, Image.Resampling.BICUBIC)
    mask = _square_mask(found, found.box, size)
    ground = np.uint8(_LIGHT_GROUND if _is_dark(pixels[mask], dark) else _DARK_GROUND)
    return View(np.where(mask[..., None], pixels, ground), without_rim(mask), found.ground is not Ground.UNKNOWN)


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
