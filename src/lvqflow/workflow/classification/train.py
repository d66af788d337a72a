"""Training a classifier on a feature table: for one split with its side studies, or as the model to keep."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from lvqflow.classifiers import AnyClassifier
from lvqflow.classifiers.base import Classifier
from lvqflow.classifiers.calibration import ENOUGH_ANSWERS, OWN_FOLDS, HeldOut, calibrated, novelty
from lvqflow.classifiers.files import CLASSIFIER
from lvqflow.classifiers.trained import Answers, Products, TrainedClassifier, TrainingData, Vectors
from lvqflow.core.errors import InputError
from lvqflow.core.samples import Rows, Split
from lvqflow.evaluation.predictions import Predictions, SplitResult
from lvqflow.evaluation.protocols import AnyProtocol
from lvqflow.evaluation.robustness import UNDISTURBED, Disturbance
from lvqflow.evaluation.tuning import SweepPoint, Sweeps, inner_folds, sweep, tuned
from lvqflow.lvq.gram import centred_products
from lvqflow.storage import work_files
from lvqflow.storage.feature_table import read_features, read_origin, read_rows
from lvqflow.workflow.classification.crops import Crops, read_pixels
from lvqflow.workflow.classification.split import read_gram, read_split, read_tested_rows

_FACES_IN_THE_MEAN, _MOST_SIDE_OF_THE_MEAN = 200, 256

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


def fit_final(
    table: str,
    model: str,
    classifier: AnyClassifier,
    protocol: AnyProtocol,
    seed: int,
    gram: str = "",
    results: list[str] | None = None,
    crops: str = "",
) -> None:
    """The model has to read new samples, so it is fitted on the vectors.

    A model of images is calibrated on the splits' `results`, or without them on folds of its own training rows.
    `crops` is given for a set of face crops.
    """
    all_rows, (preprocessing, names) = read_rows(table), read_origin(table)
    train = protocol.final_rows(all_rows)
    rows, answers = all_rows.take(train), []
    require_two_classes(rows)
    if classifier.grid:
        classifier = tuned(classifier, _products(gram, train) or Vectors(read_features(table, train)), rows, seed)
    if results:
        answers = [each for file in results if (each := work_files.read(file, SplitResult).held_out)]
    elif preprocessing:
        answers = _on_own_folds(classifier, table, gram, train, rows, seed)
    vectors = Vectors(read_features(table, train))  # only now, so that it is not held beside a fold's copy
    trained = replace(fit(classifier, vectors, rows, seed), preprocessing=preprocessing, feature_names=names)
    if answers:
        trained = replace(trained, calibration=calibrated(answers, novelty(trained.model, vectors.X)))
    if crops:
        trained = replace(trained, mean_face=_mean_face(crops, train))
    CLASSIFIER.write(model, trained)


def _products(gram: str, train: np.ndarray) -> Products | None:
    matrix = read_gram(gram)
    if matrix is None:
        return None
    return Products(matrix[np.ix_(train, train)] if len(train) < len(matrix) else matrix)


def _on_own_folds(
    classifier: Classifier, table: str, gram: str, train: np.ndarray, rows: Rows, seed: int
) -> list[HeldOut]:
    """`rows` are those that `train` numbers in the table."""
    answers = list[HeldOut]()
    for held_out in inner_folds(rows, OWN_FOLDS, seed):
        if len(set(rows.label[~held_out])) < 2 or not held_out.any():
            continue
        training, queries = read_divided(table, gram, Split(train[~held_out], train[held_out]))
        trained = training.fit(classifier, rows.label[~held_out], seed)
        del training  # a large table would be held once more
        answers.append(trained.held_out(queries, trained.predict(queries), rows.label[held_out]))
        if sum(len(each.hits) for each in answers) >= ENOUGH_ANSWERS:
            break
    return answers


def _mean_face(crops: str, train: np.ndarray) -> np.ndarray:
    """In the crops' usual shape and resolution, before they were stretched to the study's size."""
    from PIL import Image

    some = np.unique(train[np.linspace(0, len(train) - 1, _FACES_IN_THE_MEAN).astype(int)])
    size = np.median(work_files.read(crops, Crops).sizes[train], axis=0)
    width, height = np.ceil(size * min(1, _MOST_SIDE_OF_THE_MEAN / size.max())).astype(int)
    mean = np.rint(read_pixels(crops, some).mean(axis=0)).astype(np.uint8)
    return np.asarray(Image.fromarray(mean).resize((width, height), Image.Resampling.BILINEAR))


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
    if not trained.model.converged:
        log.warning("%s had not converged when it stopped. Raise its max_iter or tol.", classifier.name)
    return trained


def as_predictions(
    key: tuple[str, str, str], split: int, rows: np.ndarray, answers: Answers, is_copy: np.ndarray
) -> Predictions:
    return Predictions(*key, np.full(len(rows), split), rows, *answers, is_copy)
