"""RAF-DB's basic expressions: the aligned crops, with the list of their labels or in numbered class folders."""

import re
from pathlib import Path

from lvqflow.core.errors import InputError, listed
from lvqflow.data.files import OF_A_LIST, entry_at, files_under, require_few_rows, require_within, text_lines
from lvqflow.data.layouts.base import SquareCrops
from lvqflow.data.layouts.folders import class_folder_entries
from lvqflow.data.listing import Listing

_LABELS = ("surprise", "fear", "disgust", "happiness", "sadness", "anger", "neutral")  # from 1
_LIST = "list_patition_label.txt"  # so spelled
_NAME = r"(?P<name>(?P<split>train|test)_\d+)(?P<aligned>_aligned)?\.(jpe?g|png)"
_LINE = re.compile(_NAME + r"[\s,;]+(?P<label>[1-7])", re.I)


class RafDb(SquareCrops):
    preset = "rafdb"

    def find(self) -> Listing:
        root, listing = Path(self.path), Listing()
        files = files_under(root)
        if not any(file.name.lower() == _LIST for file in files):
            return _in_numbered_folders(root, files)
        labels, crops = _label_list(root, files), _crops(files)
        require_within(labels, OF_A_LIST)
        named = set()
        for number, line in enumerate(text_lines(labels, listing.notes), 1):
            require_few_rows(labels, number, OF_A_LIST)
            if not line.strip():
                continue
            place, match = f"{labels}, row {number}", _LINE.fullmatch(line.strip())
            name = match["name"].lower() if match else ""
            if not match:
                listing.problems.append(f"{place}: write an image and a label from 1 to 7, as in train_00001.jpg 5.")
            elif name in named:
                listing.problems.append(f"{place}: {name} stands twice. Remove one.")
            elif name not in crops:
                listing.problems.append(f"{place}: there is no {name}_aligned.jpg. Unpack Image/aligned.zip in {root}.")
            else:
                entry = entry_at(crops[name], root, subject="", label=_LABELS[int(match["label"]) - 1])
                entry.split = match["split"].lower()
                listing.entries.append(entry)
            named.add(name)
        unlabelled = [str(file) for name, file in crops.items() if name not in named]
        listing.notes += listed("Crops that are left out, as unlabelled", unlabelled)
        return listing


def _in_numbered_folders(root: Path, files: list[Path]) -> Listing:
    """As it is often passed on: train/1 to train/7, and the same under test."""
    listing, by_number = Listing(), {str(number): label for number, label in enumerate(_LABELS, 1)}
    if not any(file.parent.name in by_number for file in files):
        raise InputError(f"{root} lacks {_LIST}. Name the folder that holds EmoLabel and Image, or train and test.")
    listing.entries = class_folder_entries(root, listing.notes)
    if others := sorted({entry.label for entry in listing.entries} - by_number.keys()):
        raise InputError(
            f"{root} has a class folder {others[0]!r}, but RAF-DB's go from 1 to 7. "
            "Set `layout: folders` and `no_subjects: true`, and name the classes with `rename`."
        )
    for entry in listing.entries:
        entry.label = by_number[entry.label]
    return listing


def _label_list(root: Path, files: list[Path]) -> Path:
    lists = [file for file in files if file.name.lower() == _LIST]
    if len(lists) > 1:
        raise InputError(f"Both {lists[0]} and {lists[1]} exist. Set `path` to the folder of the basic expressions.")
    return lists[0]


def _crops(files: list[Path]) -> dict[str, Path]:
    """By name. The whole photographs in Image/original have the same names, so a crop has to say that it is one."""
    crops = {}
    for file in files:
        match = re.fullmatch(_NAME, file.name, re.I)
        if match and (match["aligned"] or file.parent.name.lower() == "aligned"):
            crops[match["name"].lower()] = file
    return crops
