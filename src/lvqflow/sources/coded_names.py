"""JAFFE and KDEF, whose file names hold the subject and the expression."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lvqflow.core.errors import InputError
from lvqflow.sources.folders import NOT_AN_IMAGE, files_under, sample_at
from lvqflow.sources.guards import listed
from lvqflow.sources.samples import FaceSet

_LABELS = {
    "AN": "anger",
    "DI": "disgust",
    "FE": "fear",
    "AF": "fear",
    "HA": "happy",
    "NE": "neutral",
    "SA": "sadness",
    "SU": "surprise",
}
_NAME_END = rf"(?P<label>{'|'.join(_LABELS)})%s\.(tiff?|png|bmp|jpe?g)"


def read_jaffe(dataset: Mapping[str, Any]) -> FaceSet:
    return _read(Path(dataset["path"]), r"(?P<subject>[A-Z]{2})\." + _NAME_END % r"\d+\.\d+", "KA.AN1.39.tiff")


def read_kdef(dataset: Mapping[str, Any]) -> FaceSet:
    """The frontal images. Series A and B show the same people, so the series is no part of the subject."""
    return _read(Path(dataset["path"]), r"[AB](?P<subject>[FM]\d\d)" + _NAME_END % "S", "AF01AFS.JPG")


def _read(root: Path, pattern: str, example: str) -> FaceSet:
    faces, taken, other_names, copies = FaceSet(), set(), [], []
    files = [file for file in files_under(root) if not NOT_AN_IMAGE.fullmatch(file.name)]
    for file in sorted(files, key=lambda file: file.suffix.lower().startswith(".jp")):  # originals before JPEG copies
        if not (match := re.fullmatch(pattern, file.name, re.IGNORECASE)):
            other_names.append(file.name)
        elif file.stem.upper() in taken:
            copies.append(str(file))
        else:
            taken.add(file.stem.upper())
            faces.samples.append(sample_at(file, root, match["subject"].upper(), _LABELS[match["label"].upper()]))
    if not faces.samples:
        raise InputError(f"{root} has no file named like {example}. Check `path` and `layout`.")
    faces.notes += listed(f"Files that are left out, as not named like {example}", other_names)
    faces.notes += listed("Files that are left out, as duplicates by name", copies)
    return faces
