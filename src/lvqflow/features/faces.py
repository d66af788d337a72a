"""A feature set for registered faces: LBP histograms, HOG, or both side by side."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lvqflow.features.lbp import N_BINS, lbp_histograms, region_boxes

_HOG_DIRECTIONS, _HOG_BLOCK = 9, 2
Settings = Mapping[str, Any]


def face_features(crop: np.ndarray, settings: Settings) -> np.ndarray:
    """Plain LBP gives whole counts. With `root` or HOG, each part is scaled to length 1, so all weigh the same."""
    parts = [lbp_histograms(crop[None], settings["overlap"], r, grid=settings["grid"])[0] for r in _radii(settings)]
    if settings["root"]:
        parts = [np.sqrt(part) for part in parts]
    if cell := settings["hog_cell"]:
        from skimage.feature import hog

        parts.append(hog(crop, _HOG_DIRECTIONS, (cell, cell), (_HOG_BLOCK, _HOG_BLOCK)))
    if settings["root"] or cell:
        parts = [(part / (np.linalg.norm(part) or 1)).astype(np.float32) for part in parts]
    return np.concatenate(parts)


def pixel_map(values: np.ndarray, size: list[int], settings: Settings) -> np.ndarray:
    """Spread one value per feature evenly over that feature's region of the crop. The total stays the same."""
    width, height = size
    regions = [(box, N_BINS) for box in region_boxes(width, height, settings["grid"], settings["overlap"])]
    regions *= len(_radii(settings))
    if cell := settings["hog_cell"]:
        side = _HOG_BLOCK * cell
        corners = [(x, y) for y in range(0, height - side + 1, cell) for x in range(0, width - side + 1, cell)]
        regions += [((x, y, x + side, y + side), _HOG_DIRECTIONS * _HOG_BLOCK**2) for x, y in corners]
    image, start = np.zeros((height, width)), 0
    for (left, top, right, bottom), length in regions:
        image[top:bottom, left:right] += values[start : start + length].sum() / ((bottom - top) * (right - left))
        start += length
    return image


def _radii(settings: Settings) -> list[int]:
    return np.ravel(settings["radius"]).astype(int).tolist()
