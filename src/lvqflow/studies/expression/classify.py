"""Training a classifier on a feature table: for one split with its sweeps, or on all the rows."""

import logging
from dataclasses import replace

import numpy as np

from lvqflow.classifiers import AnyClassifier
from lvqflow.classifiers.base import Classifier
from lvqflow.core.errors import InputError
from lvqflow.core.feature_table import FeatureTable
from lvqflow.core.predictions import Predictions
from lvqflow.core.samples import Rows
from lvqflow.evaluation.split_result import SplitResult
from lvqflow.evaluation.sweeps import Sweeps, sweep
from lvqflow.evaluation.tuning import tuned
from lvqflow.formats.classifier import CLASSIFIER
from lvqflow.formats.feature_table import FEATURE_TABLE
from lvqflow.models.classifier import TrainedClassifier, fit_classifier
from lvqflow.store import work_files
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
) -> None:
    """`dataset` and `features` are the names that the predictions carry."""
    whole, split = _read_as_float32(table), read_split(splits, number)
    training, test = whole.rows.take(split.train), whole.rows.take(split.test)
    X, X_test = whole.X[split.train], whole.X[split.test]
    del whole  # a large table would be held twice

    chosen, trained = _train(classifier, X, training, seed)
    predicted, confidence = trained.answer(X_test)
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
    points = sweep(chosen, sweeps, (X, training.label), (X_test, test.label), seed)
    work_files.write(result, SplitResult(number, predictions, trained.model.diverged, choices, points))


def fit_final(table: str, model: str, classifier: AnyClassifier, seed: int) -> None:
    whole = _read_as_float32(table)
    _, trained = _train(classifier, whole.X, whole.rows, seed)
    CLASSIFIER.write(model, replace(trained, preprocessing=whole.preprocessing))


def _read_as_float32(path: str) -> FeatureTable:
    table = FEATURE_TABLE.read(path)
    return replace(table, X=table.X.astype(np.float32, copy=False))


def _train(classifier: Classifier, X: np.ndarray, rows: Rows, seed: int) -> tuple[Classifier, TrainedClassifier]:
    """The settings that tuning chose, and their model."""
    if len(set(rows.label)) < 2:
        raise InputError("A fold's training subjects show one class only. Add subjects to the other classes.")
    chosen = tuned(classifier, X, rows, seed)
    trained = fit_classifier(chosen, X, rows.label, seed)
    if trained.model.diverged:
        log.warning("%s diverged, and stopped at its last stable epoch.", classifier.name)
    return chosen, trained
