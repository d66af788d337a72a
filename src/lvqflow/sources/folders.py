"""Faces in one folder per class, and listing the files of any data set."""

import filecmp
import os
import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lvqflow.core.errors import InputError
from lvqflow.sources.guards import listed
from lvqflow.sources.samples import FaceSet, Sample
from lvqflow.sources.table import MAX_ROWS

_SYSTEM_FILES = re.compile(r"\..*|__MACOSX|Thumbs\.db|desktop\.ini", re.DOTALL)
NOT_AN_IMAGE = re.compile(
    r"(readme.*|licen[cs]e.*|.*\.(txt|md|csv|tsv|json|xml|ya?ml|zip|pdf|html?|docx?|xlsx?))", re.I
)


def files_under(root: Path) -> list[Path]:
    """All files, in natural order and without those that operating systems scatter."""
    if not root.is_dir():
        raise InputError(f"{root} is not a folder. Paths in the config are relative to the working directory.")

    def fail(error: OSError) -> None:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}. Check its permissions.")

    files = []
    for folder, subfolders, names in os.walk(root, onerror=fail, followlinks=True):
        above = {parent.resolve() for parent in Path(folder, "x").parents}  # a link to one of these is a loop
        subfolders[:] = [
            n for n in subfolders if not _SYSTEM_FILES.fullmatch(n) and Path(folder, n).resolve() not in above
        ]
        files += [Path(folder, name) for name in names if not _SYSTEM_FILES.fullmatch(name)]
        if len(files) > MAX_ROWS:
            raise InputError(f"{root} holds more than the limit of {MAX_ROWS:,} files. Name a smaller folder.")
    return sorted(files, key=lambda file: (re.sub(r"\d+", lambda n: n[0].zfill(12), file.as_posix()), file))


def sample_at(file: Path, root: Path, subject: str, label: str) -> Sample:
    return Sample(file.relative_to(root).as_posix(), str(file), subject, label, str(file))


def read_folders(dataset: Mapping[str, Any]) -> FaceSet:
    root, pattern = Path(dataset["path"]), dataset["subject_pattern"]
    if not pattern and not dataset["no_subjects"]:
        raise InputError(
            f"{root}: say how file names show the subject, as in `subject_pattern: '^(S\\d+)_'`. If they do not, set "
            "`no_subjects: true`; one person may then be both trained and tested on, which inflates the scores."
        )
    trees, skipped = defaultdict(list), []
    for file in files_under(root):
        if file.parent == root or NOT_AN_IMAGE.fullmatch(file.name):
            skipped.append(str(file))
        else:
            trees[file.parent.parent].append(file)
    if not trees:
        raise InputError(f"{root} has no images in class folders. Lay them out as <label>/<file>.")
    tree, *others = sorted(trees, key=lambda folder: len(folder.parts))
    faces = FaceSet(notes=listed("Files that are left out, as no images in class folders", skipped))
    for other in others:
        if len(trees[other]) != len(trees[tree]) or not all(map(_same_file, trees[other], trees[tree])):
            raise InputError(f"Both {tree} and {other} hold class folders. Set `path` to one of them, or merge them.")
        faces.notes.append(f"{other} is left out, as an exact duplicate of {tree}.")
    for file in trees[tree]:
        match = re.search(pattern or "", file.name)
        subject = (match[1 if match.re.groups else 0] or "") if match else ""
        if pattern and not subject:
            faces.problems.append(f"{file}: subject_pattern {pattern!r} finds no subject in its name. Change either.")
        faces.samples.append(sample_at(file, root, subject, file.parent.name.strip()))
    return faces


def _same_file(a: Path, b: Path) -> bool:
    return a.parts[-2:] == b.parts[-2:] and filecmp.cmp(a, b, shallow=False)
