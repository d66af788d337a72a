"""`lvqflow check` for the studies `expression` and `classification`."""

from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np

from lvqflow.commands.findings import Findings
from lvqflow.commands.trial import Features, made_up_features, trial_problems
from lvqflow.config.comparison import ComparisonStudy
from lvqflow.core.errors import InputError
from lvqflow.core.preprocessing import Resizing
from lvqflow.core.samples import Rows
from lvqflow.imaging.landmark_model import detector_version
from lvqflow.leaks.check import without_leaks
from lvqflow.sources.base import FileSource, ImageSource
from lvqflow.sources.checks import header_problems
from lvqflow.sources.guards import listed
from lvqflow.sources.number_table import NumberTable
from lvqflow.studies.classification.checks import split_count
from lvqflow.studies.classification.notes import intake_of_numbers, scale_notes, split_notes


def check_dataset(study: ComparisonStudy, name: str, seed: int) -> Findings:
    dataset, X = study.datasets[name], None
    if isinstance(dataset.source, FileSource):
        findings = _check_images(study, name, dataset.source)
    elif isinstance(dataset.source, NumberTable):
        findings, X = _check_numbers(study, dataset.source)
    else:
        findings = Findings(["synthetic"], preview=dataset.source.preview())
    assert findings.preview
    try:
        split_count(name, dataset.protocol, findings.preview, seed)
    except InputError as error:
        findings.problems += str(error).splitlines()
    if not findings.problems:
        findings.problems += _trials(study, name, findings.preview.rows, X, seed)
    if not dataset.source.synthetic:
        findings.summary += split_notes(dataset.protocol, findings.preview.rows)
    training_rows = len(dataset.protocol.final_rows(findings.preview.rows))
    findings.summary += filter(None, (classifier.size_warning(training_rows) for classifier in study.classifiers))
    return findings


def _trials(study: ComparisonStudy, name: str, rows: Rows, X: np.ndarray | None, seed: int) -> list[str]:
    """X holds a table's features."""
    dataset, tried = study.datasets[name], [each for each in study.classifiers if each.needs_trial]
    if not tried:
        return []
    features: Features
    if isinstance(dataset.source, ImageSource):
        size = study.cropping(dataset.source).size
        features = made_up_features(rows.label, min(extractor.length(size) for extractor in study.features))
    else:
        features = partial(_part_of, np.asarray(X))
    smallest = min(len(split.train) for split in dataset.protocol.checked_splits(rows, seed))
    faults = [fault for each in tried for fault in trial_problems(each, rows.label, features, smallest)]
    return [f"{name}: {fault}" for fault in dict.fromkeys(faults)]


def _part_of(X: np.ndarray, rows: np.ndarray, most_features: int) -> np.ndarray:
    return X[rows, :most_features]


def _check_images(study: ComparisonStudy, name: str, source: FileSource) -> Findings:
    listing = source.read()
    preview, allow_small = source.preview_of(listing), isinstance(study.cropping(source), Resizing)
    outside, unusable = header_problems([entry for entry in listing.entries if entry.digest], allow_small)
    problems = listing.problems + outside
    if len(unusable) > study.max_rejected * len(preview.rows):
        problems += [f"{name}: too many images would be rejected. Mend them, or raise max_rejected.", *unusable]
    try:
        source.pixels(listing)
        if preview.needs_detection:
            detector_version()
    except InputError as error:
        problems += [f"{name}: {line}" for line in str(error).splitlines()]
    summary = _counts(preview.rows, "images") + listing.notes + listed("To be rejected", unusable)
    return Findings(summary, problems, preview)


def _check_numbers(study: ComparisonStudy, source: NumberTable) -> tuple[Findings, np.ndarray | None]:
    """With its features, if they can be read."""
    listing, X = source.read(), None
    preview, notes, problems = source.preview_of(listing), listing.notes, listing.problems
    if not problems:
        try:
            table, on_leaks = without_leaks(source, listing)
        except InputError as error:
            problems = str(error).splitlines()
        else:
            preview = replace(preview, rows=table.rows)
            X, intake = table.X, intake_of_numbers(table, notes + on_leaks)
            notes = (
                listed("Features", table.feature_names or []) + intake.notes + scale_notes(intake, study.classifiers)
            )
    first, *by_class = _counts(preview.rows, "rows")
    features = len(preview.columns) if X is None else X.shape[1]
    return Findings([f"{first}, {features} features", *by_class, *notes], problems, preview), X


def _counts(rows: Rows, unit: str) -> list[str]:
    samples = Counter(rows.label.tolist())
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
