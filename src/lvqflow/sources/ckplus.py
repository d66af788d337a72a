"""CK+: each labelled sequence gives its first frame as neutral, and its last frames as the expression."""

import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lvqflow.core.errors import InputError
from lvqflow.sources.folders import files_under, sample_at
from lvqflow.sources.guards import listed
from lvqflow.sources.samples import FaceSet

_LABELS = ("neutral", "anger", "contempt", "disgust", "fear", "happy", "sadness", "surprise")
_NAME = re.compile(r"(?P<frame>(?P<sequence>S\d+_\d+)_\d+)(?P<kind>\.png|_emotion\.txt|_landmarks\.txt)", re.I)


def read_ckplus(dataset: Mapping[str, Any]) -> FaceSet:
    root = Path(dataset["path"])
    frames: dict[str, dict[str, Path]] = defaultdict(dict)
    emotions, landmarks = {}, {}
    for file in files_under(root):  # found by name, whatever folders wrap the three trees
        if match := _NAME.fullmatch(file.name):
            if match["kind"].lower() == ".png":
                frames[match["sequence"]][match["frame"]] = file
            elif match["kind"].lower() == "_emotion.txt":
                emotions[match["sequence"]] = file
            else:
                landmarks[match["frame"]] = file
    if not frames or not emotions:
        raise InputError(
            f"{root} lacks CK+'s images or labels. Name the folder that holds cohn-kanade-images and Emotion."
        )

    faces, contempt = FaceSet(), []
    for sequence, file in sorted(emotions.items()):
        code = _numbers(file, 1)[0]
        if code not in range(len(_LABELS)) or sequence not in frames:
            faces.problems.append(f"{file}: its label is not 0 to 7, or its sequence has no images. Unpack CK+ again.")
        elif (label := _LABELS[int(code)]) == "contempt" and not dataset["contempt"]:
            contempt.append(sequence)
        else:
            first, *later = sorted(frames[sequence])
            for frame in (first, *later[-dataset["last_frames"] :]):
                sample = sample_at(
                    frames[sequence][frame], root, sequence.split("_")[0], "neutral" if frame == first else label
                )
                sample.eyes = _eyes(landmarks[frame]) if frame in landmarks else None
                faces.samples.append(sample)
    faces.notes += listed("Sequences that are left out, as unlabelled", sorted(frames.keys() - emotions.keys()))
    faces.notes += listed("Sequences of contempt, which are left out", contempt)
    return faces


def _eyes(file: Path) -> list[float]:
    """The means of points 36 to 41 and 42 to 47."""
    numbers = _numbers(file, 2 * 68)
    return [sum(numbers[2 * point + axis : 2 * point + 12 : 2]) / 6 for point in (36, 42) for axis in (0, 1)]


def _numbers(file: Path, count: int) -> list[float]:
    try:
        if len(numbers := [float(word) for word in file.read_text(encoding="utf-8-sig").split()]) == count:
            return numbers
    except (OSError, ValueError):
        pass
    raise InputError(f"{file} does not hold {count} readable number(s). Unpack CK+ again.")
