"""Choosing the parts detectors, from training objects only."""

import logging
import math
from functools import partial

import numpy as np

from lvqflow.core.fingerprint import digest, source_digest
from lvqflow.core.objects import SHAPE, ViewFile, ViewRows, Views
from lvqflow.core.progress import progress
from lvqflow.extractors.colour_parts import ColourAndParts, PartSelection
from lvqflow.extractors.object_table import ChosenParts, Detectors
from lvqflow.extractors.view_registry import AnyViewExtractor
from lvqflow.features import objects, parts, sift
from lvqflow.formats.object_table import CHOSEN_PARTS
from lvqflow.runtime.cache import Arrays, Cache, stack
from lvqflow.runtime.workers import Workers
from lvqflow.store import work_files
from lvqflow.studies.lifelong.views import read_view
from lvqflow.studies.white_level import white_of_files

log = logging.getLogger(__name__)
_BLOCK_VIEWS = 256


def select_parts(
    views: str,
    detectors: str,
    extractor: AnyViewExtractor,
    selection: PartSelection,
    seed: int,
    workers: Workers,
    cache: Cache,
) -> None:
    given = work_files.read(views, Views)
    training = given.rows.training
    whites = white_of_files(given.file[training].tolist(), given.digest[training].tolist(), workers, cache)
    if not isinstance(extractor, ColourAndParts):
        no_patches = np.empty((0, 0, 0, 3), np.uint8)
        CHOSEN_PARTS.write(detectors, ChosenParts(Detectors.ready(extractor, whites), no_patches))
        return
    rows = _spread_views(given.rows, selection.views_per_object, seed)
    digests, owners = [given.key(row) for row in rows], given.rows.object[rows]
    targets = given.rows.T[rows][:, given.rows.in_group(SHAPE)]

    shelf = cache.shelf("parts", source_digest(__file__), extractor.fingerprint(), selection.as_config(), seed)
    key = digest(digests, owners.tolist(), targets.tolist(), whites)
    record = shelf.get([key]).get(key)
    if record is None:
        files = [given.files(row, whites) for row in rows]
        record = fresh = choose_detectors(files, owners, targets, extractor, selection, seed, workers)
        shelf.add([key], stack([fresh]))
        log.info("parts: chose %d detectors from %d views", len(fresh["detectors"]), len(rows))
    vectors, thresholds, patches = (np.asarray(record[name]) for name in ("detectors", "thresholds", "patches"))
    CHOSEN_PARTS.write(detectors, ChosenParts(Detectors(extractor, vectors, thresholds, whites), patches))


def _spread_views(rows: ViewRows, most: int, seed: int) -> list[int]:
    """Of each training object, evenly spread views from a random start."""
    rng, chosen = np.random.default_rng(seed), []
    for name in rows.objects(training=True):
        own = np.flatnonzero(rows.object == name)
        count = min(len(own), most)
        positions = (np.arange(count) + rng.random()) * len(own) / count
        chosen += own[positions.astype(int)].tolist()
    return chosen


def choose_detectors(
    files: list[ViewFile],
    owners: np.ndarray,
    targets: np.ndarray,
    extractor: ColourAndParts,
    selection: PartSelection,
    seed: int,
    workers: Workers,
) -> Arrays:
    """The detectors, their thresholds, and a patch that shows each. Descriptors are computed twice, not stored."""
    share = math.ceil(selection.candidates / len(files))
    tasks = [(file, [seed, number]) for number, file in enumerate(files)]
    found = workers.map(partial(_candidates, extractor, selection.clusters, share), tasks)
    sources = np.repeat(owners, [len(centres) for centres, _ in found])
    drawn = np.random.default_rng(seed).permutation(len(sources))[: selection.candidates]
    candidates = np.concatenate([centres for centres, _ in found])[drawn]
    patches = np.concatenate([patches for _, patches in found])[drawn]

    respond, starts = partial(_responses, extractor, candidates), range(0, len(files), _BLOCK_VIEWS)
    blocks = progress("scoring candidates", len(starts), starts, "block")
    responses = np.vstack([workers.map(respond, files[start : start + _BLOCK_VIEWS]) for start in blocks])
    chosen, thresholds = parts.choose(responses, targets, owners[:, None] != sources[drawn], selection.detectors)
    return {"detectors": candidates[chosen], "thresholds": thresholds, "patches": patches[chosen]}


def _candidates(
    extractor: ColourAndParts, clusters: int, share: int, task: tuple[ViewFile, list[int]]
) -> tuple[np.ndarray, np.ndarray]:
    """A random share of one view's cluster centres, and the patch that matches each best."""
    file, seed = task
    pixels, rng = read_view(extractor, file).pixels, np.random.default_rng(seed)
    descriptors = extractor.descriptors(pixels)
    centres = rng.permutation(parts.cluster_centres(descriptors, clusters, rng))[:share]
    side = sift.CELLS * extractor.cell
    boxes = extractor.best_patches(descriptors, centres) + side // 2  # in the padded view
    margin = (side // 2, side // 2)
    padded = np.pad(pixels, (margin, margin, (0, 0)))
    patches = [padded[top:bottom, left:right] for left, top, right, bottom in boxes]
    return centres, np.array(patches, np.uint8).reshape(-1, side, side, 3)


def _responses(extractor: ColourAndParts, candidates: np.ndarray, file: ViewFile) -> np.ndarray:
    return objects.responses(extractor.descriptors(read_view(extractor, file).pixels), candidates)
