"""`lvqflow check`: the workflow's own checks, and a look at each image's header."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from lvqflow.config.expression import FaceDataset
from lvqflow.config.files import default_config_files, read_config
from lvqflow.config.lifelong import ObjectDataset
from lvqflow.config.resolve import resolve
from lvqflow.core.errors import InputError
from lvqflow.core.samples import Rows
from lvqflow.imaging.landmark_model import detector_version
from lvqflow.imaging.reading import header_problem
from lvqflow.protocols.base import Protocol
from lvqflow.sources.base import FileSource, ObjectFileSource
from lvqflow.sources.checks import header_problems
from lvqflow.sources.guards import listed, rare_class_notes


@dataclass
class _Findings:
    summary: list[str]
    problems: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)  # of faces


def check_config(file: str | None, say: Callable[[str], None]) -> None:
    files = [file] if file else default_config_files()
    config = resolve(read_config(files[0]) if files else {})
    say(f"Config: {files[0] if files else 'none in this folder, so the demo would run'}")
    checks: dict[str, Callable[[], _Findings]] = {}
    if config.expression:
        for name, faces in config.expression.datasets.items():
            checks[f"expression {name}"] = partial(
                _check_faces, name, faces, config.expression.max_rejected, config.seed
            )
    if config.lifelong:
        for name, objects in config.lifelong.datasets.items():
            checks[f"lifelong {name}"] = partial(_check_objects, objects, config.seed)

    problems, labels = [], set[str]()
    for title, check in checks.items():
        try:
            findings = check()
        except InputError as error:
            findings = _Findings(["cannot be read"], str(error).splitlines())
        say(f"{title}: " + "\n  ".join(findings.summary))
        problems += findings.problems
        labels.update(findings.labels)
    if config.expression and not problems:  # else some labels may be unknown
        problems += config.expression.problems_with(labels)
    if config.theory:
        say(f"theory: {len(config.theory.scenarios)} scenario(s)")
    if problems:
        raise InputError("\n".join([f"{len(problems)} problem(s):", *problems]))
    if config.expression:
        say("No problems found. Whether each image shows a face is found out in the run.")
    else:
        say("No problems found.")


def _check_faces(name: str, dataset: FaceDataset, max_rejected: float, seed: int) -> _Findings:
    if not isinstance(dataset.source, FileSource):
        rows = dataset.source.preview().rows
        return _Findings(["synthetic"], _split_problems(name, dataset.protocol, rows, seed), rows.label.tolist())
    listing = dataset.source.read()
    rows = listing.rows()
    outside, unusable = header_problems([entry for entry in listing.entries if entry.digest])
    problems = listing.problems + outside + _split_problems(name, dataset.protocol, rows, seed)
    if len(unusable) > max_rejected * len(rows):
        problems += [f"{name}: too many images would be rejected. Mend them, or raise max_rejected.", *unusable]

    if dataset.source.needs_detection(listing):
        try:
            detector_version()
        except InputError as error:
            problems.append(f"{name}: {error}")

    classes = sorted(set(rows.label))
    summary = [f"{len(rows)} images, {len(set(rows.subject))} subjects, {len(classes)} classes"]
    images = Counter(rows.label.tolist())
    people = Counter(label for label, _ in set(zip(rows.label.tolist(), rows.subject.tolist(), strict=True)))
    summary += [f"{label}: {images[label]} images of {people[label]} subjects" for label in classes]
    summary += listing.notes + rare_class_notes(rows) + listed("To be rejected", unusable)
    return _Findings(summary, problems, rows.label.tolist())


def _split_problems(name: str, protocol: Protocol, rows: Rows, seed: int) -> list[str]:
    try:
        protocol.plan(name, rows, seed)
    except InputError as error:
        return str(error).splitlines()
    return []


def _check_objects(dataset: ObjectDataset, seed: int) -> _Findings:
    if not isinstance(dataset.source, ObjectFileSource):
        return _Findings(["synthetic"])
    objects = dataset.source.read(seed)
    unusable = []
    for view in objects.views:
        if view.digest and (problem := header_problem(view.file)):
            unusable.append(f"{view.file}: {problem}.")
    training = sum(objects.training.values())
    summary = [f"{len(objects.views)} views of {training} train and {len(objects.training) - training} test objects"]
    for c, category in enumerate(objects.categories):
        positives = Counter(objects.training[name] for name, targets in objects.targets.items() if targets[c] > 0)
        summary.append(f"{category}: {positives[True]} train and {positives[False]} test objects")
    return _Findings(summary + objects.notes, objects.problems + unusable)
