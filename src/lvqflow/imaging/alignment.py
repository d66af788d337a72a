"""Moving a picture so that its eyes land on set places."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter
from skimage.transform import SimilarityTransform, warp


def register(pixels: np.ndarray, eyes: np.ndarray, targets: np.ndarray, size: Sequence[int]) -> np.ndarray:
    """Turn, scale and shift a grey image so that `eyes` land on `targets`, both as rows of (x, y)."""
    width, height = size
    # As complex numbers, a similarity is z -> turn * z + shift. It maps the crop to the image.
    source, target = eyes @ (1, 1j), targets @ (1, 1j)
    turn = (source[1] - source[0]) / (target[1] - target[0])
    shift = source[0] - turn * target[0]
    sigma = max(0.0, (abs(turn) - 1) / 2)  # against aliasing, as in skimage.transform.resize

    # Smooth only the part of the image that the crop can see.
    corners = turn * np.array([0, width, 1j * height, width + 1j * height]) + shift
    margin = 4 * sigma + 2
    left, top = (max(0, int(axis.min() - margin)) for axis in (corners.real, corners.imag))
    right, bottom = (max(1, int(axis.max() + margin) + 1) for axis in (corners.real, corners.imag))
    part = gaussian_filter(pixels[top:bottom, left:right].astype(np.float32), sigma, mode="nearest")

    crop_to_part = SimilarityTransform(
        scale=abs(turn), rotation=np.angle(turn), translation=(shift.real - left, shift.imag - top)
    )
    crop = warp(part, crop_to_part, output_shape=(height, width), order=1, mode="edge", clip=False)
    return np.rint(crop).astype(np.uint8)
