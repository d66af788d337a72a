"""A study's parts of the report: one for each data set, and one for the tests across them."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from lvqflow.classifiers import AnyClassifier
from lvqflow.classifiers.auto import AutoLVQ
from lvqflow.classifiers.base import Classifier
from lvqflow.classifiers.files import CLASSIFIER
from lvqflow.classifiers.trained import TrainedClassifier
from lvqflow.config.comparison import LabelledDataset
from lvqflow.core.preprocessing import Cropping
from lvqflow.core.samples import Intake
from lvqflow.data.layouts.table import FEATURE_SET
from lvqflow.evaluation.comparison import Comparison
from lvqflow.evaluation.evidence.diagnosis import Diagnostics
from lvqflow.evaluation.evidence.learned import LearnedFromTable
from lvqflow.evaluation.evidence.learning_curve import LearningCurves
from lvqflow.evaluation.evidence.permutation import PermutationTests
from lvqflow.evaluation.expression_claims import verdicts
from lvqflow.evaluation.incremental.scores import IncrementalScores
from lvqflow.evaluation.transfer import Transfers
from lvqflow.report.comparison import dataset_section
from lvqflow.report.comparison_results import DatasetEvidence, DatasetResults, Names, Photographs, Record
from lvqflow.report.content import terms_of
from lvqflow.report.transfer import transfer_section
from lvqflow.storage import work_files
from lvqflow.storage.feature_table import read_rows
from lvqflow.vision.features import AnyExtractor
from lvqflow.vision.features.base import Extractor
from lvqflow.workflow.classification.checks import scale_notes, split_notes
from lvqflow.workflow.classification.crops import Crops, read_pixels

log = logging.getLogger(__name__)


def write_section(
    tables: list[str],
    scores: str,
    intake: str,
    section: str,
    study: str,
    name: str,
    dataset: LabelledDataset,
    extractors: list[AnyExtractor],
    classifiers: list[AnyClassifier],
    cropping: Cropping | None,
    detected: bool,
    unused: list[str],
    models: list[str] | None = None,
    photographs: str | None = None,
    positive: str | None = None,
    diagnostics: str = "",
    learned: str = "",
    permutations: str = "",
    learning_curves: str = "",
    incremental: str = "",
) -> None:
    """A table has no extractors and no cropping. `photographs` is the file of crops, if the report may show them.

    `unused` has the notes on columns that play no part.
    """
    shown = max(classifiers, key=lambda classifier: classifier.prominence)
    files = {Path(file).parent.name: file for file in models or () if Path(file).stem == shown.folder}
    taken_in, rows, names = work_files.read(intake, Intake), read_rows(tables[0]), Names(extractors, classifiers)
    from_table = _named(names, learned, LearnedFromTable)
    warnings = unused + scale_notes(taken_in, classifiers) + (from_table.notes if from_table else [])
    for warning in warnings:
        log.warning(warning)
    results = DatasetResults(
        study,
        name,
        dataset,
        names,
        extractors=[each.as_printed() for each in extractors],
        classifiers=[each.as_printed() for each in classifiers],
        cropping=cropping,
        detected=detected,
        rows=rows,
        intake=replace(taken_in, notes=taken_in.notes + warnings + split_notes(dataset.protocol, rows)),
        comparison=names.in_record(work_files.read(scores, Comparison)),
        shown=shown.as_printed(),
        models={
            each.as_printed().name: CLASSIFIER.read(files[each.folder]) for each in extractors if each.folder in files
        },
        photographs=_photographs(photographs) if photographs else None,
        evidence=DatasetEvidence(
            positive,
            _named(names, diagnostics, Diagnostics),
            from_table,
            _named(names, permutations, PermutationTests),
            _named(names, learning_curves, LearningCurves),
            _named(names, incremental, IncrementalScores),
            _with_own_choices(models or [], extractors, classifiers, has_thresholds=bool(dataset.specificity)),
        ),
    )
    is_the_papers = study == "expression" and not incremental
    judged = verdicts(results.comparison, results.classifiers, rows) if is_the_papers else []
    work_files.write(section, dataset_section(results, judged, terms_of([*extractors, *classifiers])))


def _named(names: Names, path: str, kind: type[Record]) -> Record | None:
    return names.in_record(work_files.read(path, kind)) if path else None


def _with_own_choices(
    models: Sequence[str], extractors: Sequence[Extractor], classifiers: Sequence[Classifier], has_thresholds: bool
) -> dict[tuple[str, str], TrainedClassifier]:
    features = {each.folder: each.as_printed().name for each in extractors} or {FEATURE_SET: FEATURE_SET}
    wanted = {
        each.folder: each.as_printed().name for each in classifiers if has_thresholds or isinstance(each, AutoLVQ)
    }
    files = (file for file in map(Path, models) if file.stem in wanted)
    return {(features[file.parent.name], wanted[file.stem]): CLASSIFIER.read(file) for file in files}


def write_transfer_section(
    scores: list[str],
    section: str,
    study: str,
    extractors: list[AnyExtractor],
    classifiers: list[AnyClassifier],
    synthetic: list[str],
) -> None:
    """`synthetic` names the data sets that are."""
    transfers = [work_files.read(file, Transfers) for file in scores]
    work_files.write(section, transfer_section(study, transfers, Names(extractors, classifiers), synthetic))


def _photographs(crops: str) -> Photographs:
    row_of = {path: row for row, path in enumerate(work_files.read(crops, Crops).rows.path)}

    def by_path(paths: Sequence[str]) -> np.ndarray:
        return read_pixels(crops, [row_of[path] for path in paths])

    return by_path
