"""One data set's part of the report."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lvqflow.classifiers import AnyClassifier
from lvqflow.config.expression import FaceDataset
from lvqflow.core.samples import Intake
from lvqflow.evaluation.comparison import Comparison
from lvqflow.extractors import AnyExtractor
from lvqflow.formats.classifier import CLASSIFIER
from lvqflow.report.expression import ExpressionResults, Photographs, expression_section
from lvqflow.store import work_files
from lvqflow.studies.expression.aggregate import rows_by_feature_set
from lvqflow.studies.expression.claims import verdicts
from lvqflow.studies.expression.crops import Crops, read_pixels


def write_section(
    tables: list[str],
    scores: str,
    intake: str,
    models: list[str],
    section: str,
    name: str,
    dataset: FaceDataset,
    extractors: list[AnyExtractor],
    classifiers: list[AnyClassifier],
    photographs: str | None = None,
) -> None:
    """`photographs` is the file of crops, if the report may show them."""
    shown = max(classifiers, key=lambda classifier: classifier.prominence)
    files = {Path(file).parent.name: file for file in models if Path(file).stem == shown.folder}
    comparison = work_files.read(scores, Comparison)
    results = ExpressionResults(
        name,
        dataset,
        extractors,
        classifiers,
        tables=rows_by_feature_set(tables, [extractor.name for extractor in extractors]),
        intake=work_files.read(intake, Intake),
        comparison=comparison,
        verdicts=list(verdicts(comparison.sweeps)),
        shown=shown,
        models={each.name: CLASSIFIER.read(files[each.folder]) for each in extractors if each.folder in files},
        photographs=_photographs(photographs) if photographs else None,
    )
    work_files.write(section, expression_section(results))


def _photographs(crops: str) -> Photographs:
    row_of = {path: row for row, path in enumerate(work_files.read(crops, Crops).rows.path)}

    def by_path(paths: Sequence[str]) -> np.ndarray:
        return read_pixels(crops, [row_of[path] for path in paths])

    return by_path
