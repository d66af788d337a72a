"""Random changes to training images, which leave their class as it is."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

_TURN, _LOG_ZOOM, _SHIFT = np.radians(15), 0.18, 0.08  # at most; the shift is a share of the side
_COVERED_SHARE, _COVER_SIDES = 0.3, (0.2, 0.5)


def augmented(images: Tensor, rng: np.random.Generator, strength: float, mirror: bool) -> Tensor:
    """Each is turned, zoomed, shifted and perhaps mirrored, and some get a rectangle covered."""
    count, _, height, width = images.shape
    angle, log_zoom, right, down = strength * rng.uniform(-1, 1, (4, count))
    cos, sin = np.exp(_LOG_ZOOM * log_zoom) * np.array([np.cos(_TURN * angle), np.sin(_TURN * angle)])
    side = rng.choice([-1, 1], count) if mirror else np.ones(count)
    # The grid runs from -1 to 1 both ways, so a turn has to allow for the proportions.
    to_x = [side * cos, -sin * height / width, 2 * _SHIFT * right]
    to_y = [side * sin * width / height, cos, 2 * _SHIFT * down]
    warps = torch.tensor(np.array([to_x, to_y]).transpose(2, 0, 1), dtype=torch.float32)
    grid = functional.affine_grid(warps, list(images.shape), align_corners=False)
    moved = functional.grid_sample(images, grid, padding_mode="border", align_corners=False)

    is_covered = rng.random(count) < strength * _COVERED_SHARE
    cover = is_covered[:, None, None] & _stripes(rng, count, height)[:, :, None] & _stripes(rng, count, width)[:, None]
    return moved.masked_fill(torch.tensor(cover[:, None]), 0)


def _stripes(rng: np.random.Generator, count: int, length: int) -> np.ndarray:
    centres, sides = rng.random((count, 1)), rng.uniform(*_COVER_SIDES, (count, 1))
    return np.abs(np.linspace(0, 1, length) - centres) < sides / 2
