"""FER2013, as folders of images or as one CSV file of pixels."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from lvqflow.core.component import Description
from lvqflow.core.errors import InputError, refuse
from lvqflow.core.fingerprint import bytes_digest
from lvqflow.core.samples import TEST, TRAIN
from lvqflow.data.files import OF_FEATURES, is_file
from lvqflow.data.header import Wanted
from lvqflow.data.layouts.base import Published, SquareCrops
from lvqflow.data.layouts.folders import class_folder_entries
from lvqflow.data.listing import Entry, Listing
from lvqflow.data.table import Row, stream_table

_LABELS = {"0": "angry", "1": "disgust", "2": "fear", "3": "happy", "4": "sad", "5": "surprise", "6": "neutral"}
_USAGES = {"training": "Training", "publictest": "PublicTest", "privatetest": "PrivateTest"}
_COLUMNS = Wanted(("emotion", "pixels", "usage"))
_SIDE = 48
_FILES = ("fer2013.csv", "icml_face_data.csv")  # Kaggle has both, with the same rows
_AGAIN = "Use the file as it was published."


class Fer2013(SquareCrops):
    preset = "fer2013"
    described_as = Description(
        "FER2013", "FER2013, which Carrier and Courville collected and labelled", ("goodfellow2013",)
    )
    published = Published(
        {"People": "65 ± 5", "The challenge's winning network": "71.2"},
        "Accuracy (%) as Goodfellow et al. (2013) report it. The network's is on the private test images, "
        "with any copies of training images kept.",
    )

    def find(self) -> Listing:
        listing = self._from_table() if self._table() else self._from_folders()
        _tell_the_test_sets_apart(listing)
        return listing

    def pixels(self, listing: Listing) -> np.ndarray | None:
        if not self._table():
            return None
        row_of = {entry.position: row for row, entry in enumerate(listing.entries)}
        images, problems = np.empty((len(row_of), _SIDE, _SIDE), np.uint8), []
        for position, row in enumerate(self._rows()):
            if position in row_of:
                try:
                    images[row_of[position]] = _image(row.cells.get("pixels", ""))
                except (ValueError, OverflowError):
                    problems.append(f"{row.place}: pixels is not {_SIDE**2} whole numbers from 0 to 255. {_AGAIN}")
        refuse(problems)
        return images

    def _table(self) -> Path | None:
        """The CSV file that `path` names, or that it holds in place of a folder of training images."""
        path = Path(self.path)
        if is_file(path):
            return path
        return next((path / name for name in _FILES if is_file(path / name) and not (path / TRAIN).is_dir()), None)

    def _rows(self) -> Iterator[Row]:
        header, records = stream_table(self._table() or Path(self.path), _COLUMNS, OF_FEATURES)
        return map(header.row, records)

    def _from_table(self) -> Listing:
        listing = Listing()
        for position, row in enumerate(self._rows()):
            label, usage = _LABELS.get(row["emotion"]), _USAGES.get(row["usage"].lower())
            if label is None:
                listing.problems.append(f"{row.place}: emotion is {row['emotion'][:20]!r}, not 0 to 6. {_AGAIN}")
            elif usage is None:
                usages = ", ".join(_USAGES.values())
                listing.problems.append(f"{row.place}: Usage is {row['usage'][:20]!r}. Use one of: {usages}.")
            else:
                entry = Entry(f"{usage}_{position + 1}", "", "", label, row.place, position=position)
                entry.split = TRAIN if usage == "Training" else TEST
                entry.digest = bytes_digest(row.cells.get("pixels", "").encode())
                listing.entries.append(entry)
        return listing

    def _from_folders(self) -> Listing:
        listing = Listing()
        listing.entries = class_folder_entries(Path(self.path), listing.notes)
        if not any(entry.split for entry in listing.entries):
            raise InputError(f"{self.path} has no folders train and test. Name the folder above them, or the CSV file.")
        for entry in listing.entries:
            entry.label = _LABELS.get(entry.label, entry.label.lower())
        return listing


def _image(cell: str) -> np.ndarray:
    return np.array(cell.split(), np.uint8).reshape(_SIDE, _SIDE)


def _tell_the_test_sets_apart(listing: Listing) -> None:
    """Papers quote the public or the private test images, so each gets a score in the breakdown."""
    usages = [_USAGES.get(Path(entry.path).name.partition("_")[0].lower(), "") for entry in listing.entries]
    tested = {usage for usage, entry in zip(usages, listing.entries, strict=True) if entry.split == TEST}
    if len(tested) > 1:
        listing.notes.append("The test rows are the public and the private test images. The breakdown scores each.")
        for usage, entry in zip(usages, listing.entries, strict=True):
            entry.groups = {"usage": usage}
