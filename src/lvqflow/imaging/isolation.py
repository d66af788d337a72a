"""Finding the object in a picture: by its mask, or else against a plain ground and inside a plain frame."""

import math
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from PIL import Image

from lvqflow.features.foreground import Foreground, foreground

Box = tuple[int, int, int, int]  # left, top, right, bottom
_SEARCH_SIDE = 192  # a larger picture is scaled down for the search
_MARGIN = 0.1  # of the object's size, for the second look
_MOST_FRAMES = 3  # one within the other
_RECTANGLE_SHARE = 0.995
_NEUTRAL_SPREAD = 20  # between a grey's channels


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
    mask = Image.fromarray(_tight(found.mask).astype(np.uint8) * 255)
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
