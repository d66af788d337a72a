"""Registering or resizing all images of a data set, and setting aside the images that cannot be used."""

import inspect
import logging
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from lvqflow.core.errors import listed, refuse
from lvqflow.core.fingerprint import bytes_digest, digest, source_digest
from lvqflow.core.preprocessing import ANY_WHITE, NO_FACE, Cropping, Registration, Whites
from lvqflow.core.samples import Doubt, Intake, Rejection, Rows, Samples
from lvqflow.data.checks import DUPLICATES, SEVERAL_LABELS, contradictions, copies
from lvqflow.data.corrections import marks_that_tell
from lvqflow.data.leaks import with_families
from lvqflow.data.leaks.pictures import picture_families, thumbnail
from lvqflow.storage import work_files
from lvqflow.storage.tsv import write_records
from lvqflow.vision.faces import EyeSource
from lvqflow.vision.landmark_model import detector_version, landmark_model
from lvqflow.workflow.cache import Arrays, Cache
from lvqflow.workflow.classification.crops import PIXELS, THUMBNAILS, Crops, CropTask, crop_record, doubts
from lvqflow.workflow.extraction import cached_blocks, white_of_files
from lvqflow.workflow.workers import Workers, one_by_one

log = logging.getLogger(__name__)


def register_images(
    samples: str,
    crops: str,
    intake: str,
    rejected: str,
    cropping: Cropping,
    max_rejected: float,
    workers: Workers,
    cache: Cache,
) -> None:
    given, whites = work_files.read(samples, Samples), ANY_WHITE
    if given.pixels is None:
        whites = white_of_files(given.file.tolist(), given.digest.tolist(), workers, cache)
    digests, blocks, is_blank = list[str](), list[Arrays](), list[bool]()
    small = list[np.ndarray]()
    with work_files.create(crops, Crops) as file:
        for block in _registered(given, cropping, whites, workers, cache):
            usable = block.pop("crop")[block["reason"] == ""]
            file.append(PIXELS, usable)
            digests += [bytes_digest(crop.tobytes()) for crop in usable]
            small += map(thumbnail, usable)
            blocks.append(block)
            is_blank += [crop.min() == crop.max() for crop in usable]

        found = {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}
        rejections = _rejections(given.rows, found["reason"].tolist(), max_rejected)
        kept = np.flatnonzero(found["reason"] == "")
        rows = _with_their_copies_known(given.rows.take(kept), digests)
        notes = _with_copies_noted(given.notes, rows, digests)
        thumbnails = np.array(small)
        file.put(THUMBNAILS, thumbnails)
        family = picture_families(thumbnails, np.array(digests), rows.label, rows.path, mapper=workers.map_here)
        rows, on_copies = with_families(rows, family, "pictures")
        for note in on_copies:
            log.warning(note)
            notes.append(note)
        of_faces = [found[name][kept] for name in ("eyes", "faces", "sighting", "size")]
        corrected, treatment = _corrected(given, rows, found["source"][kept])
        made = Crops(rows, cropping, given.eyes is not None, whites, kept, *of_faces)
        work_files.put(file, made)
    flagged = doubts(made, is_blank, found["source"][kept]) if isinstance(cropping, Registration) else []
    for note in listed("Faces to check", [f"{doubt.path} ({doubt.remark})" for doubt in flagged]):
        log.warning(note)
        notes.append(note)
    work_files.write(intake, Intake(notes, rejections, doubts=flagged, treatment=treatment, corrected=corrected))
    write_records(rejected, Rejection, rejections)


def _registered(
    samples: Samples, cropping: Cropping, whites: Whites, workers: Workers, cache: Cache
) -> Iterator[Arrays]:
    digests = samples.digest.tolist()
    eyes = [None] * len(digests) if samples.eyes is None else samples.eyes.tolist()
    placed = list(map(samples.placed.get, samples.rows.path.tolist()))
    detecting = samples.eyes is None and isinstance(cropping, Registration) and not cropping.cropped

    @lru_cache
    def model() -> str:
        """Fetched only once an image needs it."""
        return landmark_model() if detecting else ""

    def tasks(rows: list[int]) -> list[CropTask]:
        return [CropTask(samples.image(row), digests[row], eyes[row], model(), whites, placed[row]) for row in rows]

    code = source_digest(inspect.getfile(crop_record))
    shelf = cache.shelf("registration", code, detector_version() if detecting else "", cropping.as_config(), whites)
    keys = [
        digest(content, own, marks and vars(marks)) for content, own, marks in zip(digests, eyes, placed, strict=True)
    ]
    return cached_blocks(shelf, workers, one_by_one(partial(crop_record, cropping)), keys, tasks)


def _corrected(samples: Samples, rows: Rows, sources: np.ndarray) -> tuple[list[Doubt], list[str]]:
    """The crops that the user's corrections have placed, and what the methods have to say of all corrections."""
    as_marked = sources == EyeSource.MARKS
    refuse(list(marks_that_tell(rows.label, as_marked)))
    corrected = [
        Doubt(str(rows.path[row]), "eyes as marked" if as_marked[row] else "eyes found at the marks")
        for row in np.flatnonzero(sources != EyeSource.USUAL)
    ]
    treatment = [f"{samples.excluded:,} further image(s) were excluded by hand"] if samples.excluded else []
    if corrected:
        found = len(corrected) - np.count_nonzero(as_marked)
        refined = f". In {found:,} of them, the marks only showed the detector where to look" if found else ""
        treatment.append(f"The eyes of {len(corrected):,} image(s) were marked by hand{refined}")
    return corrected, treatment


def _rejections(rows: Rows, reasons: list[str], max_rejected: float) -> list[Rejection]:
    """Too many stop the run."""
    rejections = []
    for row, reason in enumerate(reasons):
        if reason:
            rejections.append(Rejection(str(rows.path[row]), reason, str(rows.subject[row]), str(rows.label[row])))
    lines, count = [f"{rejection.path}: {rejection.reason}" for rejection in rejections], len(rejections)
    for line in lines:
        log.info("rejected %s", line)
    if count > max_rejected * len(rows) or count == len(rows):
        advice = "Mend them, give their eyes or exclude them in `corrections`, or raise the study's max_rejected."
        advice += " The job's log lists them all."
        if any(reason.startswith(NO_FACE) for reason in reasons):
            advice += " If the images are face crops already, set `cropped: true` on the data set."
        refuse([f"{count} of {len(rows)} images are rejected, past the limit of {max_rejected:.0%}. {advice}", *lines])
    if rejections:
        log.warning("%d of %d images are rejected. See rejected.tsv.", count, len(rows))
    return rejections


def _with_their_copies_known(rows: Rows, digests: list[str]) -> Rows:
    """Without subjects, all copies of a picture count as one, so that they share a fold."""
    _, first, copy_of = np.unique(digests, return_index=True, return_inverse=True)
    subject = rows.subject if rows.has_subjects else rows.subject[first][copy_of]
    return replace(rows, subject=subject, digest=np.array(digests))


def _with_copies_noted(notes: list[str], rows: Rows, digests: list[str]) -> list[str]:
    """Files that differ, such as a PNG and a BMP, can still hold one picture."""
    problems, duplicates = copies(digests, rows.subject.tolist(), rows.path.tolist(), "subject")
    refuse(problems)
    if not duplicates:
        return list(notes)
    others = [note for note in notes if not note.startswith((DUPLICATES, SEVERAL_LABELS))]
    return others + duplicates + contradictions(digests, rows.label.tolist(), rows.path.tolist())
