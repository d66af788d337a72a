"""Gathering the predictions on one data set into its result tables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from lvqflow.core.component import folder_name
from lvqflow.core.samples import Rows
from lvqflow.evaluation.comparison import Difference, SplitChoice, Summary, SweepSummary, compare
from lvqflow.evaluation.incremental.scores import (
    IncrementalSummary,
    MatrixCell,
    OrderResult,
    StepScore,
    incremental_scores,
)
from lvqflow.evaluation.predictions import Predictions, SplitResult, TransferResult
from lvqflow.evaluation.scores import CalibrationBin, ClassScore, GroupScore
from lvqflow.evaluation.transfer import TransferRate, TransferScore, transfers_from
from lvqflow.storage import work_files
from lvqflow.storage.feature_table import read_rows
from lvqflow.storage.tsv import write_records, write_tsv
from lvqflow.workflow.classification.intake import BreakdownCells

_ANSWER_COLUMNS = ("path", "subject", "label", "predicted", "confidence", "copy")


def aggregate_splits(
    tables: list[str],
    results: list[str],
    summary: str,
    predictions: str,
    differences: str,
    classes: str,
    calibration: str,
    breakdown: str,
    sweeps: str,
    robustness: str,
    choices: str,
    scores: str,
    feature_names: list[str],
    classifier_names: list[str],
    metric: str | None,
    seed: int,
    groups: str = "",
) -> None:
    rows = rows_by_feature_set(tables, feature_names)
    if groups:
        cells = work_files.read(groups, BreakdownCells).by_column
        rows = {name: replace(own, groups=cells) for name, own in rows.items()}
    comparison = compare((work_files.read(file, SplitResult) for file in results), rows, classifier_names, seed, metric)
    write_records(summary, Summary, comparison.summary)
    write_records(differences, Difference, comparison.leads if metric else comparison.differences)
    write_records(choices, SplitChoice, comparison.choices)
    write_records(classes, ClassScore, comparison.classes)
    write_records(calibration, CalibrationBin, comparison.calibration)
    write_records(breakdown, GroupScore, comparison.breakdown)
    write_records(sweeps, SweepSummary, comparison.sweeps)
    write_records(robustness, SweepSummary, comparison.robustness)
    answers = chain.from_iterable(_answers(each, rows[each.features]) for each in comparison.predictions)
    columns = ["features", "classifier", "fold", *_ANSWER_COLUMNS, *_score_columns(rows[feature_names[0]].label)]
    write_tsv(predictions, answers, columns)
    work_files.write(scores, comparison)


def aggregate_steps(results: list[str], steps: str, matrix: str, summary: str, scores: str) -> None:
    orders = []
    for file in results:
        result = work_files.read(file, SplitResult)
        assert result.steps
        orders.append(OrderResult(*result.predictions.key[1:], result.split, result.steps))
    found = incremental_scores(orders)
    write_records(steps, StepScore, found.steps)
    write_records(matrix, MatrixCell, found.cells)
    write_records(summary, IncrementalSummary, found.summary)
    work_files.write(scores, found)


def aggregate_transfers(
    results: list[str],
    summary: str,
    predictions: str,
    diagnosis: str,
    scores: str,
    train: str,
    metric: str | None,
    positive: str | None,
    seed: int,
) -> None:
    """`train` is the name of the training set."""
    made = [work_files.read(file, TransferResult) for file in results]
    transfers = transfers_from(train, made, seed, metric, positive)
    write_records(summary, TransferScore, transfers.scores)
    write_records(diagnosis, TransferRate, transfers.rates)
    labels = np.concatenate([overlap.classes for overlap in transfers.overlaps])
    columns = ["features", "classifier", "test", "adaptation", *_ANSWER_COLUMNS, *_score_columns(labels)]
    write_tsv(predictions, _transfer_answers(made), columns)
    work_files.write(scores, transfers)


def rows_by_feature_set(tables: Sequence[str], names: Sequence[str]) -> dict[str, Rows]:
    """A feature file is named after its feature set."""
    files = {Path(file).stem: file for file in tables}
    return {name: read_rows(files[folder_name(name)]) for name in names}


def _score_columns(labels: np.ndarray) -> list[str]:
    return [f"score_{label}" for label in np.unique(labels)]


def _answers(predictions: Predictions, rows: Rows) -> Iterator[dict[str, object]]:
    columns = _score_columns(rows.label)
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
            "copy": int(predictions.is_copy[answer]),
        } | dict(zip(columns, predictions.scores[answer].tolist(), strict=True))


def _transfer_answers(results: Sequence[TransferResult]) -> Iterator[Mapping[str, object]]:
    for result in results:
        for adaptation, predictions in result.by_adaptation.items():
            for answer in _answers(predictions, result.rows):
                yield answer | {"test": result.test, "adaptation": adaptation}
