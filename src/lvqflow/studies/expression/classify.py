"""Training a classifier on a feature table: for one split with its sweeps, or on all the rows."""

import logging
from dataclasses import replace

import numpy as np

from lvqflow.classifiers import AnyClassifier
from lvqflow.classifiers.base import Classifier
from lvqflow.core.errors import InputError
from lvqflow.core.predictions import Predictions
from lvqflow.core.samples import Rows
from lvqflow.evaluation.split_result import SplitResult
from lvqflow.evaluation.sweeps import Sweeps, sweep
from lvqflow.evaluation.tuning import tuned
from lvqflow.formats.classifier import CLASSIFIER
from lvqflow.formats.feature_table import read_features, read_preprocessing, read_rows
from lvqflow.models.classifier import TrainedClassifier
from lvqflow.models.training_data import Products, TrainingData, Vectors
from lvqflow.store import work_files
from lvqflow.studies.expression.gram import SharedGram
from lvqflow.studies.expression.split import read_split

log = logging.getLogger(__name__)


def classify_split(
    table: str,
    splits: str,
    result: str,
    dataset: str,
    features: str,
    classifier: AnyClassifier,
    number: int,
    sweeps: Sweeps,
    seed: int,
    gram: str = "",
) -> None:
    """`dataset` and `features` are the names that the predictions carry."""
    rows, split = read_rows(table), read_split(splits, number)
    training, test = rows.take(split.train), rows.take(split.test)
    _require_two_classes(training)
    data, queries = _training_data(table, gram).divided(split.train, split.test)

    chosen = tuned(classifier, data, training, seed)
    trained = _fit(chosen, data, training, seed)
    predicted, confidence = trained.answer(queries)
    predictions = Predictions(
        dataset,
        features,
        classifier.name,
        split=np.full(len(test), number),
        row=split.test,
        predicted=predicted,
        confidence=confidence,
    )
    choices = {setting: str(getattr(chosen, setting)) for setting in classifier.grid}
    points = sweep(chosen, sweeps, (data, training.label), (queries, test.label), seed)
    work_files.write(result, SplitResult(number, predictions, trained.model.diverged, choices, points))


def fit_final(table: str, model: str, classifier: AnyClassifier, seed: int, gram: str = "") -> None:
    """The model has to read new samples, so it is fitted on the vectors."""
    rows = read_rows(table)
    _require_two_classes(rows)
    if classifier.grid:
        classifier = tuned(classifier, _training_data(table, gram), rows, seed)
    trained = _fit(classifier, Vectors(read_features(table)), rows, seed)
    CLASSIFIER.write(model, replace(trained, preprocessing=read_preprocessing(table)))


def _training_data(table: str, gram: str) -> TrainingData:
    matrix = work_files.read(gram, SharedGram).matrix if gram else None
    return Vectors(read_features(table)) if matrix is None else Products(matrix)


def _require_two_classes(rows: Rows) -> None:
    if len(set(rows.label)) < 2:
        raise InputError("A fold's training subjects show one class only. Add subjects to the other classes.")


def _fit(classifier: Classifier, data: TrainingData, rows: Rows, seed: int) -> TrainedClassifier:
    trained = data.fit(classifier, rows.label, seed)
    if trained.model.diverged:
        log.warning("%s diverged, and stopped at its last stable epoch.", classifier.name)
    if trained.model.unfinished:
        log.warning("%s had not converged when it stopped. Raise its max_iter or tol.", classifier.name)
    return trained
