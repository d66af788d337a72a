"""CK+: each labelled sequence gives its first frame as neutral, and its last frames as the expression."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Annotated

from pydantic import Field

from lvqflow.core.bounds import Count
from lvqflow.core.errors import InputError, listed
from lvqflow.data.files import entry_at, files_under
from lvqflow.data.layouts.base import FileLayout
from lvqflow.data.listing import Entry, Listing

_LABELS = ("neutral", "anger", "contempt", "disgust", "fear", "happy", "sadness", "surprise")
_NAME = re.compile(r"(?P<frame>(?P<sequence>S\d+_\d+)_\d+)(?P<kind>\.png|_emotion\.txt|_landmarks\.txt)", re.I)


class CkPlus(FileLayout):
    preset = "ckplus"

    last_frames: Annotated[Count, Field(description="the frames of a sequence that show its expression")] = 3
    contempt: Annotated[bool, Field(description="true keeps the class contempt")] = False

    def find(self) -> Listing:
        tree, listing, contempt = _Sequences(Path(self.path)), Listing(), []
        for sequence, file in sorted(tree.emotions.items()):
            [code] = _numbers(file, 1)
            if code not in range(len(_LABELS)) or sequence not in tree.frames:
                listing.problems.append(
                    f"{file}: its label is not 0 to 7, or its sequence has no images. Unpack CK+ again."
                )
                continue
            label = _LABELS[int(code)]
            if label == "contempt" and not self.contempt:
                contempt.append(sequence)
                continue
            first, *later = sorted(tree.frames[sequence])
            listing.entries.append(tree.entry(sequence, first, "neutral"))
            listing.entries += [tree.entry(sequence, frame, label) for frame in later[-self.last_frames :]]
        unlabelled = sorted(tree.frames.keys() - tree.emotions.keys())
        listing.notes += listed("Sequences that are left out, as unlabelled", unlabelled)
        listing.notes += listed("Sequences of contempt, which are left out", contempt)
        return listing


class _Sequences:
    """The files are found by name, whatever folders wrap the three trees."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.frames: dict[str, dict[str, Path]] = defaultdict(dict)  # by sequence and frame
        self.emotions: dict[str, Path] = {}  # by sequence
        self.landmarks: dict[str, Path] = {}  # by frame
        for file in files_under(root):
            match = _NAME.fullmatch(file.name)
            if not match:
                continue
            if match["kind"].lower() == ".png":
                self.frames[match["sequence"]][match["frame"]] = file
            elif match["kind"].lower() == "_emotion.txt":
                self.emotions[match["sequence"]] = file
            else:
                self.landmarks[match["frame"]] = file
        if not self.frames or not self.emotions:
            raise InputError(
                f"{root} lacks CK+'s images or labels. Name the folder that holds cohn-kanade-images and Emotion."
            )

    def entry(self, sequence: str, frame: str, label: str) -> Entry:
        entry = entry_at(self.frames[sequence][frame], self.root, sequence.split("_")[0], label)
        if frame in self.landmarks:
            entry.eyes = _eyes(self.landmarks[frame])
        return entry


def _eyes(file: Path) -> list[float]:
    """The means of points 36 to 41 and 42 to 47."""
    numbers = _numbers(file, 2 * 68)
    xs, ys = numbers[0::2], numbers[1::2]
    return [sum(values) / 6 for values in (xs[36:42], ys[36:42], xs[42:48], ys[42:48])]


def _numbers(file: Path, count: int) -> list[float]:
    try:
        numbers = [float(word) for word in file.read_text(encoding="utf-8-sig").split()]
    except (OSError, ValueError):
        numbers = []
    if len(numbers) != count:
        raise InputError(f"{file} does not hold {count} readable number(s). Unpack CK+ again.")
    return numbers
