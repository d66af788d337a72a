"""Finding the object in a picture: by its mask, or else against a plain ground and inside a plain frame."""

import math
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

_PLAIN_SHARE = 0.6  # of the border, which the object may touch
_FIRST_TOLERANCE, _LEAST_TOLERANCE = 40, 10  # grey levels, in the channel that differs most
_MOST_NOISE = 12
_QUIET_SHARE = 0.8  # of a dark ground's pixels have to be below the limit
_FITTED_PIXELS = 1000
_LEAST_PIXELS = 9
_SPECK_SHARE = 0.02  # of the largest piece


Box = tuple[int, int, int, int]  # left, top, right, bottom
_SEARCH_SIDE = 192  # a larger picture is scaled down for the search
_MARGIN = 0.1  # of the object's size, for the second look
_MOST_FRAMES = 3  # one within the other
_RECTANGLE_SHARE = 0.995
_NEUTRAL_SPREAD = 20  # between a grey's channels


class Foreground(NamedTuple):
    mask: np.ndarray
    ground: np.ndarray  # its RGB colour


def foreground(pixels: np.ndarray, dark: int) -> Foreground | None:
    """None if the ground is not plain. On a dark one, the object is all that has a channel above `dark`."""
    border = border_of(pixels)
    colour = np.median(pixels[border], axis=0)
    if _is_dark(brightness(pixels[border]), dark):
        return Foreground(_without_specks(brightness(pixels) > dark), colour)

    ground = border & (brightness(np.abs(pixels - colour.astype(np.float32))) <= _FIRST_TOLERANCE)
    for _ in range(2):  # the border alone tells little of the light in the middle
        if not ground.any():
            return None
        deviation = _deviation_from_smooth(pixels, ground)
        noise = float(np.median(deviation[ground]))
        ground = deviation <= _LEAST_TOLERANCE + 3 * noise
    if noise > _MOST_NOISE or ground[border].mean() < _PLAIN_SHARE:
        return None

    # An enclosed patch has to match closely: it may be the hole of a handle, or a white label.
    patches, count = ndimage.label(ground)
    sizes = np.bincount(patches.ravel(), minlength=count + 1)
    is_ground = np.bincount(patches.ravel(), deviation.ravel(), count + 1) <= sizes * (1 + 1.5 * noise)
    is_ground[patches[border]] = True
    is_ground[0] = False
    return Foreground(_without_specks(~is_ground[patches]), colour)


def border_of(pixels: np.ndarray) -> np.ndarray:
    """A mask of the outermost pixels."""
    border = np.ones(pixels.shape[:2], bool)
    border[1:-1, 1:-1] = False
    return border


def brightness(pixels: np.ndarray) -> np.ndarray:
    """The largest of the three channels."""
    return np.maximum(np.maximum(pixels[..., 0], pixels[..., 1]), pixels[..., 2])


def without_rim(mask: np.ndarray) -> np.ndarray:
    """The rim's pixels are mixed with the ground's colour. A thin object keeps them."""
    inner = ndimage.binary_erosion(mask, border_value=1)
    return inner if 2 * inner.sum() >= mask.sum() else mask


def _is_dark(border: np.ndarray, dark: int) -> bool:
    """Not if the ground's own noise reaches above the limit."""
    ground = border[border <= np.median(border) + _LEAST_TOLERANCE]
    return bool(np.mean(border <= dark) >= _PLAIN_SHARE and np.mean(ground <= dark) >= _QUIET_SHARE)


def _deviation_from_smooth(pixels: np.ndarray, ground: np.ndarray) -> np.ndarray:
    """Each pixel's, from the slope and the vignette that fit the ground's pixels best."""
    height, width = ground.shape
    y, x = np.meshgrid(*(np.linspace(-1, 1, side, dtype=np.float32) for side in (height, width)), indexing="ij")
    terms = np.stack([np.ones_like(x), x, y, x**2 + y**2], axis=-1).reshape(-1, 4)
    values, known = pixels.reshape(-1, 3).astype(np.float32), np.flatnonzero(ground)
    known = known[:: 1 + len(known) // _FITTED_PIXELS]
    weights = np.linalg.lstsq(terms[known], values[known])[0]
    return brightness(np.abs(values - terms @ weights)).reshape(height, width)


def _without_specks(mask: np.ndarray) -> np.ndarray:
    pieces, _ = ndimage.label(mask, structure=np.ones((3, 3)))
    return large_pieces(pieces, _LEAST_PIXELS, _SPECK_SHARE)


def large_pieces(pieces: np.ndarray, least_pixels: float, share_of_largest: float) -> np.ndarray:
    """The mask of those that reach both sizes. The pieces are numbered from 1."""
    sizes = np.bincount(pieces.ravel())
    sizes[0] = 0
    return (sizes >= max(least_pixels, share_of_largest * sizes.max()))[pieces]


def mask_image(mask: np.ndarray) -> Image.Image:
    return Image.fromarray(mask.astype(np.uint8) * 255)


class Ground(Enum):
    DARK = auto()
    PLAIN = auto()
    MASKED = auto()
    UNKNOWN = auto()  # so the whole picture counts as the object


@dataclass(frozen=True)
class Isolated:
    """`mask` is a white on black image of the part `box` of the picture, which is tight round the object."""

    box: Box
    mask: Image.Image
    ground: Ground
    frame: Box  # the inside of the picture's frame, or else the whole picture


def by_mask(mask: Image.Image) -> Isolated | None:
    """None if the mask is empty."""
    box = mask.getbbox()
    return Isolated(box, mask.crop(box), Ground.MASKED, (0, 0, *mask.size)) if box else None


def against_ground(picture: Image.Image, dark: int) -> Isolated | None:
    """None if there is nothing but the ground."""
    frame = (0, 0, *picture.size)
    found = _search(picture, frame, dark)
    if found is None:
        return Isolated(frame, Image.new("L", (1, 1), 255), Ground.UNKNOWN, frame)
    if not found.mask.any():
        return None
    area, found = _closer_look(picture, frame, found, dark)
    isolated = _isolated(found, area, frame, dark)
    for _ in range(_MOST_FRAMES):
        if not _is_rectangle(found.mask):
            break
        frame = _box_of(found.mask, area, inset=1)
        inner = _search(picture, frame, dark)
        if inner is None or not inner.mask.any():
            break
        area, found = _closer_look(picture, frame, inner, dark)
        # A rectangle on a coloured one is more likely a box with a label than an object in a frame.
        if np.ptp(found.ground) <= _NEUTRAL_SPREAD or not _is_rectangle(found.mask):
            isolated = _isolated(found, area, frame, dark)
    return isolated


def longer_side(box: Box) -> int:
    left, top, right, bottom = box
    return max(right - left, bottom - top)


def _isolated(found: Foreground, area: Box, frame: Box, dark: int) -> Isolated:
    mask = mask_image(_tight(found.mask))
    return Isolated(_box_of(found.mask, area), mask, Ground.DARK if found.ground.max() <= dark else Ground.PLAIN, frame)


def _search(picture: Image.Image, area: Box, dark: int) -> Foreground | None:
    left, top, right, bottom = area
    if min(right - left, bottom - top) < 3:
        return None
    return foreground(np.asarray(picture.reduce(_reduction(area), area)), dark)


def _reduction(area: Box) -> int:
    return math.ceil(longer_side(area) / _SEARCH_SIDE)


def _closer_look(picture: Image.Image, area: Box, found: Foreground, dark: int) -> tuple[Box, Foreground]:
    """A small object has few pixels in the first search."""
    box = _box_of(found.mask, area)
    (left, top, right, bottom), margin = box, math.ceil(_MARGIN * longer_side(box))
    near = (
        max(left - margin, area[0]),
        max(top - margin, area[1]),
        min(right + margin, area[2]),
        min(bottom + margin, area[3]),
    )
    if 2 * _reduction(near) <= _reduction(area):
        again = _search(picture, near, dark)
        if again is not None and again.mask.any():
            return near, again
    return area, found


def _extent(mask: np.ndarray) -> Box:
    columns, rows = np.flatnonzero(mask.any(axis=0)), np.flatnonzero(mask.any(axis=1))
    return int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1


def _tight(mask: np.ndarray) -> np.ndarray:
    left, top, right, bottom = _extent(mask)
    return mask[top:bottom, left:right]


def _box_of(mask: np.ndarray, area: Box, inset: int = 0) -> Box:
    """In the picture's pixels, for the mask of a search in `area`."""
    (left, top, right, bottom), scale = _extent(mask), _reduction(area)
    return (
        area[0] + scale * (left + inset),
        area[1] + scale * (top + inset),
        min(area[0] + scale * (right - inset), area[2]),
        min(area[1] + scale * (bottom - inset), area[3]),
    )


def _is_rectangle(mask: np.ndarray) -> bool:
    """By its outline, a pixel further in, since the outermost pixels are mixed."""
    inner = _tight(mask)[1:-1, 1:-1]
    if not inner.size:
        return False
    return bool(np.concatenate([inner[0], inner[-1], inner[:, 0], inner[:, -1]]).mean() >= _RECTANGLE_SHARE)
