"""Any layout of faces as one checked sample table."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from lvqflow.sources.ckplus import read_ckplus
from lvqflow.sources.coded_names import read_jaffe, read_kdef
from lvqflow.sources.folders import read_folders
from lvqflow.sources.guards import copies, spelling_variants
from lvqflow.sources.manifest import read_manifest
from lvqflow.sources.samples import FaceSet, Sample
from lvqflow.sources.table import is_file
from lvqflow.store.digests import content_digests

READERS = {
    "manifest": read_manifest,
    "folders": read_folders,
    "ckplus": read_ckplus,
    "jaffe": read_jaffe,
    "kdef": read_kdef,
}
MAX_CLASSES = 100
NO_SUBJECTS = (
    "This set has no subjects, so folds split images, not people. "
    "One person may be both trained and tested on, which inflates every score."
)


def read_faces(dataset: Mapping[str, Any]) -> FaceSet:
    """Read and check the table and each file's bytes. No image is decoded."""
    faces = READERS[dataset["layout"]](dataset)
    present = [sample for sample in faces.samples if is_file(sample.file)]
    for sample, digest in zip(present, content_digests([s.file for s in present], dataset["path"]), strict=True):
        sample.digest = digest
    if dataset.get("no_subjects"):
        faces.notes.append(NO_SUBJECTS)
        first_copy: dict[str, str] = {}
        for sample in faces.samples:  # copies at least stay in one fold
            sample.subject = first_copy.setdefault(sample.digest, sample.path)
    else:
        faces.problems += spelling_variants("subject", ((s.subject, s.place) for s in faces.samples))
    faces.problems += spelling_variants("label", ((s.label, s.place) for s in faces.samples))
    _check_eyes(faces, dataset["cropped"])
    _check_copies(faces, present)
    return faces


def size_problems(name: str, subjects: Sequence[str], labels: Sequence[str], folds: int) -> list[str]:
    problems = []
    if (count := len(set(subjects))) < folds:
        problems.append(
            f"{name} has {count} subjects, too few for {folds} folds. Lower expression.folds, or add subjects."
        )
    if not 2 <= (count := len(set(labels))) <= MAX_CLASSES:
        problems.append(f"{name} has {count} class(es), but needs 2 to {MAX_CLASSES}. Check the labels.")
    return problems


def rare_class_notes(subjects: Sequence[str], labels: Sequence[str]) -> list[str]:
    by_label = defaultdict(set)
    for subject, label in zip(subjects, labels, strict=True):
        by_label[label].add(subject)
    return [
        f"Warning: the class {label!r} has only one subject, so no model that is tested on it has learned it."
        for label, members in by_label.items()
        if len(members) == 1
    ]


def _check_eyes(faces: FaceSet, cropped: bool) -> None:
    given = sum(sample.eyes is not None for sample in faces.samples)
    if given and (cropped or given < len(faces.samples)):
        faces.notes.append(
            "The given eyes are not used, since the images count as cropped."
            if cropped
            else f"Only {given} of {len(faces.samples)} images come with eyes, so eyes are detected on all. "
            "Two sources place them differently, which could give the label away."
        )
        for sample in faces.samples:
            sample.eyes = None
    for sample in faces.samples:
        if sample.eyes and not sample.eyes[0] + 1 <= sample.eyes[2]:
            faces.problems.append(
                f"{sample.place}: the eyes are swapped or coincide. Left is the image's left, in pixels."
            )
        elif sample.eyes and min(sample.eyes) < 0:
            faces.problems.append(f"{sample.place}: an eye lies outside the image. Count pixels from its top left.")


def _check_copies(faces: FaceSet, samples: list[Sample]) -> None:
    def find(among: list[Sample]) -> tuple[list[str], list[str]]:
        return copies([s.digest for s in among], [s.subject for s in among], [s.place for s in among], "subject")

    problems, notes = find(samples)
    if problems:  # broken files are often alike, and are rejected later
        from lvqflow.imaging.reading import header_problem

        problems, notes = find([sample for sample in samples if not header_problem(sample.file)])
    faces.problems += problems
    faces.notes += notes


def header_problems(samples: Sequence[Sample]) -> tuple[list[str], list[str]]:
    """From the files' headers: given eyes outside their image, and the images that will be rejected."""
    from lvqflow.imaging.reading import UnusableImage, upright_size

    outside, unusable = [], []
    for sample in samples:
        try:
            width, height = upright_size(sample.file)
        except UnusableImage as error:
            unusable.append(f"{sample.file}: {error}")
            continue
        if sample.eyes and (max(sample.eyes[::2]) > width - 1 or max(sample.eyes[1::2]) > height - 1):
            outside.append(
                f"{sample.place}: an eye lies outside the image of {width}x{height}. "
                "Give zero-based pixels, after EXIF rotation."
            )
    return outside, unusable
