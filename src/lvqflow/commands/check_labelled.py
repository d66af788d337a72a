"""`lvqflow check` for the studies `expression` and `classification`."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from lvqflow.commands.findings import Findings
from lvqflow.config.comparison import ComparisonStudy
from lvqflow.core.errors import InputError
from lvqflow.core.preprocessing import Resizing
from lvqflow.core.samples import Rows
from lvqflow.imaging.landmark_model import detector_version
from lvqflow.sources.base import FileSource, ImageSource, Preview
from lvqflow.sources.checks import header_problems
from lvqflow.sources.guards import listed
from lvqflow.sources.number_table import NumberTable
from lvqflow.studies.classification.checks import split_count, study_problems
from lvqflow.studies.classification.notes import intake_of_numbers, scale_notes, split_notes


def check_dataset(study: ComparisonStudy, name: str, seed: int) -> Findings:
    dataset = study.datasets[name]
    if isinstance(dataset.source, FileSource):
        findings = _check_images(study, name, dataset.source)
    elif isinstance(dataset.source, NumberTable):
        findings = _check_numbers(study, dataset.source)
    else:
        findings = Findings(["synthetic"], preview=dataset.source.preview())
    assert findings.preview
    try:
        split_count(name, dataset.protocol, findings.preview, seed)
    except InputError as error:
        findings.problems += str(error).splitlines()
    if not dataset.source.synthetic:
        findings.summary += split_notes(dataset.protocol, findings.preview.rows)
    training_rows = len(dataset.protocol.final_rows(findings.preview.rows))
    findings.summary += filter(None, (classifier.size_warning(training_rows) for classifier in study.classifiers))
    return findings


def check_study(study: ComparisonStudy, previews: Mapping[str, Preview]) -> list[str]:
    """Once all its data sets are sound."""
    problems = study_problems(study, previews)
    for name, preview in previews.items():
        source = study.datasets[name].source
        features = len(preview.columns)
        if isinstance(source, ImageSource):
            features = min(extractor.length(study.cropping(source).size) for extractor in study.features)
        for classifier in study.classifiers:
            problems += classifier.trial_problems(preview.rows.label, features)
    return list(dict.fromkeys(problems))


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


def _check_numbers(study: ComparisonStudy, source: NumberTable) -> Findings:
    listing = source.read()
    preview, notes, problems = source.preview_of(listing), listing.notes, listing.problems
    if not problems:
        try:
            intake = intake_of_numbers(source.feature_table(listing).X, notes)
            notes = intake.notes + scale_notes(intake, study.classifiers)
        except InputError as error:
            problems = str(error).splitlines()
    first, *by_class = _counts(preview.rows, "rows")
    return Findings([f"{first}, {len(preview.columns)} features", *by_class, *notes], problems, preview)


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
