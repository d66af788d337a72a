"""How many bits of a deep image are in use. Cameras store 12 bits in files of 16, and do not say so."""

import numpy as np

_WHITES = (1, 255, 4095, 65535)
_MOST_HOT_SHARE, _MOST_HOT_IN_A_SMALL_IMAGE = 0.002, 4


def white_level(values: np.ndarray) -> int | None:
    """The least that holds all pixels but the hot ones, or None if none does."""
    for white in _WHITES:
        above = values > white
        if not above.any() or _are_hot_pixels(above):
            return white
    return None


def _are_hot_pixels(above: np.ndarray) -> bool:
    """They are few, and nowhere fill three by three pixels, as a small bright object would."""
    if np.count_nonzero(above) > max(_MOST_HOT_SHARE * above.size, _MOST_HOT_IN_A_SMALL_IMAGE) or above.all():
        return False
    across = above[:, :-2] & above[:, 1:-1] & above[:, 2:]
    return not (across[:-2] & across[1:-1] & across[2:]).any()
