"""Images in one folder per class."""

import filecmp
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, Field

from lvqflow.core.bounds import Text, one_of
from lvqflow.core.errors import InputError, Problem, invalid, listed, refuse
from lvqflow.data.files import NOT_AN_IMAGE, VIDEO_SUFFIXES, entry_at, files_under
from lvqflow.data.header import Wanted
from lvqflow.data.layouts.base import SubjectsOptional, contradicts_no_subjects
from lvqflow.data.listing import Entry, Listing, split_named
from lvqflow.data.table import read_table

_ROBOFLOW_LABELS = "_classes.csv"
_LABEL, _SUBJECT, _SPLIT, _OTHER = _LEVELS = ("label", "subject", "split", "other")
_SAY_WHO = (
    "say how file names show the subject, as in `subject_pattern: '^(S\\d+)_'`. If they do not, "
    "set `no_subjects: true`; one subject may then be both trained and tested on, which inflates scores."
)


def _regular_expression(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise invalid(Problem(f"it is not a regular expression ({error}).")) from None
    return pattern


Pattern = Annotated[Text, AfterValidator(_regular_expression)]


class _Tree(NamedTuple):
    folder: Path
    has_splits: bool


class Folders(SubjectsOptional):
    preset = "folders"

    subject_pattern: Annotated[
        Pattern | None, Field(description="a regular expression, whose first group finds the subject in a file's name")
    ] = None

    levels: Annotated[
        list[Annotated[str, one_of(_LEVELS)]],
        Field(description="what the nested folders stand for, from the outermost, as in [label, subject]"),
    ] = []

    def problems(self) -> Iterator[Problem]:
        if self.no_subjects and self.subject_pattern:
            yield contradicts_no_subjects("subject_pattern")
        if self.no_subjects and _SUBJECT in self.levels:
            yield contradicts_no_subjects("levels")
        if self.subject_pattern and _SUBJECT in self.levels:
            yield Problem("`levels` names the subjects already. Remove one of the two.", ("subject_pattern",))
        named = [level for level in self.levels if level != _OTHER]
        if self.levels and (_LABEL not in named or len(set(named)) < len(named)):
            yield Problem("it has to have label once, and subject and split at most once.", ("levels",))

    def find(self) -> Listing:
        root, listing = Path(self.path), Listing()
        if not (self.subject_pattern or self.no_subjects or _SUBJECT in self.levels):
            nested = _on_levels(root, _pictures_in_folders(root, [])) if root.is_dir() and not self.levels else ""
            raise InputError(f"{root} has folders within folders.{nested}" if nested else f"{root}: {_SAY_WHO}")
        listing.entries = self._by_levels(root, listing) if self.levels else class_folder_entries(root, listing.notes)
        for entry in listing.entries:
            entry.subject = entry.subject or self._subject(Path(entry.file).name)
            if self.subject_pattern and not entry.subject:
                listing.problems.append(
                    f"{entry.file}: subject_pattern {self.subject_pattern!r} finds no subject in its name. "
                    "Change either."
                )
        return listing

    def _by_levels(self, root: Path, listing: Listing) -> list[Entry]:
        entries, misplaced = [], []
        for file in _pictures_in_folders(root, listing.notes):
            folders = [name.strip() for name in file.relative_to(root).parts[:-1]]
            if len(folders) != len(self.levels):
                remedy = "Move it, or change `levels`."
                misplaced.append(f"{file} lies {len(folders)} folder(s) deep, not {len(self.levels)}. {remedy}")
                continue
            names = dict(zip(self.levels, folders, strict=True))
            entry, split = entry_at(file, root, names.get(_SUBJECT, ""), names[_LABEL]), names.get(_SPLIT, "")
            entries.append(replace(entry, split=split_named(split) or split))
        refuse(misplaced)
        return entries

    def _subject(self, name: str) -> str:
        """The pattern's first group, or its whole match if it has none."""
        if not self.subject_pattern:
            return ""
        match = re.search(self.subject_pattern, name)
        if not match:
            return ""
        if not match.re.groups:
            return match[0]
        return match.groups(default="")[0]


def class_folder_entries(root: Path, notes: list[str]) -> list[Entry]:
    """The files of <label>/<file>, or of <split>/<label>/<file>, still without subjects."""
    trees, files = defaultdict(list), _pictures_in_folders(root, notes)
    for file in files:
        trees[_tree_of(file, root)].append(file)
    tree, *others = sorted(trees, key=lambda tree: len(tree.folder.parts))
    for other in others:
        if len(trees[other]) != len(trees[tree]) or not all(map(_same_file, trees[other], trees[tree])):
            first, second = trees[tree][0].parent.parent, trees[other][0].parent.parent
            raise InputError(
                f"Both {first} and {second} hold class folders. Set `path` to one of them, or merge them. "
                "If they are a split, put them side by side and name them train and test." + _on_levels(root, files)
            )
        notes.append(f"{other.folder} is left out, as an exact duplicate of {tree.folder}.")
    folders = {file.parent for file in trees[tree]}
    splits = sorted(folder for folder in folders if split_named(folder.name))
    is_a_class = tree.has_splits and len(splits) < len(folders)  # as CIFAR-100's trains are
    if (len(splits) > 1 and not is_a_class) or any((folder / _ROBOFLOW_LABELS).is_file() for folder in splits):
        return _roboflow_entries(root, trees[tree], splits)
    entries = []
    for file in trees[tree]:
        entries.append(entry_at(file, root, subject="", label=file.parent.name.strip()))
        if tree.has_splits:
            entries[-1].split = split_named(file.parent.parent.name)
    return entries


def _pictures_in_folders(root: Path, notes: list[str]) -> list[Path]:
    pictures, skipped, videos = [], [], []
    for file in files_under(root):
        if file.suffix.lower() in VIDEO_SUFFIXES:  # a phone saves one beside each live photo
            videos.append(str(file))
        elif file.parent != root and not NOT_AN_IMAGE.fullmatch(file.name):
            pictures.append(file)
        elif file.name != _ROBOFLOW_LABELS:
            skipped.append(str(file))
    if not pictures:
        raise InputError(f"{root} has no images in class folders. Lay them out as <label>/<file>.")
    notes += listed("Files that are left out, as no images in class folders", skipped)
    notes += listed("Videos, which are left out", videos)
    return pictures


def _on_levels(root: Path, files: list[Path]) -> str:
    """The settings for two levels of folders that vary. The one with more names is likelier the subjects."""
    folders = {file.relative_to(root).parts[:-1] for file in files}
    if len(set(map(len, folders))) > 1:
        return ""
    names = [sorted(set(level)) for level in zip(*folders, strict=True)]
    levels = [_SPLIT if all(map(split_named, own)) else _OTHER for own in names]
    varying = [depth for depth, own in enumerate(names) if len(own) > 1 and levels[depth] == _OTHER]
    if len(varying) < 2:
        return ""
    advice = ""
    for label, subject in permutations(sorted(varying[:2], key=lambda depth: len(names[depth]))):
        levels[label], levels[subject] = _LABEL, _SUBJECT
        advice += (
            f" If folders such as {names[label][0]!r} are classes, and those such as {names[subject][0]!r} subjects, "
            f"set `levels: [{', '.join(levels)}]` for the data set."
        )
    return advice


def _roboflow_entries(root: Path, files: list[Path], splits: list[Path]) -> list[Entry]:
    """The files of <split>/<file>. A table in each folder has a column of 0 and 1 for each class."""
    labels, problems = {}, []
    for folder in dict.fromkeys(file.parent for file in files):
        if folder not in splits or not (folder / _ROBOFLOW_LABELS).is_file():
            raise InputError(
                f"{root}: {' and '.join(split.name for split in splits)} name a split, not classes, and nothing gives "
                f"the labels in {folder}. Lay the images out as <split>/<label>/<file>, or list them in a manifest."
            )
        table = read_table(folder / _ROBOFLOW_LABELS, Wanted(("path",), has_config=False))
        for row in table.rows:
            marked = [title for key, title in table.titles.items() if key != "path" and row[key] not in ("", "0")]
            labels[row.image()[1]] = marked[0] if marked else ""
            if len(marked) != 1:
                problems.append(f"{row.place}: it marks {len(marked)} classes. Mark one, or remove the row and image.")
    remedy = "Add a row for it, or remove it."
    refuse(
        problems
        + [f"{file} is not in its folder's {_ROBOFLOW_LABELS}. {remedy}" for file in files if file not in labels]
    )
    return [replace(entry_at(file, root, "", labels[file]), split=split_named(file.parent.name)) for file in files]


def _tree_of(file: Path, root: Path) -> _Tree:
    above_class = file.parent.parent
    if above_class != root and split_named(above_class.name):
        return _Tree(above_class.parent, has_splits=True)
    return _Tree(above_class, has_splits=False)


def _same_file(a: Path, b: Path) -> bool:
    return a.parts[-2:] == b.parts[-2:] and filecmp.cmp(a, b, shallow=False)
