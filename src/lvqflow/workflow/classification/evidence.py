"""The jobs that weigh a data set's scores: curves and suspect labels, the permutation test, the learning curve."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from lvqflow.classifiers import AnyClassifier
from lvqflow.classifiers.base import Classifier
from lvqflow.classifiers.trained import Products, TrainingData, Vectors
from lvqflow.core.measures import MEASURES
from lvqflow.core.samples import Rows
from lvqflow.evaluation.comparison import Comparison
from lvqflow.evaluation.evidence.curves import GRID, Area, ClassCurves, class_curves
from lvqflow.evaluation.evidence.diagnosis import Diagnostics, Rate, Suspect, rates, suspects
from lvqflow.evaluation.evidence.learning_curve import (
    LearningCurves,
    LearningPoint,
    SmallerFits,
    learning_curve,
    smaller_fits,
    subjects_in,
)
from lvqflow.evaluation.evidence.permutation import (
    NullScores,
    PermutationTest,
    PermutationTests,
    permutation_test,
    permuted_answers,
)
from lvqflow.evaluation.protocols import AnyProtocol
from lvqflow.evaluation.resampling import Resamples
from lvqflow.evaluation.tuning import Aim
from lvqflow.storage import work_files
from lvqflow.storage.feature_table import open_features, read_category_columns, read_rows
from lvqflow.storage.tsv import write_records, write_tsv
from lvqflow.workflow.cache import Cache
from lvqflow.workflow.classification.images import as_taken_by
from lvqflow.workflow.classification.split import Roster, read_gram, read_split
from lvqflow.workflow.classification.train import crew_for
from lvqflow.workflow.workers import Workers


def diagnose(
    table: str,
    scores: str,
    roc: str,
    precision_recall: str,
    areas: str,
    diagnosis: str,
    suspected: str,
    diagnostics: str,
    positive: str | None,
    seed: int,
) -> None:
    """All feature sets have the rows of this `table`. Without a `positive` class, each is taken in turn."""
    rows, answers = read_rows(table), work_files.read(scores, Comparison).predictions
    resamples = Resamples(rows.subject[answers[0].row], seed)
    pairs = list(product(answers, [positive] if positive else np.unique(rows.label).tolist()))
    found = Diagnostics(
        [curves for own, label in pairs if (curves := class_curves(own, rows, label, resamples))],
        [rate for own, label in pairs for rate in rates(own, rows, label)],
        [suspect for own in answers for suspect in suspects(own, rows)],
    )
    _write_curves(roc, found.curves, "specificity", "sensitivity")
    _write_curves(precision_recall, found.curves, "recall", "precision")
    write_records(areas, Area, [curves.area for curves in found.curves])
    write_records(diagnosis, Rate, found.rates)
    write_records(suspected, Suspect, found.suspects)
    work_files.write(diagnostics, found)


def _write_curves(path: str, curves: list[ClassCurves], given: str, found: str) -> None:
    columns = ["features", "classifier", "label", given, found, "low", "high"]

    def lines() -> Iterator[dict[str, object]]:
        for each in curves:
            for values in np.vstack([GRID, getattr(each, found)]).T.tolist():
                yield dict(
                    zip(columns, (each.area.features, each.area.classifier, each.area.label, *values), strict=True)
                )

    write_tsv(path, lines(), columns)


def permute(
    table: str,
    result: str,
    features: str,
    classifier: AnyClassifier,
    protocol: AnyProtocol,
    aim: Aim,
    numbers: list[int],
    seed: int,
    workers: Workers,
    gram: str = "",
    cache: Cache | None = None,
) -> None:
    rows = read_rows(table)
    data = _all_rows(table, gram, classifier, rows, workers, cache)
    by_measure: dict[str, list[float]] = {measure: [] for measure in MEASURES}
    for number in numbers:
        answers = permuted_answers(classifier, data, rows, protocol, aim, seed, number)
        for measure, own in by_measure.items():
            own.append(answers.score(measure))
    work_files.write(result, NullScores(features, classifier.name, by_measure))


def gather_permutations(results: list[str], scores: str, summary: str, tests: str) -> None:
    comparison, null = work_files.read(scores, Comparison), defaultdict[tuple[str, str], list[float]](list)
    for batch in (work_files.read(file, NullScores) for file in results):
        null[batch.features, batch.classifier] += batch.by_measure[comparison.metric]
    nulls = [np.array(null[row.features, row.classifier]) for row in comparison.summary]
    made = list(map(permutation_test, comparison.summary, nulls))
    write_records(summary, PermutationTest, made)
    work_files.write(tests, PermutationTests(made, nulls))


def train_on_fewer(
    table: str,
    splits: str,
    result: str,
    features: str,
    classifier: AnyClassifier,
    aim: Aim,
    number: int,
    seed: int,
    workers: Workers,
    gram: str = "",
    cache: Cache | None = None,
) -> None:
    rows, split = work_files.read_shared(splits, Roster).rows, read_split(splits, number)
    made = SmallerFits(features, classifier.name, number, 0, [])
    if len(split.test):
        data = _all_rows(table, gram, classifier, rows, workers, cache)
        fits = list(smaller_fits(classifier, data, rows, split, aim, seed))
        made = replace(made, subjects=subjects_in(rows.take(split.train)), fits=fits)
    work_files.write(result, made)


def gather_learning_curves(table: str, results: list[str], scores: str, summary: str, curves: str, seed: int) -> None:
    rows, comparison, by_key = read_rows(table), work_files.read(scores, Comparison), defaultdict(list)
    for split in sorted((work_files.read(file, SmallerFits) for file in results), key=lambda each: each.split):
        if split.subjects:  # else it tests nothing
            by_key[split.features, split.classifier].append(split)
    resamples, points = Resamples(rows.subject[comparison.predictions[0].row], seed), list[LearningPoint]()
    for own, row in zip(comparison.predictions, comparison.summary, strict=True):
        points += learning_curve(own, by_key[own.features, own.classifier], rows, row, resamples)
    write_records(summary, LearningPoint, points)
    work_files.write(curves, LearningCurves(points))


def _all_rows(
    table: str, gram: str, classifier: Classifier, rows: Rows, workers: Workers, cache: Cache | None
) -> TrainingData:
    matrix = read_gram(gram)
    if matrix is not None:
        return Products(matrix)
    X = open_features(table, crew_for(classifier, table, workers))
    vectors = Vectors(X.held() if len(X.slices) == 1 else X, categorical=read_category_columns(table))
    return as_taken_by(classifier, vectors, rows, table, cache)
