"""JAFFE and KDEF, whose file names hold the subject and the expression."""

import re
from pathlib import Path

from lvqflow.core.errors import InputError, listed
from lvqflow.data.files import entry_at, images_under
from lvqflow.data.layouts.base import FileLayout
from lvqflow.data.listing import Listing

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
_LABEL = f"(?P<label>{'|'.join(_LABELS)})"
_SUFFIX = r"\.(tiff?|png|bmp|jpe?g)"


class Jaffe(FileLayout):
    preset = "jaffe"

    def find(self) -> Listing:
        return _read(Path(self.path), r"(?P<subject>[A-Z]{2})\." + _LABEL + r"\d+\.\d+" + _SUFFIX, "KA.AN1.39.tiff")


class Kdef(FileLayout):
    preset = "kdef"

    def find(self) -> Listing:
        """The frontal images. Series A and B show the same people, so the series is no part of the subject."""
        return _read(Path(self.path), r"[AB](?P<subject>[FM]\d\d)" + _LABEL + "S" + _SUFFIX, "AF01AFS.JPG")


def _read(root: Path, pattern: str, example: str) -> Listing:
    listing, taken, other_names, copies = Listing(), set(), [], []
    files = images_under(root)
    for file in sorted(files, key=lambda file: file.suffix.lower().startswith(".jp")):  # originals before JPEG copies
        match = re.fullmatch(pattern, file.name, re.IGNORECASE)
        if not match:
            other_names.append(file.name)
        elif file.stem.upper() in taken:
            copies.append(str(file))
        else:
            taken.add(file.stem.upper())
            listing.entries.append(entry_at(file, root, match["subject"].upper(), _LABELS[match["label"].upper()]))
    if not listing.entries:
        raise InputError(f"{root} has no file named like {example}. Check `path` and `layout`.")
    listing.notes += listed(f"Files that are left out, as not named like {example}", other_names)
    listing.notes += listed("Files that are left out, as duplicates by name", copies)
    return listing
