"""Images in one folder per class."""

import filecmp
import re
from collections import defaultdict
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field

from lvqflow.core.bounds import Text
from lvqflow.core.errors import InputError
from lvqflow.core.problems import Problem, invalid
from lvqflow.sources.base import SubjectsOptional
from lvqflow.sources.files import NOT_AN_IMAGE, entry_at, files_under
from lvqflow.sources.guards import listed
from lvqflow.sources.listing import Listing


def _regular_expression(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise invalid(Problem(f"it is not a regular expression ({error}).")) from None
    return pattern


Pattern = Annotated[Text, AfterValidator(_regular_expression)]


class Folders(SubjectsOptional):
    preset = "folders"

    subject_pattern: Annotated[
        Pattern | None, Field(description="a regular expression, whose first group finds the subject in a file's name")
    ] = None

    def find(self) -> Listing:
        root, listing = Path(self.path), Listing()
        if not self.subject_pattern and not self.no_subjects:
            raise InputError(
                f"{root}: say how file names show the subject, as in `subject_pattern: '^(S\\d+)_'`. If they do not, "
                "set `no_subjects: true`; one person may then be both trained and tested on, which inflates the scores."
            )
        for file in _files_in_class_folders(root, listing.notes):
            subject = self._subject(file.name)
            if self.subject_pattern and not subject:
                listing.problems.append(
                    f"{file}: subject_pattern {self.subject_pattern!r} finds no subject in its name. Change either."
                )
            listing.entries.append(entry_at(file, root, subject, file.parent.name.strip()))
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


def _files_in_class_folders(root: Path, notes: list[str]) -> list[Path]:
    trees, skipped = defaultdict(list), []
    for file in files_under(root):
        if file.parent == root or NOT_AN_IMAGE.fullmatch(file.name):
            skipped.append(str(file))
        else:
            trees[file.parent.parent].append(file)
    if not trees:
        raise InputError(f"{root} has no images in class folders. Lay them out as <label>/<file>.")
    notes += listed("Files that are left out, as no images in class folders", skipped)
    tree, *others = sorted(trees, key=lambda folder: len(folder.parts))
    for other in others:
        if len(trees[other]) != len(trees[tree]) or not all(map(_same_file, trees[other], trees[tree])):
            raise InputError(f"Both {tree} and {other} hold class folders. Set `path` to one of them, or merge them.")
        notes.append(f"{other} is left out, as an exact duplicate of {tree}.")
    return trees[tree]


def _same_file(a: Path, b: Path) -> bool:
    return a.parts[-2:] == b.parts[-2:] and filecmp.cmp(a, b, shallow=False)
