"""Choosing the parts detectors, from training objects only."""

import logging
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from lvqflow.core.fingerprint import digest
from lvqflow.core.progress import progress
from lvqflow.features import objects, parts, sift
from lvqflow.imaging.views import read_view
from lvqflow.runtime.cache import Cache
from lvqflow.runtime.workers import Workers
from lvqflow.store import hdf5
from lvqflow.store.digests import require_unchanged

log = logging.getLogger(__name__)
Settings = Mapping[str, Any]
_BLOCK_VIEWS = 256


def select_parts(
    views: str, detectors: str, features: Settings, selection: Settings, seed: int, workers: Workers
) -> None:
    table, metadata = hdf5.read(views, "views")
    rng, rows = np.random.default_rng(seed), list[int]()
    for name in np.unique(table["object"][table["training"]]):
        own = np.flatnonzero(table["object"] == name)
        count = min(len(own), selection["views_per_object"])
        rows += own[((np.arange(count) + rng.random()) * len(own) / count).astype(int)].tolist()  # evenly spread
    digests, owners = table["digest"][rows].tolist(), table["object"][rows]
    targets = table["T"][rows][:, np.array(metadata["groups"]) == "shape"]

    store, key = (
        Cache("parts", choose_detectors, [features, selection, seed]),
        digest(digests, owners.tolist(), targets.tolist()),
    )
    if not (record := store.get([key]).get(key)):
        files = [str(Path(file).absolute()) for file in table["file"][rows]]
        record = choose_detectors(files, owners, targets, features, selection, seed, workers)
        for file, content in zip(files, digests, strict=True):
            require_unchanged(file, content)
        store.add({key: record})
        log.info("parts: chose %d detectors from %d views", len(record["detectors"]), len(rows))
    hdf5.write(detectors, "detectors", record, {"features": features})


def choose_detectors(
    files: list[str],
    owners: np.ndarray,
    targets: np.ndarray,
    features: Settings,
    selection: Settings,
    seed: int,
    workers: Workers,
) -> hdf5.Arrays:
    """The detectors, their thresholds, and a patch that shows each. Descriptors are computed twice, not stored."""
    share = -(-selection["candidates"] // len(files))
    tasks = [(file, [seed, number]) for number, file in enumerate(files)]
    found = workers.map(partial(_candidates, features, selection["clusters"], share), tasks)
    sources = np.repeat(owners, [len(centres) for centres, _ in found])
    drawn = np.random.default_rng(seed).permutation(len(sources))[: selection["candidates"]]
    candidates, patches = (np.concatenate(column)[drawn] for column in zip(*found, strict=True))

    respond, starts = partial(_responses, features, candidates), range(0, len(files), _BLOCK_VIEWS)
    blocks = progress("scoring candidates", len(starts), starts, "block")
    responses = np.vstack([workers.map(respond, files[start : start + _BLOCK_VIEWS]) for start in blocks])
    chosen, thresholds = parts.choose(responses, targets, owners[:, None] != sources[drawn], selection["detectors"])
    return {"detectors": candidates[chosen], "thresholds": thresholds, "patches": patches[chosen]}


def _candidates(
    features: Settings, clusters: int, share: int, task: tuple[str, list[int]]
) -> tuple[np.ndarray, np.ndarray]:
    """A random share of one view's cluster centres, and the patch that matches each best."""
    pixels, rng = read_view(task[0], features["size"]), np.random.default_rng(task[1])
    descriptors = objects.descriptors(pixels, features)
    centres = rng.permutation(parts.cluster_centres(descriptors, clusters, rng))[:share]
    grid, side = sift.grid(features["size"], features["step"]), sift.CELLS * features["cell"]
    rows, columns = np.divmod(np.argmax(descriptors @ centres.T, axis=0), len(grid))
    padded = np.pad(pixels, ((side // 2,) * 2, (side // 2,) * 2, (0, 0)))
    patches = [padded[y : y + side, x : x + side] for y, x in zip(grid[rows], grid[columns], strict=True)]
    return centres, np.array(patches, np.uint8).reshape(-1, side, side, 3)


def _responses(features: Settings, candidates: np.ndarray, file: str) -> np.ndarray:
    return objects.responses(objects.descriptors(read_view(file, features["size"]), features), candidates)
