"""`lvqflow check`: the workflow's own checks, and a look at each image's header."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial

import numpy as np

from lvqflow.commands.check_labelled import check_dataset
from lvqflow.commands.findings import Findings
from lvqflow.config.files import default_config_files, read_config
from lvqflow.config.lifelong import ObjectDataset
from lvqflow.config.resolve import Config, resolve
from lvqflow.core.errors import InputError, problem_list
from lvqflow.extractors.colour_network import ColourAndNetwork
from lvqflow.imaging.reading import header_problem, upright_size
from lvqflow.sources.base import ObjectFileSource, Preview
from lvqflow.studies.classification.checks import study_problems


def check_config(file: str | None, say: Callable[[str], None]) -> None:
    files = [file] if file else default_config_files()
    config = resolve(read_config(files[0]) if files else {})
    say(f"Config: {files[0] if files else 'none in this folder, so the demo would run'}")
    checks: dict[tuple[str, str], Callable[[], Findings]] = {}
    for key, study in config.comparisons().items():
        for name in study.datasets:
            checks[key, name] = partial(check_dataset, study, name, config.seed)
    if config.lifelong:
        for name, objects in config.lifelong.datasets.items():
            checks["lifelong", name] = partial(_check_objects, objects, config.seed)

    problems, previews = [], defaultdict[str, dict[str, Preview]](dict)
    for (key, name), check in checks.items():
        try:
            findings = check()
        except InputError as error:
            findings = Findings(["cannot be read"], str(error).splitlines())
        say(f"{key} {name}: " + "\n  ".join(findings.summary))
        problems += str(problem_list(findings.problems)).splitlines()
        if findings.preview:
            previews[key][name] = findings.preview
    if not problems:  # else some labels may be unknown
        for key, study in config.comparisons().items():
            problems += study_problems(study, previews[key])
    problems += _network_problems(config)
    if config.theory:
        say(f"theory: {len(config.theory.scenarios)} scenario(s)")
    if problems:
        raise InputError("\n".join([f"{len(problems)} problem(s):", *problems]))
    faces = config.expression
    if faces and not all(faces.cropping(source).cropped for source in faces.image_sources()):
        say("No problems found. Whether each image shows a face is found out in the run.")
    else:
        say("No problems found.")


def _network_problems(config: Config) -> list[str]:
    """Each network is fetched and tried on one image."""
    trials: list[Callable[[], object]] = []
    for study in config.comparisons().values():
        for extractor in study.features:
            if extractor.network_input_size() and study.image_sources():
                width, height = study.cropping(study.image_sources()[0]).size
                trials.append(partial(extractor.checked_features, np.zeros((height, width, 3), np.uint8)))
    if config.lifelong and isinstance(config.lifelong.features, ColourAndNetwork):
        trials.append(config.lifelong.features.ready_detectors)
    problems = []
    for trial in trials:
        try:
            trial()
        except InputError as error:
            problems.append(str(error))
    return list(dict.fromkeys(problems))


def _check_objects(dataset: ObjectDataset, seed: int) -> Findings:
    if not isinstance(dataset.source, ObjectFileSource):
        return Findings(["synthetic"])
    objects = dataset.source.read(seed)
    unusable = []
    for view in objects.views:
        if view.digest and (problem := header_problem(view.file)):
            unusable.append(f"{view.file}: {problem}.")
        elif view.digest and view.mask_digest and (problem := _mask_problem(view.file, view.mask)):
            unusable.append(f"{view.mask}: {problem}.")
    training = sum(objects.training.values())
    summary = [f"{len(objects.views)} views of {training} train and {len(objects.training) - training} test objects"]
    for c, category in enumerate(objects.categories):
        positives = Counter(objects.training[name] for name, targets in objects.targets.items() if targets[c] > 0)
        summary.append(f"{category}: {positives[True]} train and {positives[False]} test objects")
    return Findings(summary + objects.notes, objects.problems + unusable)


def _mask_problem(file: str, mask: str) -> str:
    if problem := header_problem(mask):
        return problem
    return "" if upright_size(mask) == upright_size(file) else f"a mask needs the size of its view, {file}"
