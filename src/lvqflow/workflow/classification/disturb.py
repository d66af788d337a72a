"""The crops of all test rows once more, with their eyes moved or at a lower resolution."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from lvqflow.core.fingerprint import bytes_digest, digest, source_digest
from lvqflow.core.preprocessing import Cropping, Registration, Whites
from lvqflow.core.samples import Samples
from lvqflow.evaluation.protocols import AnyProtocol
from lvqflow.evaluation.robustness import Disturbance
from lvqflow.storage import work_files
from lvqflow.storage.digests import require_unchanged
from lvqflow.vision.faces import assumed_eyes, jittered
from lvqflow.vision.reading import at_resolution, read_image
from lvqflow.vision.warping import register
from lvqflow.workflow.cache import Cache
from lvqflow.workflow.classification.crops import PIXELS, Crops, read_pixels
from lvqflow.workflow.classification.split import tested_rows, usable_splits
from lvqflow.workflow.extraction import cached_blocks
from lvqflow.workflow.workers import Workers, one_by_one


class _Task(NamedTuple):
    crop: np.ndarray
    image: str | np.ndarray  # from which it was cut
    digest: str  # of the image
    eyes: np.ndarray
    turn: int
    whites: Whites


def disturb_crops(
    samples: str,
    crops: str,
    disturbed: str,
    disturbance: Disturbance,
    protocol: AnyProtocol,
    seed: int,
    workers: Workers,
    cache: Cache,
) -> None:
    given, clean = work_files.read(samples, Samples), work_files.read(crops, Crops)
    tested = tested_rows(usable_splits(protocol, clean.rows, seed))

    def tasks(positions: list[int]) -> list[_Task]:
        rows, made = tested[positions], []
        for crop, row in zip(read_pixels(crops, rows), rows, strict=True):
            sample, sighting = clean.sample[row], clean.sighting(row)
            turn = sighting.turn if sighting else 0
            image, content = given.image(sample), str(given.digest[sample])
            made.append(_Task(crop, image, content, clean.eyes[row], turn, clean.whites))
        return made

    recipe = source_digest(__file__), disturbance.as_config(), clean.cropping.as_config(), clean.whites, seed
    keys = [digest(str(given.digest[clean.sample[row]]), clean.eyes[row].tolist()) for row in tested]
    function, digests = one_by_one(partial(_record, disturbance, clean.cropping, seed)), list[str]()
    with work_files.create(disturbed, Crops) as file:
        for block in cached_blocks(cache.shelf("disturbance", *recipe), workers, function, keys, tasks):
            file.append(PIXELS, block["crop"])
            digests += [bytes_digest(crop.tobytes()) for crop in block["crop"]]
        own = clean.take(tested)
        work_files.put(file, replace(own, rows=replace(own.rows, digest=np.array(digests))))


def _record(disturbance: Disturbance, cropping: Cropping, seed: int, task: _Task) -> dict[str, np.ndarray]:
    if disturbance.kind == "resolution":
        return {"crop": at_resolution(task.crop, disturbance.level)}
    assert isinstance(cropping, Registration)
    if cropping.cropped:
        pixels, eyes, targets = task.crop, assumed_eyes(task.crop), assumed_eyes(task.crop)
    else:
        pixels = np.rot90(_whole_image(task), task.turn // 90)
        eyes, targets = task.eyes, np.array([cropping.left_eye, cropping.right_eye])
    # Each image has its own draw, which all levels scale. So a curve does not wobble from level to level.
    rng = np.random.default_rng([seed, int(task.digest, 16)])
    return {"crop": register(pixels, jittered(eyes, disturbance.level, rng), targets, cropping.size)}


def _whole_image(task: _Task) -> np.ndarray:
    if not isinstance(task.image, str):
        return task.image
    require_unchanged(task.image, task.digest)
    return np.asarray(read_image(task.image, "L", whites=task.whites))
