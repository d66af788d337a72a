"""`lvqflow check`: the workflow's own checks, a look at each image's header, and trial fits of foreign classifiers."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from lvqflow.classifiers.base import Classifier
from lvqflow.classifiers.deep.classifier import DeepLVQ
from lvqflow.classifiers.trained import Vectors
from lvqflow.config.comparison import ComparisonStudy
from lvqflow.config.files import default_config_files, read_config
from lvqflow.config.resolve import Config, ObjectDataset, resolve
from lvqflow.core.blocks import Blocks, Table, by_blocks
from lvqflow.core.errors import InputError, listed, problem_list
from lvqflow.core.plugins import fault_in_words, plugin_classes
from lvqflow.core.preprocessing import Cropping, Resizing
from lvqflow.core.samples import Rows
from lvqflow.data.checks import header_problems
from lvqflow.data.layouts.base import FileLayout, ImageLayout, Preview, ViewFileLayout
from lvqflow.data.layouts.embeddings import Embeddings
from lvqflow.data.layouts.table import NumberTable
from lvqflow.data.leaks import without_leaks
from lvqflow.data.roles import overview
from lvqflow.lifelong.base import Learner
from lvqflow.vision.features.base import Extractor
from lvqflow.vision.landmark_model import detector_version
from lvqflow.vision.objects.pretrained import ColourAndNetwork
from lvqflow.vision.reading import header_problem, upright_size
from lvqflow.workflow.classification.checks import (
    first_step_problems,
    intake_of_numbers,
    scale_notes,
    seen_problems,
    split_count,
    split_notes,
    step_notes,
    study_problems,
)
from lvqflow.workflow.classification.duration import training_time
from lvqflow.workflow.classification.job_costs import JobCosts
from lvqflow.workflow.classification.plan import DatasetPlan
from lvqflow.workflow.resources import Machine, megabytes_here

Features = Callable[[np.ndarray, int], np.ndarray]  # of the given rows, and at most so many of them a row
_ANY_MACHINE = Machine(math.inf)
_SIZES = ((60, 10), (2000, 2000))  # rows and features, at most


@dataclass
class Findings:
    summary: list[str]
    problems: list[str] = field(default_factory=list)
    preview: Preview | None = None  # of labelled images or rows


def check_config(file: str | None, say: Callable[[str], None], megabytes: int | None = None) -> None:
    files = [file] if file else default_config_files()
    config = resolve(read_config(files[0]) if files else {})
    say(f"Config: {files[0] if files else 'none in this folder, so the demo would run'}")
    machine = Machine(megabytes or megabytes_here())
    checks: dict[tuple[str, str], Callable[[], Findings]] = {}
    for key, study in config.comparisons().items():
        for name in study.datasets:
            checks[key, name] = partial(check_dataset, study, name, config.seed, machine)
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
    of_networks = _network_problems(config)
    if not problems and not of_networks:  # else the number of features may be unknown
        for key, study in config.comparisons().items():
            for name, preview in previews[key].items():
                if isinstance(study.datasets[name].layout, ImageLayout):
                    problems += _too_large(study, name, preview, machine)
                    problems += seen_problems(study, name, preview, config.seed)
                    for line in _training_times(study, name, preview, config.seed):
                        say(f"{key} {name}: {line}")
    problems += of_networks + _learner_problems(config)
    if config.theory:
        say(f"theory: {len(config.theory.scenarios)} scenario(s)")
    if problems:
        raise InputError("\n".join([f"{len(problems)} problem(s):", *problems]))
    faces = config.expression
    if faces and not all(faces.cropping(layout).cropped for layout in faces.image_layouts()):
        say("No problems found. Whether each image shows a face is found out in the run.")
    else:
        say("No problems found.")


def _too_large(study: ComparisonStudy, name: str, preview: Preview, machine: Machine) -> list[str]:
    return JobCosts(_planned(study, name, preview, seed=0), machine).refusals()


def _planned(study: ComparisonStudy, name: str, preview: Preview, seed: int) -> DatasetPlan:
    plan = DatasetPlan("", study, name, seed)
    plan.preview = preview
    return plan


def _training_times(study: ComparisonStudy, name: str, preview: Preview, seed: int) -> Iterator[str]:
    """Of the classifiers that train a network, from a few steps on this machine."""
    plan = _planned(study, name, preview, seed)
    for classifier in plan.classifiers.values():
        if isinstance(classifier, DeepLVQ):
            yield training_time(plan, classifier)


def _network_problems(config: Config) -> list[str]:
    """Each network is fetched and tried on one image."""
    trials: list[Callable[[], object]] = []
    for study in config.comparisons().values():
        for layout in study.image_layouts()[:1]:
            trials += [partial(_try_network, extractor, study.cropping(layout)) for extractor in study.features]
        for classifier in study.all_classifiers():
            trials += [each.pretrained for each in classifier.candidates() if isinstance(each, DeepLVQ)]
    if config.lifelong and isinstance(config.lifelong.features, ColourAndNetwork):
        trials.append(config.lifelong.features.ready_detectors)
    problems = []
    for trial in trials:
        try:
            trial()
        except InputError as error:
            problems.append(str(error))
    return list(dict.fromkeys(problems))


def _try_network(extractor: Extractor, cropping: Cropping) -> None:
    if extractor.network_input_size():
        width, height = cropping.size
        extractor.checked_features(np.zeros((height, width, 3), np.uint8))


def _learner_problems(config: Config) -> list[str]:
    """Each learner of a plugin is tried on a few made-up views."""
    problems, of_plugins = [], tuple(plugin_classes(Learner))
    if config.lifelong and of_plugins:
        from lvqflow.evaluation.stream import warm_up

        for learner in (each for each in config.lifelong.learners if isinstance(each, of_plugins)):
            assert isinstance(learner, Learner)
            try:
                warm_up(learner, config.lifelong.window)
            except Exception as error:
                problems.append(f"The learner {learner.name} fails on made-up views. {fault_in_words(error)}")
    return problems


def _check_objects(dataset: ObjectDataset, seed: int) -> Findings:
    if isinstance(dataset.layout, Embeddings):
        objects, X, names = dataset.layout.read(seed)
        objects.notes.insert(0, f"{X.shape[1]} features" + (f", from {names[0]!r} to {names[-1]!r}" if names else ""))
    elif isinstance(dataset.layout, ViewFileLayout):
        objects = dataset.layout.read(seed)
    else:
        return Findings(["synthetic"])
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


def check_dataset(study: ComparisonStudy, name: str, seed: int, machine: Machine = _ANY_MACHINE) -> Findings:
    dataset, X = study.datasets[name], None
    if isinstance(dataset.layout, FileLayout):
        findings = _check_images(study, name, dataset.layout)
    elif isinstance(dataset.layout, NumberTable):
        findings, X = _check_numbers(study, name, dataset.layout, machine)
    else:
        findings = Findings(["synthetic"], preview=dataset.layout.preview())
    assert findings.preview
    try:
        split_count(name, dataset.protocol, findings.preview, seed)
    except InputError as error:
        findings.problems += str(error).splitlines()
    if not findings.problems:
        findings.summary += step_notes(dataset.protocol, findings.preview.rows, seed)
        findings.problems += first_step_problems(study, name, findings.preview.rows, seed)
        findings.problems += _trials(study, name, findings.preview.rows, X, seed)
    if not dataset.layout.synthetic:
        findings.summary += split_notes(dataset.protocol, findings.preview.rows)
    training_rows = 0 if findings.problems else len(dataset.protocol.final_rows(findings.preview.rows, seed))
    findings.summary += filter(None, (each.size_warning(training_rows) for each in study.classifiers_for(dataset)))
    return findings


def _trials(study: ComparisonStudy, name: str, rows: Rows, X: Table | None, seed: int) -> list[str]:
    """X holds a table's features."""
    dataset = study.datasets[name]
    tried = [each for each in study.classifiers_for(dataset) if each.needs_trial]
    if not tried:
        return []
    features: Features
    if isinstance(dataset.layout, ImageLayout):
        size = study.cropping(dataset.layout).size
        features = made_up_features(rows.label, min(extractor.length(size) for extractor in study.features))
    else:
        assert X is not None
        features = partial(_part_of, Blocks.of(X))
    smallest = min(len(split.train) for split in dataset.protocol.checked_splits(rows, seed))
    faults = [fault for each in tried for fault in trial_problems(each, rows.label, features, smallest)]
    return [f"{name}: {fault}" for fault in dict.fromkeys(faults)]


def _part_of(X: Blocks, rows: np.ndarray, most_features: int) -> np.ndarray:
    return by_blocks(lambda block: block[:, :most_features].copy(), X.take(rows))


def _check_images(study: ComparisonStudy, name: str, layout: FileLayout) -> Findings:
    listing = layout.read()
    preview, allow_small = layout.preview_of(listing), isinstance(study.cropping(layout), Resizing)
    outside, unusable = header_problems([entry for entry in listing.entries if entry.digest], allow_small)
    problems = listing.problems + outside
    if len(unusable) > study.max_rejected * len(preview.rows):
        problems += [f"{name}: too many images would be rejected. Mend them, or raise max_rejected.", *unusable]
    try:
        layout.pixels(listing)
        if preview.needs_detection:
            detector_version()
    except InputError as error:
        problems += [f"{name}: {line}" for line in str(error).splitlines()]
    summary = _counts(preview.rows, "images") + listing.notes + listing.unused + listed("To be rejected", unusable)
    return Findings(summary, problems, preview)


def _check_numbers(
    study: ComparisonStudy, name: str, layout: NumberTable, machine: Machine
) -> tuple[Findings, Table | None]:
    """With its features, if they can be read. Those of a table that is too large are not."""
    listing, X = layout.read(), None
    preview, notes, problems = layout.preview_of(listing), listing.notes + listing.unused, listing.problems
    problems, features = problems or _too_large(study, name, preview, machine), len(preview.columns)
    if not problems:
        try:
            table, on_leaks = without_leaks(layout, listing)
        except InputError as error:
            problems = str(error).splitlines()
        else:
            preview = replace(preview, rows=table.rows)
            X = Vectors(table.X, categorical=table.schema.category_columns(table.feature_names)).encoded
            intake, features = intake_of_numbers(table, notes + on_leaks), table.X.shape[1]
            notes = intake.notes + scale_notes(intake, study.classifiers_for(study.datasets[name]))
    first, *by_class = _counts(preview.rows, "rows")
    columns = ["Columns:", *(f"  {line}" for line in overview(listing.columns))]
    return Findings([f"{first}, {features} features", *by_class, *columns, *notes], problems, preview), X


def _counts(rows: Rows, unit: str) -> list[str]:
    samples = Counter(filter(None, rows.label.tolist()))  # an empty label is a problem, and no class
    if rows.has_subjects:
        subjects = Counter(label for label, _ in set(zip(rows.label.tolist(), rows.subject.tolist(), strict=True)))
        lines = [f"{len(rows)} {unit}, {len(set(rows.subject))} subjects, {len(samples)} classes"]
        lines += [f"{label}: {samples[label]} {unit} of {subjects[label]} subjects" for label in sorted(samples)]
    else:
        lines = [f"{len(rows)} {unit}, {len(samples)} classes"]
        lines += [f"{label}: {samples[label]} {unit}" for label in sorted(samples)]
    if rows.split is not None:
        splits = zip(*np.unique(rows.split, return_counts=True), strict=True)
        lines += listed("Splits", [f"{split or 'empty'}: {count}" for split, count in splits])
    return lines


def trial_problems(classifier: Classifier, labels: np.ndarray, features: Features, training_rows: int) -> list[str]:
    """`training_rows` is the size of the smallest split. A fit that fails on little data is tried again on more."""
    if classifier.grid:
        training_rows -= training_rows // classifier.inner_folds
    order, faults = _evenly_by_class(labels), []
    for candidate in classifier.candidates():
        for most_rows, most_features in _SIZES:
            rows = order[: min(most_rows, training_rows)]
            fault = _fault(candidate, features(rows, most_features), labels[rows])
            if not fault:
                break
        else:
            faults.append(fault)
    return faults


def made_up_features(labels: np.ndarray, length: int) -> Features:
    """In place of those of images, which are not extracted yet. Like histograms, they are never negative."""
    y = np.unique(labels, return_inverse=True)[1]

    def features(rows: np.ndarray, most: int) -> np.ndarray:
        rng, width = np.random.default_rng(0), min(length, most)
        return rng.random((len(rows), width)) + 4 * rng.random((y.max() + 1, width))[y[rows]]

    return features


def _evenly_by_class(labels: np.ndarray) -> np.ndarray:
    """All rows: the first of each class, then the second of each, and so on."""
    turn = np.empty(len(labels), int)
    for label in np.unique(labels):
        turn[labels == label] = np.arange(np.count_nonzero(labels == label))
    return np.argsort(turn, kind="stable")


def _fault(classifier: Classifier, X: np.ndarray, labels: np.ndarray) -> str:
    try:
        Vectors(X).fit(classifier, labels, seed=0).answer(X[:2])
    except InputError as error:
        return str(error)
    return ""
