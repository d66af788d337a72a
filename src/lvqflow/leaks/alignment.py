"""The distance between two small pictures after one is turned, shifted and zoomed onto the other.

The best of a list of warps gives the start, which Lucas & Kanade's (1981) steps refine.
"""

from functools import cache
from itertools import product

import numpy as np

_CANDIDATES = 24
_RADIUS = 0.75  # of the disc that is compared, where the picture reaches from -1 to 1
_COARSE, _FINE = 7, 12  # points across it
_STEPS = 5
_COMPARED = 0.8  # the share of the points that fit best; the rest may be covered, or filled in
_AT_ONCE = 8


class Aligner:
    """`pictures` has the shape (pictures, side, side, channels)."""

    def __init__(self, pictures: np.ndarray) -> None:
        self._pictures = pictures.astype(np.float32)
        parts = np.array_split(np.arange(len(pictures)), len(pictures) // 1024 + 1)
        self._coarse = np.concatenate([_unit(self._at(part[:, None], _disc(_COARSE)[:, :2])) for part in parts])

    def nearest(self, queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each, the shares of variance that its nearest leave unexplained, in rising order, and their numbers."""
        found = [self._nearest(part) for part in np.array_split(queries, len(queries) // _AT_ONCE + 1) if len(part)]
        distances, nearest = map(np.concatenate, zip(*found, strict=True))
        order = np.argsort(distances, axis=1)
        return np.take_along_axis(distances, order, axis=1), np.take_along_axis(nearest, order, axis=1)

    def _nearest(self, queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        warps, count = _starts(), min(_CANDIDATES, len(self._coarse) - 1)
        warped = _unit(self._at(queries[:, None, None], _disc(_COARSE) @ warps))
        correlations = (warped.reshape(-1, warped.shape[-1]) @ self._coarse.T).reshape(len(queries), len(warps), -1)
        best, own = correlations.max(axis=1), np.arange(len(queries))
        best[own, queries] = -np.inf
        nearest = np.argpartition(-best, count - 1, axis=1)[:, :count]
        starts = warps[correlations[own[:, None], :, nearest].argmax(axis=2)]
        distances = self._unexplained(queries.repeat(count), nearest.ravel(), starts.reshape(-1, 3, 2))
        return distances.reshape(-1, count), nearest

    def _unexplained(self, moved: np.ndarray, fixed: np.ndarray, warps: np.ndarray) -> np.ndarray:
        """Inverse compositional steps (Baker & Matthews 2004), which also fit the brightness and the contrast."""
        points, step = _disc(_FINE), 1 / self._pictures.shape[1]
        target = self._at(fixed[:, None], points[:, :2])
        slopes = [
            (self._at(fixed[:, None], points[:, :2] + by) - self._at(fixed[:, None], points[:, :2] - by)) / (2 * step)
            for by in step * np.eye(2, dtype=np.float32)
        ]
        mean = target.mean(axis=(1, 2), keepdims=True)
        scale = np.maximum((target - mean).std(axis=(1, 2), keepdims=True), 1)
        changes = [slope / scale * points[:, axis, None] for axis in range(3) for slope in slopes]
        basis = np.stack([*changes, (target - mean) / scale, np.ones_like(target)], axis=1).reshape(len(fixed), 8, -1)
        weights, least = np.ones(target.shape[:2], np.float32), np.ones(len(fixed), np.float32)
        kept, ridge = int(_COMPARED * len(points)), np.diag(np.array([1] * 6 + [1e-3] * 2, np.float32))
        for _ in range(_STEPS):
            seen = self._at(moved[:, None], points @ warps)
            values = _unit(seen)[..., None] * np.float32(np.sqrt(basis.shape[2]))
            weighted = basis * weights.repeat(target.shape[2], axis=1)[:, None]
            fit = np.linalg.solve(weighted @ basis.swapaxes(1, 2) + ridge, weighted @ values)
            gain = np.maximum(fit[:, 6], 0.3)
            errors = ((values - basis.swapaxes(1, 2) @ fit).reshape(seen.shape) ** 2).mean(axis=2) / gain**2
            best_points = np.partition(errors, kept, axis=1)
            least = np.minimum(least, best_points[:, :kept].mean(axis=1))
            weights = 1 / (1 + (errors / (best_points[:, kept, None] + 1e-6)) ** 2)
            back = np.eye(3, 2, dtype=np.float32) - np.clip(fit[:, :6, 0] / gain, -0.2, 0.2).reshape(-1, 3, 2)
            warps = back @ warps[:, :2] + np.eye(3, dtype=np.float32)[:, 2:] * warps[:, 2:]
        return least

    def _at(self, pictures: np.ndarray, places: np.ndarray) -> np.ndarray:
        """Bilinear. Beyond its edge, a picture stays as it is there."""
        side = self._pictures.shape[1]
        pixels = self._pictures.reshape(-1, self._pictures.shape[3])
        places = np.clip((places + 1) * (side / 2) - 0.5, 0, side - 1.001)
        corner = places.astype(np.intp)
        rest = places - corner.astype(np.float32)
        first, down, right = (pictures * side + corner[..., 0]) * side + corner[..., 1], rest[..., :1], rest[..., 1:]
        upper, lower = (
            pixels.take(row, axis=0) * (1 - right) + pixels.take(row + 1, axis=0) * right
            for row in (first, first + side)
        )
        return upper * (1 - down) + lower * down


def _unit(values: np.ndarray) -> np.ndarray:
    """The last two axes as one, with a mean of 0 and a length of 1."""
    flat = values.reshape(*values.shape[:-2], -1)
    flat = flat - flat.mean(axis=-1, keepdims=True)
    return flat / np.maximum(np.linalg.norm(flat, axis=-1, keepdims=True), 1)


@cache
def _disc(across: int) -> np.ndarray:
    """Rows of (down, right, 1), which a warp of shape (3, 2) multiplies."""
    steps = np.linspace(-_RADIUS, _RADIUS, across)
    return np.array([(y, x, 1) for y, x in product(steps, steps) if np.hypot(y, x) <= 1.1 * _RADIUS], np.float32)


@cache
def _starts() -> np.ndarray:
    shifts = list(product((-0.2, 0, 0.2), repeat=2))
    poses = [*product((-15, 0, 15), (0.8, 1, 1.25), shifts), *product((-30, 30), [1], shifts)]
    poses += product(range(45, 330, 15), [1], [(0, 0)])
    warps = []
    for (angle, zoom, shift), mirror in product(poses, (1, -1)):
        cos, sin = zoom * np.cos(np.radians(angle)), zoom * np.sin(np.radians(angle))
        warps.append([(cos, -sin), (mirror * sin, mirror * cos), shift])
    return np.array(warps, np.float32)
