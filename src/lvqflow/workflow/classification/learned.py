"""Gathering into tables what the splits' models of a table have learned."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from lvqflow.data.titles import numbered
from lvqflow.evaluation.comparison import Comparison
from lvqflow.evaluation.evidence import learned_tables
from lvqflow.evaluation.evidence.importance import Importance, importances
from lvqflow.evaluation.evidence.learned import Learned, LearnedFromTable, pooled_readings
from lvqflow.evaluation.evidence.reading import LEARNING, ModelReading, SplitLearning
from lvqflow.evaluation.predictions import SplitResult
from lvqflow.storage import work_files
from lvqflow.storage.feature_table import open_features, read_origin, read_rows, read_schema
from lvqflow.storage.tsv import write_records
from lvqflow.workflow.classification.checks import unseen_notes
from lvqflow.workflow.classification.train import whole_encoding


def gather_learned(
    table: str,
    results: list[str],
    scores: str,
    relevances: str,
    class_relevances: str,
    relevance_matrix: str,
    eigenvalues: str,
    prototypes: str,
    plane: str,
    importance: str,
    learned: str,
) -> None:
    rows, X, comparison = read_rows(table), open_features(table), work_files.read(scores, Comparison)
    classes, y = np.unique(rows.label, return_inverse=True)
    names = read_origin(table)[1] or numbered(X.shape[1])
    files: dict[tuple[str, str], dict[int, str]] = {(row.features, row.classifier): {} for row in comparison.summary}
    for file in results:
        result = work_files.read(file, SplitResult)
        if len(result.predictions.row):
            files[result.predictions.features, result.predictions.classifier][result.split] = file

    whole = whole_encoding(table)
    encoded_names = whole.names(names, read_schema(table).categories) if whole else names
    found = LearnedFromTable(names, encoded_names, classes.tolist(), [])
    if whole:  # all classifiers have the same splits
        of_splits = (_read(file).unseen for file in next(iter(files.values())).values())
        unseen = np.sum([counts for counts in of_splits if counts is not None], axis=0)
        found.notes.extend(unseen_notes(names, unseen, "test rows"))
    for key, by_split in files.items():
        own = [by_split[split] for split in sorted(by_split)]
        drops = [each.drops for each in map(_read, own) if each.drops]
        shuffled = list(importances(key, drops, names, comparison.metric)) if drops else []
        if _read(own[0]).reading:
            pooled = pooled_readings(partial(_readings, own), X, y, whole)
            found.by_classifier.append(Learned(key[0], key[1], len(own), shuffled, *pooled))
        else:
            found.by_classifier.append(Learned(*key, len(own), shuffled, *np.empty((2, 0), int)))

    write_records(relevances, learned_tables.Relevance, learned_tables.relevances(found))
    write_records(class_relevances, learned_tables.ClassRelevance, learned_tables.class_relevances(found))
    write_records(relevance_matrix, learned_tables.MatrixEntry, learned_tables.matrix_entries(found))
    write_records(eigenvalues, learned_tables.Eigenvalue, learned_tables.eigenvalues(found))
    write_records(prototypes, learned_tables.PrototypeValue, learned_tables.prototype_values(found))
    write_records(plane, learned_tables.PlacedRow, learned_tables.placed_rows(found, rows))
    write_records(importance, Importance, [row for each in found.by_classifier for row in each.importances])
    work_files.write(learned, found)


def _read(file: str) -> SplitLearning:
    with work_files.opened(file, SplitResult) as opened:
        return work_files.get(opened.part(LEARNING), SplitLearning)


def _readings(files: Sequence[str]) -> Iterator[tuple[np.ndarray, ModelReading]]:
    return ((each.test, each.reading) for each in map(_read, files) if each.reading)
