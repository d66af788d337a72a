"""From files, folders, manifests and videos to single images."""

import logging
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from lvqflow.core.errors import InputError, listed
from lvqflow.data.columns import EYE_COLUMNS, eyes_in, eyes_problem, has_decimal_commas, require_all_eye_columns_or_none
from lvqflow.data.files import NOT_AN_IMAGE, VIDEO_SUFFIXES, files_under, is_file
from lvqflow.data.formats import TABLE_SUFFIXES
from lvqflow.data.header import Wanted
from lvqflow.data.table import Row, read_table, unused_columns
from lvqflow.inference.inputs import Given, Options
from lvqflow.vision.reading import UnusableImage
from lvqflow.vision.video import sampled_frames

_MANIFEST = Wanted(("path",), ("label", "mask", *EYE_COLUMNS), has_config=False)
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Gathered:
    files: list[Given]  # images, and videos that are still whole

    @property
    def has_video(self) -> bool:
        return any(map(_is_video, self.files))

    def row_count(self, options: Options) -> int | None:
        """If it is known beforehand."""
        return None if self.has_video or options.all_faces else len(self.files)

    def columns(self) -> list[str]:
        """Those that the images bring along."""
        columns = ["path", "frame", "time"] if self.has_video else ["path"]
        return [*columns, "label"] if any("label" in given.cells for given in self.files) else columns

    def images(self, every: float) -> Iterator[Given]:
        """A video is decoded only as far as its frames are asked for."""
        single = chain.from_iterable(_frames(given, every) if _is_video(given) else [given] for given in self.files)
        for number, given in enumerate(single, 1):
            yield replace(given, number=number)


def gather(arguments: Sequence[Given]) -> Gathered:
    """A folder or manifest that cannot be read costs one row, unless it is all there is."""
    files = []
    for given in arguments:
        try:
            if given.path and os.path.isdir(given.path):  # noqa: PTH112 - never raises
                files += _in_folder(given, Path(given.path))
            elif given.path and given.path.lower().endswith(TABLE_SUFFIXES) and is_file(given.path):
                files += _in_manifest(given, Path(given.path))
            else:
                files.append(given)
        except InputError as error:
            if len(arguments) == 1:
                raise
            files.append(replace(given, problem=str(error).splitlines()[0]))
    return Gathered(files)


def _in_folder(folder: Given, root: Path) -> list[Given]:
    images, others = [], []
    for file in files_under(root):
        if NOT_AN_IMAGE.fullmatch(file.name):
            others.append(str(file))
        else:
            images.append(replace(folder, image=str(file), path=str(file)))
    if not images:
        raise InputError(f"{root} holds no images. Name another folder.")
    for note in listed("Note: files that are left out, as no images", others):
        log.warning(note)
    return images


def _in_manifest(manifest: Given, file: Path) -> list[Given]:
    table = read_table(file, _MANIFEST)
    require_all_eye_columns_or_none(file, table.titles)
    expected = (*_MANIFEST.required, *_MANIFEST.optional, "subject", "split")
    for note in table.notes + unused_columns(table.titles, expected):
        log.warning("Note: %s", note)
    decimal_commas, images = has_decimal_commas(table.rows), []
    for row in table.rows:
        path = str(row.image()[1]) if row["path"] else row.place
        mask = str(row.image("mask")[1]) if row["mask"] else manifest.mask
        given = Given(0, path, path, mask, cells={"label": row["label"] or None} if "label" in table.titles else {})
        try:
            images.append(replace(given, eyes=_checked_eyes(row, decimal_commas)))
        except InputError as error:
            images.append(replace(given, problem=str(error)))
    return images


def _checked_eyes(row: Row, decimal_commas: bool) -> list[float] | None:
    if not row["path"]:
        raise InputError("path is empty. Fill it in, or remove the row.")
    eyes = eyes_in(row, decimal_commas)
    if eyes and (problem := eyes_problem(row.place, eyes)):
        raise InputError(problem)
    return eyes


def _is_video(given: Given) -> bool:
    return not given.problem and (given.path or "").lower().endswith(VIDEO_SUFFIXES)


def _frames(video: Given, every: float) -> Iterator[Given]:
    try:
        for frame in sampled_frames(str(video.path), every):
            yield replace(video, image=frame.image, cells={"frame": frame.number, "time": frame.time, **video.cells})
    except UnusableImage as error:
        yield replace(video, problem=str(error))
