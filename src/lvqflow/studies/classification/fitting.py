"""What the training jobs share."""

import logging

import numpy as np

from lvqflow.classifiers.base import Classifier
from lvqflow.core.errors import InputError
from lvqflow.core.predictions import Predictions
from lvqflow.core.samples import Rows
from lvqflow.core.split import Split
from lvqflow.formats.feature_table import read_features
from lvqflow.models.classifier import Answers, TrainedClassifier
from lvqflow.models.training_data import Products, TrainingData, Vectors
from lvqflow.studies.classification.gram import read_gram

log = logging.getLogger(__name__)


def require_two_classes(rows: Rows) -> None:
    if len(set(rows.label)) < 2:
        raise InputError("A fold's training subjects show one class only. Add subjects to the other classes.")


def read_divided(table: str, gram: str, split: Split) -> tuple[TrainingData, np.ndarray]:
    """As `TrainingData.divided`, without ever holding a whole table of vectors beside its parts."""
    matrix = read_gram(gram)
    if matrix is None:
        return Vectors(read_features(table, split.train)), read_features(table, split.test)
    return Products(matrix).divided(split.train, split.test)


def fit(classifier: Classifier, data: TrainingData, rows: Rows, seed: int) -> TrainedClassifier:
    if warning := classifier.size_warning(len(rows)):
        log.warning(warning)
    trained = data.fit(classifier, rows.label, seed)
    if trained.model.diverged:
        log.warning("%s diverged, and stopped at its last stable epoch.", classifier.name)
    if trained.model.unfinished:
        log.warning("%s had not converged when it stopped. Raise its max_iter or tol.", classifier.name)
    return trained


def as_predictions(
    key: tuple[str, str, str], split: int, rows: np.ndarray, answers: Answers, is_copy: np.ndarray
) -> Predictions:
    return Predictions(*key, np.full(len(rows), split), rows, *answers, is_copy)
