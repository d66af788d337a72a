"""Registering all faces of a data set, and setting aside the images that cannot be used."""

import logging
from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from lvqflow.core.errors import refuse
from lvqflow.core.fingerprint import bytes_digest, digest
from lvqflow.imaging.landmark_model import landmark_model
from lvqflow.runtime.cache import Cache
from lvqflow.runtime.extraction import cached_blocks
from lvqflow.runtime.workers import Workers
from lvqflow.sources.guards import copies, listed
from lvqflow.store import hdf5
from lvqflow.store.tsv import write_tsv
from lvqflow.studies.expression.face_record import face_record

log = logging.getLogger(__name__)


def register_faces(
    samples: str, crops: str, rejected: str, registration: Mapping[str, Any], max_rejected: float, workers: Workers
) -> None:
    table, metadata = hdf5.read(samples, "samples")
    eyes = table["eyes"].tolist() or [None] * len(table["path"])
    model = cache(landmark_model) if not (table["eyes"].size or registration["cropped"]) else str

    def tasks(rows: list[int]) -> list[Any]:
        return [(str(Path(table["file"][row]).absolute()), table["digest"][row], eyes[row], model()) for row in rows]

    keys = [digest(*pair) for pair in zip(table["digest"].tolist(), eyes, strict=True)]
    store = Cache("registration", face_record, registration)
    reasons, face_counts, digests = list[str](), list[int](), list[str]()
    with hdf5.create(crops, "crops") as file:
        for block in cached_blocks(store, workers, partial(face_record, registration), keys, tasks):
            usable = block["crop"][block["reason"] == ""]
            hdf5.append(file, "crops", usable)
            digests += [bytes_digest(crop.tobytes()) for crop in usable]
            reasons += block["reason"].tolist()
            face_counts += block["faces"].tolist()

        kept = np.array(reasons) == ""
        columns = ("path", "subject", "label")
        rejects = [{c: str(table[c][row]) for c in columns} | {"reason": reasons[row]} for row in np.flatnonzero(~kept)]
        _check_rejects(rejects, len(kept), max_rejected)
        # Files that differ, such as a PNG and a BMP, can still hold one picture.
        problems, duplicates = copies(digests, table["subject"][kept].tolist(), table["path"][kept].tolist(), "subject")
        refuse(problems)
        notes = [note for note in metadata["notes"] if not (duplicates and note.startswith("Exact duplicates"))]
        crowded = table["path"][np.array(face_counts) > 1].tolist()
        notes += duplicates + listed("Images with several faces, of which the largest is used", crowded)
        for name, values in {
            **{c: table[c][kept] for c in columns},
            "digest": digests,
            "faces": np.array(face_counts)[kept],
        }.items():
            hdf5.put(file, name, values)
        hdf5.describe(
            file,
            {"registration": registration, "eyes_given": bool(table["eyes"].size), "notes": notes, "rejected": rejects},
        )
    write_tsv(rejected, rejects, ("path", "reason", "subject", "label"))


def _check_rejects(rejects: list[dict[str, str]], total: int, max_rejected: float) -> None:
    lines = [f"{reject['path']}: {reject['reason']}" for reject in rejects]
    for line in lines:
        log.info("rejected %s", line)
    if len(rejects) > max_rejected * total or len(rejects) == total:
        advice = "Mend or remove them, or raise expression.max_rejected. The job's log lists them all."
        refuse(
            [f"{len(rejects)} of {total} images are rejected, past the limit of {max_rejected:.0%}. {advice}", *lines]
        )
    if rejects:
        log.warning("%d of %d images are rejected. See rejected.tsv.", len(rejects), total)
