"""Gathering the predictions on one data set into its result tables."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from lvqflow.core.names import folder_name
from lvqflow.core.predictions import Predictions
from lvqflow.core.samples import Rows
from lvqflow.evaluation.comparison import Difference, Summary, SweepSummary, compare
from lvqflow.evaluation.split_result import SplitResult
from lvqflow.formats.feature_table import read_rows
from lvqflow.store import work_files
from lvqflow.store.tsv import write_records, write_tsv


def aggregate_splits(
    tables: list[str],
    results: list[str],
    summary: str,
    predictions: str,
    differences: str,
    sweeps: str,
    scores: str,
    feature_names: list[str],
    classifier_names: list[str],
    seed: int,
) -> None:
    rows = rows_by_feature_set(tables, feature_names)
    comparison = compare((work_files.read(file, SplitResult) for file in results), rows, classifier_names, seed)
    write_records(summary, Summary, comparison.summary)
    write_records(differences, Difference, comparison.differences)
    write_records(sweeps, SweepSummary, comparison.sweeps)
    write_tsv(predictions, _answers(comparison.predictions, rows))
    work_files.write(scores, comparison)


def rows_by_feature_set(tables: Sequence[str], names: Sequence[str]) -> dict[str, Rows]:
    """A feature file is named after its feature set."""
    files = {Path(file).stem: file for file in tables}
    return {name: read_rows(files[folder_name(name)]) for name in names}


def _answers(pooled: Sequence[Predictions], tables: Mapping[str, Rows]) -> Iterator[dict[str, object]]:
    for predictions in pooled:
        rows = tables[predictions.features]
        for answer, row in enumerate(predictions.row):
            yield {
                "features": predictions.features,
                "classifier": predictions.classifier,
                "fold": predictions.split[answer],
                "path": rows.path[row],
                "subject": rows.subject[row],
                "label": rows.label[row],
                "predicted": predictions.predicted[answer],
                "confidence": predictions.confidence[answer],
            }
