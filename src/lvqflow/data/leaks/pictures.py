"""Copies of pictures: saved again, scaled, mirrored, turned, shifted, cropped, partly covered, lighter or grey."""

import re
from functools import cache
from pathlib import PurePosixPath

import numpy as np
from PIL import Image

from lvqflow.core.samples import first_alike, joined
from lvqflow.data.leaks.alignment import Aligner
from lvqflow.data.leaks.copies import (
    CLEAR_JUMP,
    Jumps,
    Mapper,
    near_families,
    nearest_in,
    rife_families,
    room_for_copies,
)

SIDE = 16
ALIKE, ALL_BUT_THE_SAME = 0.1, 0.005  # the share of a thumbnail's variance that its copy may leave unexplained
_FLAT_WITHIN, _GREY_WITHIN = 8, 2  # grey levels
_ROUNDING = 2e-5  # of 8 bits and float32, as such a share
_FREQUENCIES = 5
_AT_ONCE = 128
_PROMISING = 0.45  # the coarse distance to the nearest picture, as a share of that to the last neighbour
_WARPS = [(0, 1), (-8, 1), (8, 1), (-16, 1), (16, 1), (0, 1.12), (0, 1.25)]  # degrees, and zoom
_MOST_FOR_WARPS = 10_000  # pictures
_LEAST_IN_A_GROUP, _MOST_IN_A_GROUP = 500, 20_000
_AUGMENTED = re.compile(r"(.+)\.rf\.[0-9a-f]{32}\.\w+")  # Roboflow's name for each version of one picture


def thumbnail(pixels: np.ndarray) -> np.ndarray:
    return np.asarray(Image.fromarray(pixels).resize((SIDE, SIDE), Image.Resampling.BILINEAR).convert("RGB"))


def picture_families(
    thumbnails: np.ndarray,
    digests: np.ndarray,
    labels: np.ndarray,
    paths: np.ndarray,
    tolerance: float = ALIKE,
    mapper: Mapper = map,
) -> np.ndarray:
    """For each picture, the first of its copies."""
    exact, everyone = first_alike(digests), np.arange(len(digests))
    distinct = np.flatnonzero((exact == everyone) & (np.ptp(thumbnails, axis=(1, 2, 3)) > _FLAT_WITHIN))
    is_grey = (np.ptp(thumbnails, axis=3).max(axis=(1, 2)) <= _GREY_WITHIN)[distinct]
    links = [(everyone, exact), (everyone, first_alike(_originals(paths, labels)))]
    if not is_grey.all():
        links.append((distinct, distinct[_near(thumbnails[distinct], labels[distinct], tolerance, mapper)]))
    if is_grey.any():
        greys = np.concatenate(
            [_grey(thumbnails[part]) for part in np.array_split(distinct, len(distinct) // 4096 + 1)]
        )
        links.append((distinct, distinct[_near(greys, labels[distinct], tolerance, mapper, is_grey)]))
    if tolerance >= ALIKE:
        known, room = _linked(len(digests), links), room_for_copies(labels)
        for some in _classes_in_groups(distinct, labels):
            search = Aligner(thumbnails[some, :, :, : 1 if is_grey.all() else 3], mapper).nearest
            links.append((some, some[rife_families(search, room[some], known[some], tolerance)]))
    return _linked(len(digests), links)


def _grey(thumbnails: np.ndarray) -> np.ndarray:
    return (thumbnails @ np.array([[0.299], [0.587], [0.114]], np.float32)).round().astype(np.uint8)


def _linked(count: int, links: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    return joined(count, *map(np.concatenate, zip(*links, strict=True)))


def _classes_in_groups(pictures: np.ndarray, labels: np.ndarray) -> list[np.ndarray]:
    """Augmented versions share a class, so a large set need not be searched as one."""
    in_order = pictures[np.argsort(labels[pictures], kind="stable")]
    cuts = [0]
    for start in np.unique(labels[in_order], return_index=True)[1]:
        if min(start - cuts[-1], len(pictures) - start) >= _LEAST_IN_A_GROUP:
            cuts.append(start)
    return [group for group in np.split(in_order, cuts[1:]) if 0 < len(group) <= _MOST_IN_A_GROUP]


def _originals(paths: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Such versions can differ beyond recognition. Two originals of one name can lie in different classes."""
    found = (_AUGMENTED.fullmatch(PurePosixPath(path).name) for path in paths.tolist())
    return np.array([f"{labels[row]}/{match[1]}" if match else str(row) for row, match in enumerate(found)])


def _near(
    thumbnails: np.ndarray, labels: np.ndarray, tolerance: float, mapper: Mapper, needed: np.ndarray | None = None
) -> np.ndarray:
    """Each pair must have one of the `needed` pictures, so that a thing in two colours is no copy."""

    def confirm(first: np.ndarray, second: np.ndarray, distances: np.ndarray) -> np.ndarray:
        return (distances < tolerance) & (True if needed is None else needed[first] | needed[second])

    parts = np.array_split(thumbnails, len(thumbnails) // 4096 + 1)
    places = np.concatenate([_spectrum(_standardised(part)) for part in parts])
    warps = _warps() if len(thumbnails) <= _MOST_FOR_WARPS else np.eye(SIDE**2, dtype=np.float32)[None]
    jumps = Jumps(CLEAR_JUMP, CLEAR_JUMP)
    return near_families(
        places, labels, lambda block: _search(_standardised(thumbnails[block]), warps), confirm, jumps, mapper
    )


@cache
def _window() -> np.ndarray:
    """A soft disc. Turning or shifting a picture fills its corners with something else."""
    x = np.linspace(-1, 1, SIDE, dtype=np.float32)
    return np.clip(3 * (1 - np.hypot(x, x[:, None])), 0, 1)


def _standardised(thumbnails: np.ndarray) -> np.ndarray:
    """With the channels first. Within the window, each has a mean of 0 and a length of 1."""
    pictures, weights = np.moveaxis(thumbnails, 3, 1).astype(np.float32, order="C"), _window() ** 2
    pictures -= (pictures * weights).mean(axis=(1, 2, 3), keepdims=True) / weights.mean()
    return pictures / np.sqrt(np.maximum((pictures**2 * weights).sum(axis=(1, 2, 3), keepdims=True), 1))


def _spectrum(pictures: np.ndarray) -> np.ndarray:
    """The sizes of the lowest cosines, in a form that mirroring and quarter turns leave alone."""
    waves = np.cos(np.pi / SIDE * np.outer(np.arange(_FREQUENCIES), np.arange(SIDE) + 0.5), dtype=np.float32)
    sizes = np.abs(waves @ (pictures * _window()) @ waves.T)
    upright, turned = sizes, sizes.swapaxes(2, 3)
    ordered = np.where(np.tri(_FREQUENCIES, dtype=bool), np.maximum(upright, turned), np.minimum(upright, turned))
    return ordered.reshape(len(pictures), pictures.shape[1] * _FREQUENCIES**2)


def _search(pictures: np.ndarray, warps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """By coarse correlation in the best of eight poses, and then by the tangent distance (Simard et al. 1993)."""
    windowed = pictures * _window()
    coarse = _in_all_poses(np.sum([windowed[:, :, top::2, left::2] for top in (0, 1) for left in (0, 1)], axis=0))
    coarse /= np.maximum(np.linalg.norm(coarse[0], axis=1, keepdims=True), 1e-6)
    correlations = coarse[0] @ coarse.swapaxes(1, 2)
    distances, nearest = nearest_in(1 - correlations.max(axis=0))
    promising, poses = np.flatnonzero(distances[:, 0] < _PROMISING * distances[:, -1]), _in_all_poses(windowed)
    distances[:] = 1
    for rows in np.array_split(promising, len(promising) // _AT_ONCE + 1) if len(promising) else ():
        others = poses[correlations[:, rows[:, None], nearest[rows]].argmax(axis=0), nearest[rows]]
        for warp in warps:
            warped = (pictures[rows].reshape(-1, SIDE**2) @ warp).reshape(-1, *pictures.shape[1:])
            unexplained = 1 - ((others @ _small_changes(warped)) ** 2).sum(axis=2)
            distances[rows] = np.clip(unexplained, _ROUNDING, distances[rows])
    order = np.argsort(distances, axis=1)
    return np.take_along_axis(distances, order, axis=1), np.take_along_axis(nearest, order, axis=1)


def _in_all_poses(pictures: np.ndarray) -> np.ndarray:
    """Shape (8, pictures, values): mirrored or not, in each quarter turn."""
    turns = [np.rot90(side, turn, axes=(2, 3)) for side in (pictures, pictures[..., ::-1]) for turn in range(4)]
    return np.array(turns).reshape(len(turns), len(pictures), -1)


@cache
def _warps() -> np.ndarray:
    """Matrices that turn and zoom a channel further than tangents reach."""
    from scipy.ndimage import map_coordinates

    centre, warps = (SIDE - 1) / 2, []
    for angle, zoom in _WARPS:
        cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
        places = (
            np.array([[cos, -sin], [sin, cos]]) / zoom @ (np.indices((SIDE, SIDE)).reshape(2, -1) - centre) + centre
        )
        # A pixel's spline is the product of its row's and its column's.
        down, across = ([map_coordinates(one, [axis], mode="nearest") for one in np.eye(SIDE)] for axis in places)
        warps.append(np.einsum("ip,jp->ijp", down, across).reshape(SIDE**2, SIDE**2))
    return np.array(warps, np.float32)


def _small_changes(pictures: np.ndarray) -> np.ndarray:
    """For each, orthonormal columns that span itself and its small affine changes."""
    down, right = np.gradient(pictures, axis=(2, 3))
    x = np.linspace(-1, 1, SIDE, dtype=np.float32)
    changes = [pictures, *(slope * by for slope in (down, right) for by in (1, x, x[:, None]))]
    spanning = (np.stack(changes, axis=1) * _window()).reshape(len(pictures), len(changes), -1)
    lengths, axes = np.linalg.eigh((spanning @ spanning.swapaxes(1, 2)).astype(float))
    return spanning.swapaxes(1, 2) @ (axes / np.sqrt(np.maximum(lengths, 1e-4))[:, None]).astype(np.float32)
