"""Training a classifier on a feature table: for one split, with its side studies."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from lvqflow.classifiers import AnyClassifier
from lvqflow.core.split import Split
from lvqflow.evaluation.robustness import UNDISTURBED, Disturbance
from lvqflow.evaluation.split_result import SplitResult
from lvqflow.evaluation.sweeps import SweepPoint, Sweeps, sweep
from lvqflow.evaluation.tuning import tuned
from lvqflow.formats.feature_table import read_features, read_rows
from lvqflow.learners.gram import centred_products
from lvqflow.models.classifier import Answers, TrainedClassifier
from lvqflow.models.training_data import TrainingData, Vectors
from lvqflow.store import work_files
from lvqflow.studies.classification.fitting import as_predictions, fit, read_divided, require_two_classes
from lvqflow.studies.classification.split import read_split, read_tested_rows


def classify_split(
    table: str,
    splits: str,
    result: str,
    dataset: str,
    features: str,
    classifier: AnyClassifier,
    number: int,
    sweeps: Sweeps,
    disturbances: list[Disturbance],
    seed: int,
    calibrates: bool,
    gram: str = "",
    disturbed: list[str] | None = None,
) -> None:
    """`dataset` and `features` are the names that the predictions carry. `disturbed` has a table per disturbance."""
    rows, split, key = read_rows(table), read_split(splits, number), (dataset, features, classifier.name)
    training, test = rows.take(split.train), rows.take(split.test)
    if not len(test):
        nothing = as_predictions(key, number, split.test, Answers(*np.empty((3, 0))), np.empty(0, bool))
        work_files.write(result, SplitResult(number, nothing, False, {}, [], []))
        return
    require_two_classes(training)
    data, queries = read_divided(table, gram, split)

    chosen = tuned(classifier, data, training, seed)
    trained = fit(chosen, data, training, seed)
    answers = trained.answer(queries, np.unique(rows.label))
    predictions = as_predictions(key, number, split.test, answers, test.copied_from(training))
    choices = {setting: str(chosen.value_of(setting)) for setting in classifier.grid}
    points = sweep(chosen, sweeps, (data, training.label), (queries, test.label), seed)

    robustness = []
    for kind in dict.fromkeys(disturbance.kind for disturbance in disturbances):
        robustness.append(SweepPoint(kind, UNDISTURBED[kind], answers.predicted == test.label))
    if disturbed:
        predict = _on_vectors(trained, data, table, split)
        positions, files = np.searchsorted(read_tested_rows(splits), split.test), {Path(f).stem: f for f in disturbed}
        for disturbance in disturbances:
            hits = predict(read_features(files[disturbance.folder], positions)) == test.label
            robustness.append(SweepPoint(disturbance.kind, disturbance.level, hits))
    held_out = trained.held_out(queries, answers.predicted, test.label) if calibrates else None
    diverged = trained.model.diverged
    work_files.write(result, SplitResult(number, predictions, diverged, choices, points, robustness, held_out))


def _on_vectors(
    trained: TrainedClassifier, data: TrainingData, table: str, split: Split
) -> Callable[[np.ndarray], np.ndarray]:
    """Its `predict`, for rows that the Gram matrix does not have."""
    if isinstance(data, Vectors):
        return trained.predict
    as_products = partial(centred_products, read_features(table, split.train))
    return lambda X: trained.predict(as_products(X))
