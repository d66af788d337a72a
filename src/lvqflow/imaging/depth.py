"""How many bits of a deep image are in use. Cameras store 12 bits in files of 16, and do not say so."""

import sys

import numpy as np
from PIL import ImageFile

_OTHER_BYTE = {"16B": "16L", "16L": "16B", "16N": "16B" if sys.byteorder == "little" else "16L"}
_WHITES = (1, 255, 4095, 65535)
_MOST_HOT_SHARE, _MOST_HOT_IN_A_SMALL_IMAGE = 0.002, 4


def white_level(values: np.ndarray) -> int | None:
    """The least that holds all pixels but the hot ones, or None if none does."""
    for white in _WHITES:
        above = values > white
        if not above.any() or _are_hot_pixels(above):
            return white
    return None


def has_deep_colour(image: ImageFile.ImageFile) -> bool:
    """Before it is loaded. Pillow keeps only the high bytes of such an image."""
    return image.format in ("PNG", "TIFF") and any(_raw_mode(tile.args).startswith("RGB;16") for tile in image.tile)


def choose_low_bytes(image: ImageFile.ImageFile) -> None:
    """Pillow has no mode for 16-bit colour. Told the wrong byte order, it loads the low bytes."""
    for position, tile in enumerate(image.tile):
        swapped = "RGB;" + _OTHER_BYTE[_raw_mode(tile.args).removeprefix("RGB;")]
        image.tile[position] = tile._replace(
            args=(swapped, *tile.args[1:]) if isinstance(tile.args, tuple) else swapped
        )


def _raw_mode(args: object) -> str:
    return str(args[0] if isinstance(args, tuple) else args)


def _are_hot_pixels(above: np.ndarray) -> bool:
    """They are few, and nowhere fill three by three pixels, as a small bright object would."""
    if np.count_nonzero(above) > max(_MOST_HOT_SHARE * above.size, _MOST_HOT_IN_A_SMALL_IMAGE) or above.all():
        return False
    across = above[:, :-2] & above[:, 1:-1] & above[:, 2:]
    return not (across[:-2] & across[1:-1] & across[2:]).any()
