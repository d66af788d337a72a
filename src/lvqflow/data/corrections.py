"""A user's corrections to a data set of images: the eyes of some, and others to leave out."""

import math
import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from lvqflow.core.errors import InputError, listed, nearest
from lvqflow.core.samples import Placement
from lvqflow.data.columns import EYE_COLUMNS, eyes_in, eyes_problem, has_decimal_commas, require_all_eye_columns_or_none
from lvqflow.data.files import is_file
from lvqflow.data.header import Wanted
from lvqflow.data.listing import Entry, Listing
from lvqflow.data.table import NoRows, Row, read_table, unused_columns
from lvqflow.storage.tsv import table_lines

_EXCLUDE, _TURN, _REMARK = "exclude", "turn", "remark"
_COLUMNS = (*EYE_COLUMNS, _TURN, _EXCLUDE, _REMARK)
_YES, _NO = {_EXCLUDE, "excluded", "yes", "y", "x", "true", "1", "1.0"}, {"", "no", "n", "false", "0", "0.0", "keep"}
_TURNS = {"": 0} | {f"{turn}{ending}": turn % 360 for turn in (0, 90, 180, 270, -90) for ending in ("", ".0")}
_MOST_GUESSES, _LEAST_EYE_DISTANCE = 3, 5
_UNLIKELY, _HARMLESS_SHARE = 0.01, 0.02


def apply_corrections(listing: Listing, file: Path, cropped: bool) -> None:
    if not is_file(file):
        raise InputError(f"There is no file {file}, which `corrections` names. Check the path.")
    try:
        table = read_table(file, Wanted(("path",), _COLUMNS, has_config=False))
    except NoRows:
        return
    require_all_eye_columns_or_none(file, table.titles)
    listing.notes += table.notes + [f"{file}: {note}" for note in unused_columns(table.titles, ("path", *_COLUMNS))]
    finder, decimal_commas = _Finder(listing.entries, file), has_decimal_commas(table.rows)
    said, idle = dict[str, tuple[Placement | None, Row]](), list[str]()  # None excludes
    for row in table.rows:
        if row["path"].lower() == table.titles["path"].lower():  # a second list was pasted with its header
            continue
        try:
            entry, is_excluded = finder.entry(row), _is_excluded(row)
            placement = None if is_excluded else _placement(row, entry, decimal_commas, cropped)
        except InputError as error:
            listing.problems.append(str(error))
            continue
        if not (is_excluded or placement):
            idle.append(entry.path)
        elif (first := said.setdefault(entry.path, (placement, row)))[0] != placement:
            listing.problems.append(f"{first[1].place} and {row.place} correct {entry.path} differently. Remove one.")

    excluded = {path: None for path, (placement, _) in said.items() if not placement}
    listing.entries = [entry for entry in listing.entries if entry.path not in excluded]
    if not listing.entries:
        raise InputError(f"{file} excludes every image. Keep some.")
    for entry in listing.entries:
        entry.placed = said[entry.path][0] if entry.path in said else None
    listing.excluded = len(excluded)
    listing.notes += listed(f"Images that {file} excludes", list(excluded))
    listing.notes += listed(f"Rows of {file} that have neither new eyes nor `exclude`", idle)


def complete_given_eyes(listing: Listing) -> None:
    """If the corrections leave no image without eyes, none are detected."""
    if all(entry.eyes or entry.placed for entry in listing.entries):
        for entry in listing.entries:
            entry.eyes = entry.placed.eyes if entry.placed else entry.eyes


class _Finder:
    """An image goes by its path in the results, or by its file as seen from here or from the corrections."""

    def __init__(self, entries: Sequence[Entry], file: Path) -> None:
        self._folder, self._guesses = file.parent, 0
        self._by_path = {_plain(entry.path): entry for entry in entries}
        self._by_file = {_plain(os.path.abspath(entry.file)): entry for entry in entries if entry.file}  # noqa: PTH100
        self._by_name = defaultdict[str, list[str]](list)
        for entry in entries:
            self._by_name[Path(entry.path).name].append(entry.path)

    def entry(self, row: Row) -> Entry:
        if not (path := row["path"]):
            raise InputError(f"{row.place}: path is empty. Fill it in, or remove the row.")
        files = (os.path.abspath(Path(start, os.path.expanduser(_plain(path)))) for start in (self._folder, "."))  # noqa: PTH100, PTH111
        found = [self._by_path.get(_plain(each)) for each in (path, path.removeprefix("'"))]  # as our tables guard it
        if entry := next(filter(None, [*found, *(self._by_file.get(_plain(file)) for file in files)]), None):
            return entry
        self._guesses += 1
        meant = next(iter(self._by_name.get(Path(path).name, [])), None)
        meant = meant or (nearest(path, self._by_path) if self._guesses <= _MOST_GUESSES else None)
        advice = f"Did you mean {meant!r}?" if meant else "Write its path as the report and predictions.tsv do."
        raise InputError(f"{row.place}: the data set has no image {path!r}. {advice}")


def _plain(path: str) -> str:
    return os.path.normpath(unicodedata.normalize("NFC", path).replace("\\", "/"))


def _is_excluded(row: Row) -> bool:
    """The word may also stand in place of the eyes."""
    if any(row[column].lower() == _EXCLUDE for column in row.cells.keys() - {"path", _REMARK}):
        return True
    if row[_EXCLUDE].lower() not in _YES | _NO:
        raise InputError(f"{row.place}: exclude is {row[_EXCLUDE]!r}. Write yes, or leave it empty.")
    return row[_EXCLUDE].lower() in _YES


def _placement(row: Row, entry: Entry, decimal_commas: bool, cropped: bool) -> Placement | None:
    from lvqflow.vision.reading import UnusableImage, upright_size

    if row[_TURN] not in _TURNS:
        raise InputError(f"{row.place}: turn is {row[_TURN]!r}. Give 0, 90, 180 or 270 degrees, anticlockwise.")
    if not (eyes := eyes_in(row, decimal_commas)):
        if _TURNS[row[_TURN]]:
            raise InputError(f"{row.place}: a turn needs the eyes too. Give all four positions.")
        return None
    if cropped:
        raise InputError(
            f"{row.place}: this data set's images are only resized, so eyes have no effect. Exclude the image. Or for "
            "faces, use the study `expression` with `cropped: false`."
        )
    placement = Placement(eyes, _TURNS[row[_TURN]])
    try:
        width, height = upright_size(entry.file) if entry.file else (10**6, 10**6)
    except UnusableImage:  # it is rejected, with its reason
        return placement
    if min(eyes) < 0 or max(eyes[::2]) > width - 1 or max(eyes[1::2]) > height - 1:
        raise InputError(f"{row.place}: an eye lies outside the image of {width}x{height}. Count from its top left.")
    if problem := eyes_problem(row.place, eyes if max(eyes) <= 1 else placement.turned(width, height).ravel().tolist()):
        raise InputError(f"{problem} If the face is not upright, give its `turn`.")
    if math.dist(eyes[:2], eyes[2:]) < _LEAST_EYE_DISTANCE:
        raise InputError(f"{row.place}: the eyes are under {_LEAST_EYE_DISTANCE} pixels apart. Check their positions.")
    is_unchanged = entry.eyes and np.allclose(entry.eyes, eyes, rtol=0, atol=0.06)  # as the report rounds
    return None if is_unchanged else placement


def marks_that_tell(labels: np.ndarray, as_marked: np.ndarray) -> Iterator[str]:
    """A problem for each class in which far more crops follow the user's marks than chance explains."""
    if not as_marked.any():
        return
    from scipy.stats import hypergeom

    classes, y, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    counts = np.bincount(y[as_marked], minlength=len(classes))
    chances = len(classes) * hypergeom.sf(counts - 1, len(y), counts.sum(), sizes)
    excess = counts / sizes - (counts.sum() - counts) / np.maximum(len(y) - sizes, 1)
    for c in np.flatnonzero((chances < _UNLIKELY) & (excess > _HARMLESS_SHARE)):
        yield (
            f"The eyes that `corrections` gives are used as they are in {counts[c]:,} of the {sizes[c]:,} images of "
            f"{str(classes[c])!r}, but in {counts.sum() - counts[c]:,} of the {len(y) - sizes[c]:,} others. People "
            "place eyes in their own way, so that could give the label away. Check that the marks are on the eyes' "
            "centres. Then mark all images, or exclude these."
        )


def as_corrections(rows: Iterable[tuple[str, Placement | None, str]], with_eyes: bool) -> str:
    """Images with where their eyes are now, and a remark, as lines of such a file. As they are, they change nothing."""
    lines: list[Sequence[object]] = [("path", *(_COLUMNS if with_eyes else _COLUMNS[-2:]))]
    for path, placement, remark in rows:
        cells = [*(round(each, 1) for each in placement.eyes), placement.turn] if placement else 5 * [""]
        lines.append((path, *(cells if with_eyes else ()), "", remark))
    return table_lines(lines, ",")
