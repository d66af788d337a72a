"""How many bits of a deep image are in use, and how to get at all of them."""

import sys

import numpy as np
from PIL import ImageFile

from lvqflow.core.whites import Whites

_OTHER_BYTE = {"16B": "16L", "16L": "16B", "16N": "16B" if sys.byteorder == "little" else "16L"}
_GREY_WITH_ALPHA = "LA;16B"
_MOST_HOT_SHARE, _MOST_HOT_IN_A_SMALL_IMAGE = 0.002, 4


def white_level(values: np.ndarray, whites: Whites) -> int | None:
    """The least that holds all pixels but the hot ones, or None if none does."""
    for white in whites:
        above = values > white
        if not above.any() or _are_hot_pixels(above):
            return white
    return None


def has_deep_colour(image: ImageFile.ImageFile) -> bool:
    """Before it is loaded. Pillow keeps only the high bytes of such an image."""
    modes = ("RGB;16", "RGBA;16", "RGBX;16", _GREY_WITH_ALPHA)
    return image.format in ("PNG", "TIFF") and any(_raw_mode(tile.args).startswith(modes) for tile in image.tile)


def choose_low_bytes(image: ImageFile.ImageFile) -> list[int]:
    """Pillow has no mode for 16-bit colour. Told the wrong byte order, it loads the low bytes.

    Returns the channels in which those of red, green and blue will be.
    """
    is_grey = _raw_mode(image.tile[0].args) == _GREY_WITH_ALPHA  # it has no other byte order, but four bytes
    for position, tile in enumerate(image.tile):
        channels, _, order = _raw_mode(tile.args).partition(";")
        swapped = "RGBA" if is_grey else f"{channels};{_OTHER_BYTE[order]}"
        image.tile[position] = tile._replace(
            args=(swapped, *tile.args[1:]) if isinstance(tile.args, tuple) else swapped
        )
    return [1, 1, 1] if is_grey else [0, 1, 2]


def _raw_mode(args: object) -> str:
    return str(args[0] if isinstance(args, tuple) else args)


def _are_hot_pixels(above: np.ndarray) -> bool:
    """They are few, and nowhere fill three by three pixels, as a small bright object would."""
    if np.count_nonzero(above) > max(_MOST_HOT_SHARE * above.size, _MOST_HOT_IN_A_SMALL_IMAGE) or above.all():
        return False
    across = above[:, :-2] & above[:, 1:-1] & above[:, 2:]
    return not (across[:-2] & across[1:-1] & across[2:]).any()
