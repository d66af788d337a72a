"""Images in one folder per class."""

import filecmp
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, Field

from lvqflow.core.bounds import Text
from lvqflow.core.errors import InputError, Problem, invalid, listed, refuse
from lvqflow.data.files import NOT_AN_IMAGE, entry_at, files_under
from lvqflow.data.layouts.base import SubjectsOptional, contradicts_no_subjects
from lvqflow.data.listing import Entry, Listing, split_named
from lvqflow.data.table import Wanted, read_table

_ROBOFLOW_LABELS = "_classes.csv"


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

    def problems(self) -> Iterator[Problem]:
        if self.no_subjects and self.subject_pattern:
            yield contradicts_no_subjects("subject_pattern")

    def find(self) -> Listing:
        root, listing = Path(self.path), Listing()
        if not self.subject_pattern and not self.no_subjects:
            raise InputError(
                f"{root}: say how file names show the subject, as in `subject_pattern: '^(S\\d+)_'`. If they do not, "
                "set `no_subjects: true`; one subject may then be both trained and tested on, which inflates scores."
            )
        listing.entries = class_folder_entries(root, listing.notes)
        for entry in listing.entries:
            entry.subject = self._subject(Path(entry.file).name)
            if self.subject_pattern and not entry.subject:
                listing.problems.append(
                    f"{entry.file}: subject_pattern {self.subject_pattern!r} finds no subject in its name. "
                    "Change either."
                )
        return listing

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
    trees, skipped = defaultdict(list), []
    for file in files_under(root):
        if file.parent == root or NOT_AN_IMAGE.fullmatch(file.name):
            skipped.append(str(file))
        else:
            trees[_tree_of(file, root)].append(file)
    if not trees:
        raise InputError(f"{root} has no images in class folders. Lay them out as <label>/<file>.")
    skipped = [file for file in skipped if Path(file).name != _ROBOFLOW_LABELS]
    notes += listed("Files that are left out, as no images in class folders", skipped)
    tree, *others = sorted(trees, key=lambda tree: len(tree.folder.parts))
    for other in others:
        if len(trees[other]) != len(trees[tree]) or not all(map(_same_file, trees[other], trees[tree])):
            first, second = trees[tree][0].parent.parent, trees[other][0].parent.parent
            raise InputError(
                f"Both {first} and {second} hold class folders. Set `path` to one of them, or merge them. "
                "If they are a split, put them side by side and name them train and test."
            )
        notes.append(f"{other.folder} is left out, as an exact duplicate of {tree.folder}.")
    splits = sorted({file.parent for file in trees[tree] if split_named(file.parent.name)})
    if len(splits) > 1 or any((folder / _ROBOFLOW_LABELS).is_file() for folder in splits):
        return _roboflow_entries(root, trees[tree], splits)
    entries = []
    for file in trees[tree]:
        entries.append(entry_at(file, root, subject="", label=file.parent.name.strip()))
        if tree.has_splits:
            entries[-1].split = split_named(file.parent.parent.name)
    return entries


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
