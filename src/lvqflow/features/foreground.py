"""Telling an object's pixels from a plain ground, which is known by the picture's border."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

_PLAIN_SHARE = 0.6  # of the border, which the object may touch
_FIRST_TOLERANCE, _LEAST_TOLERANCE = 40, 10  # grey levels, in the channel that differs most
_MOST_NOISE = 12
_QUIET_SHARE = 0.8  # of a dark ground's pixels have to be below the limit
_FITTED_PIXELS = 1000
_LEAST_PIXELS = 9
_SPECK_SHARE = 0.02  # of the largest piece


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
    sizes = np.bincount(pieces.ravel())
    sizes[0] = 0
    return (sizes >= max(_LEAST_PIXELS, _SPECK_SHARE * sizes.max()))[pieces]
