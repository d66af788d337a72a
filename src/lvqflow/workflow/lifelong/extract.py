"""From the views to the parts detectors, which training objects alone decide, and to the feature table."""

import logging
import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from lvqflow.core.errors import InputError, listed
from lvqflow.core.fingerprint import bytes_digest, digest, source_digest
from lvqflow.core.objects import SHAPE, ViewFile, ViewRows, Views
from lvqflow.core.progress import progress
from lvqflow.storage import work_files
from lvqflow.storage.digests import require_unchanged
from lvqflow.vision.features.pretrained import WithNetwork
from lvqflow.vision.objects import AnyViewExtractor, parts, sift
from lvqflow.vision.objects.base import ChosenParts, Detectors, ViewExtractor
from lvqflow.vision.objects.files import CHOSEN_PARTS, write_in_blocks
from lvqflow.vision.objects.parts import ColourAndParts, PartSelection
from lvqflow.vision.objects.views import View, read_picture
from lvqflow.vision.reading import UnusableImage
from lvqflow.workflow.cache import Arrays, Cache, Record, stack
from lvqflow.workflow.extraction import cached_blocks, network_blocks, white_of_files
from lvqflow.workflow.workers import Workers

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
    return parts.responses(extractor.descriptors(read_view(extractor, file).pixels), candidates)


def extract_views(views: str, detectors: str, table: str, workers: Workers, cache: Cache) -> None:
    given, chosen = work_files.read(views, Views), CHOSEN_PARTS.read(detectors).detectors
    keys = [given.key(row) for row in range(len(given.file))]

    def tasks(rows: list[int]) -> list[ViewFile]:
        return [given.files(row, chosen.whites) for row in rows]

    vectors = bytes_digest(chosen.vectors.tobytes())
    recipe = source_digest(__file__), chosen.extractor.fingerprint(), vectors, chosen.whites
    shelf, records = partial(cache.shelf, "responses", *recipe), partial(_records, chosen)
    if isinstance(chosen.extractor, WithNetwork):
        blocks = network_blocks(shelf, workers, records, keys, tasks)
    else:
        blocks = cached_blocks(shelf(), workers, records, keys, tasks)
    blank: list[bool] = []
    whole: list[bool] = []

    def features() -> Iterator[np.ndarray]:
        for block in blocks:
            blank.extend(block["blank"])
            whole.extend(~block["isolated"])
            yield block["X"]

    write_in_blocks(table, features(), given.rows, chosen)
    notes = listed("Views that show no object, but count as one", given.rows.path[blank].tolist())
    if chosen.extractor.isolate:
        notes += listed(
            "Views without a plain ground or a mask, whose ground counts too", given.rows.path[whole].tolist()
        )
    for note in notes:
        log.warning(note)


def _records(detectors: Detectors, files: Sequence[ViewFile]) -> list[Record]:
    views = [read_view(detectors.extractor, file) for file in files]
    return [
        {"X": row, "blank": view.blank, "isolated": view.isolated}
        for row, view in zip(detectors.features(views), views, strict=True)
    ]


def read_view(extractor: ViewExtractor, given: ViewFile) -> View:
    try:
        picture = read_picture(given.file, given.mask or None, given.whites)
    except UnusableImage as error:
        raise InputError(f"{given.file}: {error}. Replace the view, or leave it out.") from error
    require_unchanged(given.file, given.digest)
    if given.mask:
        require_unchanged(given.mask, given.mask_digest)
    return extractor.view(picture)
