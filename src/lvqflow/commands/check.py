"""`lvqflow check`: the workflow's own checks, and a look at each image's header."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

from lvqflow.config.files import default_config_files, read_config
from lvqflow.config.resolve import resolve
from lvqflow.core.errors import InputError
from lvqflow.imaging.reading import header_problem
from lvqflow.sources.faces import header_problems, rare_class_notes, read_faces, size_problems
from lvqflow.sources.guards import listed
from lvqflow.sources.objects import read_objects

Settings = Mapping[str, Any]
Findings = tuple[list[str], list[str]]  # a summary, and problems


def check_config(file: str | None, say: Callable[[str], None]) -> None:
    files = [file] if file else default_config_files()
    settings, problems = resolve(read_config(files[0]) if files else {}), []
    say(f"Config: {files[0] if files else 'none in this folder, so the demo would run'}")
    for study, check in (("expression", _check_faces), ("lifelong", _check_objects)):
        for dataset in settings.get(study, {}).get("datasets", {}).values():
            try:
                summary, found = (["synthetic"], []) if dataset["layout"] == "demo" else check(dataset, settings)
            except InputError as error:
                summary, found = ["cannot be read"], str(error).splitlines()
            say(f"{study} {dataset['name']}: " + "\n  ".join(summary))
            problems += found
    if "theory" in settings:
        say(f"theory: {len(settings['theory']['scenarios'])} scenario(s)")
    if problems:
        raise InputError("\n".join([f"{len(problems)} problem(s):", *problems]))
    say(
        "No problems found. Whether each image shows a face is found out in the run."
        if "expression" in settings
        else "No problems found."
    )


def _check_faces(dataset: Settings, settings: Settings) -> Findings:
    faces, study = read_faces(dataset), settings["expression"]
    subjects, labels = ([sample.subject for sample in faces.samples], [sample.label for sample in faces.samples])
    outside, unusable = header_problems([sample for sample in faces.samples if sample.digest])
    problems = faces.problems + outside + size_problems(dataset["name"], subjects, labels, study["folds"])
    if len(unusable) > study["max_rejected"] * len(labels):
        problems += [
            f"{dataset['name']}: too many images would be rejected. Mend them, or raise max_rejected.",
            *unusable,
        ]
    people = Counter(label for label, _ in set(zip(labels, subjects, strict=True)))
    summary = [f"{len(labels)} images, {len(set(subjects))} subjects, {len(people)} classes"]
    summary += [
        f"{label}: {count} images of {people[label]} subjects" for label, count in sorted(Counter(labels).items())
    ]
    return summary + faces.notes + rare_class_notes(subjects, labels) + listed("To be rejected", unusable), problems


def _check_objects(dataset: Settings, settings: Settings) -> Findings:
    objects = read_objects(dataset, settings["seed"])
    unusable = [
        f"{view.file}: {problem}." for view in objects.views if view.digest and (problem := header_problem(view.file))
    ]
    training = sum(objects.training.values())
    summary = [f"{len(objects.views)} views of {training} train and {len(objects.training) - training} test objects"]
    for c, category in enumerate(objects.categories):
        positives = Counter(objects.training[name] for name, targets in objects.targets.items() if targets[c] > 0)
        summary.append(f"{category}: {positives[True]} train and {positives[False]} test objects")
    return summary + objects.notes, objects.problems + unusable
