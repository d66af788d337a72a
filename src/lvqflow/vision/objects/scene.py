"""Taking an object off a cluttered desk, by what has changed since the desk was empty. And its outline."""

import numpy as np
from PIL import Image
from scipy import ndimage

from lvqflow.vision.objects.isolation import Box, Ground, Isolated, border_of, brightness, large_pieces, mask_image
from lvqflow.vision.reading import UnusableImage

_SIDE = 240  # both pictures are scaled down to it, which also averages their noise
_LEAST_CHANGE = 14  # grey levels, in the channel that differs most
_NOISE_ALLOWANCE = 3  # times the usual change along the border
_SHAKE = 3  # pixels of the small picture: the side of the square within which the ground may have moved
_DARKEST_SHADOW = 0.65
_DARK_OFFSET = 8  # it keeps the ratio of two dark pixels in bounds
_MOST_GAIN = 2
_FAINT, _FAINT_REACH, _GAP = 0.4, 12, 3  # a share of the tolerance, and two distances in the small picture
_LEAST_SHARE, _MOST_SHARE = 0.003, 0.85  # of the picture
_PIECE_SHARE, _HOLE_SHARE = 0.1, 0.02  # of the object
_FILLED_SHARE = 0.25  # of a hole
_OUTLINE_SIDE, _OUTLINE_TOLERANCE = 120, 0.6
_MOVED = (
    "nearly all of it differs from the empty scene; if the camera or the light has changed, capture the scene again"
)


def changed_mask(picture: Image.Image, empty: Image.Image, area: Box) -> np.ndarray:
    """Where the object is, within that area of an RGB picture. All false if the scene is still empty."""
    if picture.size != empty.size:
        raise UnusableImage("its size is not that of the empty scene; capture the scene again")
    now, before, is_whole = _small(picture), _small(empty), area == (0, 0, *picture.size)
    gain = _gain(now, before)  # from all of it, since an object may fill the area
    if not is_whole:
        now, before = _small(picture.crop(area)), _small(empty.crop(area))
    before = np.minimum(before * gain, 255)
    noise = float(np.quantile(brightness(np.abs(now - before))[border_of(now)], 0.4))
    tolerance = _LEAST_CHANGE + _NOISE_ALLOWANCE * min(noise, _LEAST_CHANGE / 2)

    least, most = (each(before, (_SHAKE, _SHAKE, 1)) for each in (ndimage.minimum_filter, ndimage.maximum_filter))
    change = brightness(np.maximum(least - now, now - most)) / tolerance
    if np.mean(change > 1) > _MOST_SHARE and is_whole:
        raise UnusableImage(_MOVED)
    lit = ~_is_shadow(now, before, tolerance)
    # A faint change counts beside a clear one, as where a white cup stands before a white wall.
    mask = ndimage.binary_dilation(
        _clear_pieces(lit & (change > 1)), iterations=_FAINT_REACH, mask=lit & (change > _FAINT)
    )
    small = mask_image(_without_gaps(mask, change > _FAINT))
    return np.asarray(small.resize((area[2] - area[0], area[3] - area[1]), Image.Resampling.BILINEAR)) > 127


def _small(picture: Image.Image) -> np.ndarray:
    return np.asarray(picture.reduce(max(1, round(max(picture.size) / _SIDE))), np.float32)


def _gain(now: np.ndarray, before: np.ndarray) -> np.ndarray:
    """Of each channel. A camera changes its exposure and white balance when an object comes in."""
    ratios = (now + _DARK_OFFSET) / (before + _DARK_OFFSET)
    first = np.median(ratios[border_of(now)], axis=0)
    ground = (brightness(np.abs(ratios / first - 1)) < 0.15) & (brightness(before) > 5 * _DARK_OFFSET)
    gain = np.median(now[ground] / np.maximum(before[ground], 1), axis=0) if ground.any() else first
    return np.clip(gain, 1 / _MOST_GAIN, _MOST_GAIN)


def _is_shadow(now: np.ndarray, before: np.ndarray, tolerance: float) -> np.ndarray:
    """The ground's own colour, somewhat darker."""
    shade = (now * before).sum(axis=2) / np.maximum((before**2).sum(axis=2), 1)
    is_same_colour = brightness(np.abs(now - shade[..., None] * before)) < tolerance / 2
    return is_same_colour & (shade > _DARKEST_SHADOW) & (shade < 1)


def _clear_pieces(mask: np.ndarray) -> np.ndarray:
    pieces, _ = ndimage.label(ndimage.binary_opening(_closed(mask, 1), np.ones((3, 3))))
    return large_pieces(pieces, _LEAST_SHARE * mask.size, _PIECE_SHARE)


def _without_gaps(mask: np.ndarray, differs: np.ndarray) -> np.ndarray:
    """A large hole stays if the ground shows through it, as through a handle."""
    mask = _closed(mask, _GAP)
    holes, _ = ndimage.label(ndimage.binary_fill_holes(mask) & ~mask)
    sizes = np.bincount(holes.ravel())
    is_object = (np.bincount(holes.ravel(), differs.ravel()) > _FILLED_SHARE * sizes) | (
        sizes < _HOLE_SHARE * mask.sum()
    )
    return mask | (is_object[holes] & (holes > 0))


def _closed(mask: np.ndarray, reach: int) -> np.ndarray:
    return ndimage.grey_closing(mask, 2 * reach + 1)


def outline(found: Isolated | None) -> list[np.ndarray]:
    """Closed lines of x and y, in the picture's pixels. There are none if the object was not told from its ground."""
    from skimage.measure import approximate_polygon, find_contours

    if found is None or found.ground is Ground.UNKNOWN:
        return []
    (left, top, right, bottom), mask = found.box, found.mask.copy()
    mask.thumbnail((_OUTLINE_SIDE, _OUTLINE_SIDE))
    scale = np.array([right - left, bottom - top]) / mask.size
    lines = find_contours(np.pad(np.asarray(mask), 1), 127.5)
    return [(approximate_polygon(line, _OUTLINE_TOLERANCE)[:, ::-1] - 0.5) * scale + (left, top) for line in lines]
