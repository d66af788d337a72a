"""Training a classifier on a feature table, for one split with its side studies."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from lvqflow.classifiers import AnyClassifier
from lvqflow.classifiers.base import Classifier
from lvqflow.classifiers.files import CLASSIFIER
from lvqflow.classifiers.trained import Answers, Products, TrainedClassifier, TrainingData, Vectors
from lvqflow.core.blocks import Table, by_blocks
from lvqflow.core.crew import Crew
from lvqflow.core.errors import InputError
from lvqflow.core.samples import Rows, Split
from lvqflow.evaluation.evidence.reading import LEARNING, split_learning
from lvqflow.evaluation.incremental.learning import InSteps, learn_in_steps
from lvqflow.evaluation.predictions import Predictions, SplitResult
from lvqflow.evaluation.robustness import UNDISTURBED, Disturbance
from lvqflow.evaluation.tuning import Aim, SweepPoint, Sweeps, sweep, threshold_for, tuned
from lvqflow.lvq.encoding import Encoding
from lvqflow.lvq.gram import centred_products
from lvqflow.storage import work_files
from lvqflow.storage.feature_table import open_features, read_category_columns, read_origin, read_schema, read_shape
from lvqflow.workflow.cache import Cache
from lvqflow.workflow.classification.images import as_taken_by
from lvqflow.workflow.classification.project import read_reductions
from lvqflow.workflow.classification.split import Roster, read_gram, read_split, read_steps
from lvqflow.workflow.workers import Workers

KEPT_MODEL = "model"  # its name within a split's result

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
    workers: Workers,
    aim: Aim,
    in_steps: bool = False,
    keeps_model: bool = False,
    reads_model: bool = False,
    shuffles_columns: bool = False,
    gram: str = "",
    projection: str = "",
    disturbed: list[str] | None = None,
    cache: Cache | None = None,
) -> None:
    """`dataset` and `features` are the names that the predictions carry. `disturbed` has a table per disturbance.

    A model to keep or to read is fitted on the vectors. Tuning, the threshold and sweeps still use the `gram`.
    """
    roster, split = work_files.read_shared(splits, Roster), read_split(splits, number)
    key = dataset, features, classifier.name
    training, test = roster.rows.take(split.train), roster.rows.take(split.test)
    if not len(test):
        nothing = as_predictions(key, number, split.test, Answers(*np.empty((3, 0))), np.empty(0, bool))
        work_files.write(result, SplitResult(number, nothing, False, {}, [], []))
        return
    require_two_classes(training)
    crew = crew_for(classifier, table, workers)
    data, queries = read_divided(table, gram, projection, split, crew)
    if isinstance(data, Vectors):
        data = as_taken_by(classifier, data, training, table, cache)
    points, steps, tuned_on = list[SweepPoint](), None, training
    if in_steps:
        assert isinstance(data, Vectors)
        order = read_steps(splits, number)
        stream, test_step = InSteps(data, order.of_row[split.train]), order.of_row[split.test]
        sides = (stream, training), (queries, test.label, test_step)
        chosen, trained, steps = learn_in_steps(classifier, *sides, order.brought, aim, seed)
        tuned_on = training if steps.refitted else training.take(np.flatnonzero(stream.step == 0))
        _warn_of_trouble(chosen, trained)
    else:
        chosen = tuned(classifier, data, training, seed, aim)
        threshold = threshold_for(aim, chosen, data, training, seed)
        points = sweep(chosen, sweeps, (data, training.label), (queries, test.label), seed)
        if (keeps_model or reads_model) and isinstance(data, Products):
            data, queries = read_divided(table, "", projection, split, crew)
        trained = replace(fit(chosen, data, training, seed), threshold=threshold)

    answers = trained.answer(queries, np.unique(roster.rows.label))
    predictions = as_predictions(key, number, split.test, answers, test.copied_from(training))

    robustness = []
    for kind in dict.fromkeys(disturbance.kind for disturbance in disturbances):
        robustness.append(SweepPoint(kind, UNDISTURBED[kind], answers.predicted == test.label))
    if disturbed:
        predict = _on_vectors(trained, data, table, split)
        positions, files = np.searchsorted(roster.tested, split.test), {Path(file).stem: file for file in disturbed}
        for disturbance in disturbances:
            hits = by_blocks(predict, open_features(files[disturbance.folder]).take(positions)) == test.label
            robustness.append(SweepPoint(disturbance.kind, disturbance.level, hits))
    made = SplitResult(
        number,
        predictions,
        trained.model.diverged,
        classifier.choices_made(chosen),
        points,
        robustness,
        held_out=trained.held_out(queries, test.label) if calibrates else None,
        chosen=chosen if keeps_model else None,
        tuned_by=aim.measure(tuned_on),
        threshold=trained.threshold,
        steps=steps,
    )
    del data, queries  # a table would be held twice
    with work_files.create(result, SplitResult) as file:
        work_files.put(file, made)
        if keeps_model:
            CLASSIFIER.put(file, KEPT_MODEL, replace(trained, feature_names=read_origin(table)[1]))
        if reads_model:
            learning = split_learning(
                trained, open_features(table), roster.rows, split, shuffles_columns, seed, whole_encoding(table)
            )
            work_files.put_apart(file, LEARNING, learning)


def whole_encoding(table: str) -> Encoding | None:
    """With all of a table's categories, in which the splits' models are laid side by side. None is trained with it."""
    names, schema = read_origin(table)[1], read_schema(table)
    if not names or not schema.categories:
        return None
    columns = schema.category_columns(names)
    return Encoding(len(names), {column: np.flatnonzero(schema.categories[names[column]]) for column in columns})


def _on_vectors(
    trained: TrainedClassifier, data: TrainingData, table: str, split: Split
) -> Callable[[np.ndarray], np.ndarray]:
    """Its `predict`, for rows that the Gram matrix does not have."""
    if isinstance(data, Vectors):
        return trained.predict
    as_products = partial(centred_products, open_features(table).take(split.train))
    return lambda X: trained.predict(as_products(X))


def crew_for(classifier: Classifier, table: str, workers: Workers) -> Crew:
    """On-line learning takes one sample after the other, so a cluster could only wait."""
    if not any(candidate.sums_over_blocks() for candidate in classifier.candidates()):
        return workers.own_crew()
    rows, features = read_shape(table)
    return workers.crew_for_sums(rows * min(features, classifier.reduce or features))


def require_two_classes(rows: Rows) -> None:
    if len(set(rows.label)) < 2:
        raise InputError("A fold's training subjects show one class only. Add subjects to the other classes.")


def read_divided(table: str, gram: str, projection: str, split: Split, crew: Crew) -> tuple[TrainingData, Table]:
    """As `TrainingData.divided`, with what other jobs have made for it."""
    matrix = read_gram(gram)
    if matrix is not None:
        return Products(matrix).divided(split.train, split.test)
    X = open_features(table, crew)
    reductions = read_reductions(projection, split.train, crew)
    return Vectors(X.take(split.train), reductions, read_category_columns(table)), X.take(split.test)


def fit(classifier: Classifier, data: TrainingData, rows: Rows, seed: int) -> TrainedClassifier:
    if warning := classifier.size_warning(len(rows)):
        log.warning(warning)
    trained = data.fit(classifier, rows.label, seed)
    _warn_of_trouble(classifier, trained)
    return trained


def _warn_of_trouble(classifier: Classifier, trained: TrainedClassifier) -> None:
    if trained.model.diverged:
        log.warning(
            "%s diverged, and kept its last stable pass, or its start. Lower its learning_rate.", classifier.name
        )
    if not trained.model.converged:
        log.warning("%s had not converged when it stopped. Raise its max_iter or tol.", classifier.name)


def as_predictions(
    key: tuple[str, str, str], split: int, rows: np.ndarray, answers: Answers, is_copy: np.ndarray
) -> Predictions:
    return Predictions(*key, np.full(len(rows), split), rows, *answers, is_copy)
