"""A study's parts of the report: one for each data set, and one for the tests across them."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lvqflow.classifiers import AnyClassifier
from lvqflow.config.comparison import LabelledDataset
from lvqflow.core.samples import Intake
from lvqflow.evaluation.comparison import Comparison
from lvqflow.evaluation.transfer import Transfers
from lvqflow.extractors import AnyExtractor
from lvqflow.formats.classifier import CLASSIFIER
from lvqflow.report.classification import DatasetResults, Photographs, dataset_section
from lvqflow.report.transfer import transfer_section
from lvqflow.store import work_files
from lvqflow.studies.classification.aggregate import rows_by_feature_set
from lvqflow.studies.classification.claims import verdicts
from lvqflow.studies.classification.crops import Crops, read_pixels
from lvqflow.studies.classification.notes import scale_notes, split_notes

log = logging.getLogger(__name__)


def write_section(
    tables: list[str],
    scores: str,
    intake: str,
    section: str,
    study: str,
    name: str,
    dataset: LabelledDataset,
    feature_names: list[str],
    extractors: list[AnyExtractor],
    classifiers: list[AnyClassifier],
    models: list[str] | None = None,
    photographs: str | None = None,
) -> None:
    """A table has no extractors. `photographs` is the file of crops, if the report may show them."""
    shown = max(classifiers, key=lambda classifier: classifier.prominence)
    files = {Path(file).parent.name: file for file in models or () if Path(file).stem == shown.folder}
    comparison, taken_in = work_files.read(scores, Comparison), work_files.read(intake, Intake)
    rows = rows_by_feature_set(tables, feature_names)
    warnings = scale_notes(taken_in, classifiers)
    for warning in warnings:
        log.warning("%s: %s", name, warning)
    results = DatasetResults(
        study,
        name,
        dataset,
        extractors,
        classifiers,
        tables=rows,
        rejected=taken_in.rejected,
        doubts=taken_in.doubts,
        notes=taken_in.notes + warnings + split_notes(dataset.protocol, rows[feature_names[0]]),
        comparison=comparison,
        verdicts=list(verdicts(comparison.sweeps)),
        shown=shown,
        models={each.name: CLASSIFIER.read(files[each.folder]) for each in extractors if each.folder in files},
        photographs=_photographs(photographs) if photographs else None,
    )
    work_files.write(section, dataset_section(results))


def write_transfer_section(scores: list[str], section: str, study: str, synthetic: list[str]) -> None:
    """`synthetic` names the data sets that are."""
    work_files.write(section, transfer_section(study, [work_files.read(file, Transfers) for file in scores], synthetic))


def _photographs(crops: str) -> Photographs:
    row_of = {path: row for row, path in enumerate(work_files.read(crops, Crops).rows.path)}

    def by_path(paths: Sequence[str]) -> np.ndarray:
        return read_pixels(crops, [row_of[path] for path in paths])

    return by_path
