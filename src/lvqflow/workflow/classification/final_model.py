"""The model to keep: its fit, its calibration, its card, and what it needs to read new samples."""

from collections import Counter
from dataclasses import replace
from importlib.metadata import version
from platform import python_version

import numpy as np

from lvqflow.classifiers import AnyClassifier
from lvqflow.classifiers.base import Classifier
from lvqflow.classifiers.built_in import WeighingClassifier
from lvqflow.classifiers.calibration import ENOUGH_ANSWERS, OWN_FOLDS, HeldOut, calibrated, novelty
from lvqflow.classifiers.card import ModelCard, Origin
from lvqflow.classifiers.deep.model import DeepModel
from lvqflow.classifiers.files import CLASSIFIER
from lvqflow.classifiers.trained import Products, TrainingData, Vectors
from lvqflow.core.blocks import SMALL_VALUES, Blocks
from lvqflow.core.measures import ACCURACY, BALANCED_ACCURACY, MACRO_F1, MEASURES, ROC_AUC
from lvqflow.core.preprocessing import Registration
from lvqflow.core.samples import Rows
from lvqflow.evaluation.comparison import compare
from lvqflow.evaluation.incremental.learning import InSteps
from lvqflow.evaluation.predictions import SplitResult
from lvqflow.evaluation.tuning import Aim, inner_folds, threshold_for, tuned
from lvqflow.lvq.familiarity import Familiarity, fit_familiarity
from lvqflow.storage import work_files
from lvqflow.storage.feature_table import open_features, read_category_columns, read_origin, read_schema
from lvqflow.vision.trained.seen import SeenImages
from lvqflow.workflow.cache import Cache
from lvqflow.workflow.classification.crops import Crops, likenesses, read_pixels
from lvqflow.workflow.classification.images import as_taken_by
from lvqflow.workflow.classification.project import read_reductions
from lvqflow.workflow.classification.split import Roster, read_gram, read_steps
from lvqflow.workflow.classification.train import KEPT_MODEL, crew_for, fit, require_two_classes
from lvqflow.workflow.workers import Workers

_FACES_IN_THE_MEAN, _MOST_SIDE_OF_THE_MEAN = 200, 256
_ROWS_FOR_NOVELTY, _VALUES_FOR_FAMILIARITY, _LEAST_ROWS = 5000, 1 << 21, 20
_LIBRARIES = ("lvqflow", "numpy", "scipy", "numba", "scikit-learn")
_ROWS_PER_COMPONENT = 50  # with so many, a row has little say in the axes on which it is then projected


def fit_final(
    table: str,
    splits: str,
    model: str,
    classifier: AnyClassifier,
    seed: int,
    workers: Workers,
    aim: Aim,
    gram: str = "",
    projection: str = "",
    tested: str = "",
    in_steps: bool = False,
    results: list[str] | None = None,
    crops: str = "",
    samples: str = "",
    origin: Origin | None = None,
    cache: Cache | None = None,
) -> None:
    """The model has to read new samples, so it is fitted on the vectors. A holdout's result has it already: `tested`.

    It is calibrated on the splits' `results` if they have answers for that, and else on its own training rows.
    `crops` is given for a set of face crops, and with the `samples` for a network.
    """
    roster, (preprocessing, names) = work_files.read_shared(splits, Roster), read_origin(table)
    rows, crew = roster.rows.take(roster.final), crew_for(classifier, table, workers)
    require_two_classes(rows)
    X = open_features(table, crew).take(roster.final)
    vectors = Vectors(X, read_reductions(projection, roster.final, crew), read_category_columns(table))
    vectors = as_taken_by(classifier, vectors, rows, table, cache)
    data: TrainingData = _products(gram, roster.final) or vectors
    if in_steps and classifier.learns_in_steps():  # so that it is calibrated on models that have learned as it has
        data = InSteps(vectors, read_steps(splits, 0).of_row[roster.final])
    if tested:
        classifier = work_files.read(tested, SplitResult).chosen or classifier
        with work_files.opened(tested, SplitResult) as file:
            trained = CLASSIFIER.get(file, KEPT_MODEL)
    else:
        classifier = tuned(classifier, data, rows, seed, aim)
        threshold = threshold_for(aim, classifier, data, rows, seed)
        trained = replace(fit(classifier, vectors, rows, seed), threshold=threshold)
    trained = replace(trained, preprocessing=preprocessing, feature_names=names, schema=read_schema(table))
    of_splits = [work_files.read(file, SplitResult) for file in results or ()]
    if of_splits and origin:
        trained = replace(trained, card=_card(origin, of_splits, roster.rows, rows, seed))
    answers = [each.held_out for each in of_splits if each.held_out]
    del of_splits  # before further fits
    if not answers and not trained.calibration:
        answers = _on_own_folds(classifier, data, rows, seed)
    if answers:
        assert isinstance(classifier, WeighingClassifier)
        own = novelty(trained.model, X.take(_spread_over(len(X), _ROWS_FOR_NOVELTY))) if preprocessing else None
        trained = replace(trained, calibration=calibrated(answers, own, classifier.weights_by_label(rows.label)))
    if not preprocessing:
        trained = replace(trained, familiarity=familiarity_of(X, rows, vectors.categorical, seed))
    elif crops and isinstance(preprocessing.cropping, Registration) and preprocessing.cropping.cropped:
        trained = replace(trained, mean_face=_mean_face(crops, roster.final))
    if isinstance(trained.model, DeepModel):
        seen = SeenImages.of(*likenesses(samples, crops, roster.final))
        trained = replace(trained, model=trained.model.of_a_study(roster.final, seen))
    CLASSIFIER.write(model, trained)


def familiarity_of(X: Blocks, rows: Rows, categorical: tuple[int, ...], seed: int) -> Familiarity:
    some = _spread_over(len(X), int(np.clip(_VALUES_FOR_FAMILIARITY // X.shape[1], _LEAST_ROWS, _ROWS_FOR_NOVELTY)))
    return fit_familiarity(X, X[some], inner_folds(rows.take(some), OWN_FOLDS, seed), categorical)


def _card(origin: Origin, results: list[SplitResult], rows: Rows, training: Rows, seed: int) -> ModelCard:
    """With the scores that summary.tsv has, whatever the study's metric and its other classifiers."""
    _, features, name = results[0].predictions.key
    comparison = compare(results, {features: rows}, [name], seed)
    [row] = comparison.summary
    scores = {
        MEASURES[ACCURACY]: [row.accuracy, row.low, row.high],
        **({"accuracy without copies of training rows": [row.accuracy_without_copies]} if row.copies else {}),
        MEASURES[BALANCED_ACCURACY]: [row.balanced_accuracy, row.balanced_low, row.balanced_high],
        MEASURES[MACRO_F1]: [row.macro_f1],
        MEASURES[ROC_AUC]: [row.roc_auc],
    }
    return ModelCard(
        origin.dataset,
        origin.synthetic,
        origin.protocol,
        name,
        class_sizes=dict(sorted(Counter(training.label.tolist()).items())),
        subjects=len(np.unique(training.subject)) if training.has_subjects else 0,
        scores={name: [each for each in values if not np.isnan(each)] for name, values in scores.items()},
        recalls={each.label: each.recall for each in comparison.classes if not np.isnan(each.recall)},
        versions={"Python": python_version()} | {library: version(library) for library in _LIBRARIES},
    )


def _products(gram: str, train: np.ndarray) -> Products | None:
    matrix = read_gram(gram)
    if matrix is None:
        return None
    return Products(matrix[np.ix_(train, train)] if len(train) < len(matrix) else matrix)


def _on_own_folds(classifier: Classifier, data: TrainingData, rows: Rows, seed: int) -> list[HeldOut]:
    answers = list[HeldOut]()
    for held_out in inner_folds(rows, OWN_FOLDS, seed):
        if len(set(rows.label[~held_out])) < 2 or not held_out.any():
            continue
        training, queries = data.divided(np.flatnonzero(~held_out), np.flatnonzero(held_out))
        if isinstance(data, Vectors) and _may_keep_its_projection(classifier, data):
            training = data.with_rows_left_out(np.flatnonzero(~held_out))
        trained = training.fit(classifier, rows.label[~held_out], seed)
        del training  # a Gram matrix would be held once more
        answers.append(trained.held_out(queries, rows.label[held_out]))
        if sum(len(each.hits) for each in answers) >= ENOUGH_ANSWERS:
            break
    return answers


def _may_keep_its_projection(classifier: Classifier, data: Vectors) -> bool:
    """That of all training rows, where another would be costly, and much the same."""
    return data.X.size > SMALL_VALUES and len(data.X) >= _ROWS_PER_COMPONENT * (classifier.reduce or 0)


def _spread_over(rows: int, most: int) -> np.ndarray:
    return np.unique(np.linspace(0, rows - 1, min(rows, most)).round().astype(int))


def _mean_face(crops: str, train: np.ndarray) -> np.ndarray:
    """In the crops' usual shape and resolution, before they were stretched to the study's size."""
    from PIL import Image

    some = np.unique(train[np.linspace(0, len(train) - 1, _FACES_IN_THE_MEAN).astype(int)])
    size = np.median(work_files.read(crops, Crops).sizes[train], axis=0)
    width, height = np.ceil(size * min(1, _MOST_SIDE_OF_THE_MEAN / size.max())).astype(int)
    mean = np.rint(read_pixels(crops, some).mean(axis=0)).astype(np.uint8)
    return np.asarray(Image.fromarray(mean).resize((width, height), Image.Resampling.BILINEAR))
