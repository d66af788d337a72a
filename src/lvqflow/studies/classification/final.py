"""The model to keep, with what it needs to judge new images."""

from dataclasses import replace

import numpy as np

from lvqflow.classifiers import AnyClassifier
from lvqflow.classifiers.base import Classifier
from lvqflow.core.samples import Rows
from lvqflow.core.split import Split
from lvqflow.evaluation.split_result import SplitResult
from lvqflow.evaluation.tuning import inner_folds, tuned
from lvqflow.formats.classifier import CLASSIFIER
from lvqflow.formats.feature_table import read_features, read_origin, read_rows
from lvqflow.models.calibration import ENOUGH_ANSWERS, OWN_FOLDS, HeldOut, calibrated, remoteness
from lvqflow.models.training_data import Products, Vectors
from lvqflow.protocols import AnyProtocol
from lvqflow.store import work_files
from lvqflow.studies.classification.crops import Crops, read_pixels
from lvqflow.studies.classification.fitting import fit, read_divided, require_two_classes
from lvqflow.studies.classification.gram import read_gram

_FACES_IN_THE_MEAN, _MOST_SIDE_OF_THE_MEAN = 200, 256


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
        trained = replace(trained, calibration=calibrated(answers, remoteness(trained.model, vectors.X)))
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
