"""Training a classifier on all of one data set, and testing it on another."""

import logging
from dataclasses import replace
from functools import partial

import numpy as np

from lvqflow.classifiers import AnyClassifier
from lvqflow.classifiers.deep.model import DeepModel
from lvqflow.classifiers.trained import Reduction, TrainedClassifier, Vectors
from lvqflow.core.blocks import Blocks, Stacked
from lvqflow.core.errors import InputError
from lvqflow.core.samples import Rows
from lvqflow.data.kinds import CategoryNumbers
from lvqflow.data.layouts.table import row_digests
from lvqflow.data.leaks.copies import row_families
from lvqflow.data.leaks.pictures import picture_families
from lvqflow.data.titles import Titles
from lvqflow.evaluation.predictions import TransferResult
from lvqflow.evaluation.tuning import Aim, threshold_for, tuned
from lvqflow.lvq.encoding import Encoding
from lvqflow.lvq.scaling import present_mean
from lvqflow.storage import work_files
from lvqflow.storage.feature_table import open_features, read_category_columns, read_origin, read_rows, read_schema
from lvqflow.workflow.cache import Cache
from lvqflow.workflow.classification.checks import unseen_notes
from lvqflow.workflow.classification.crops import read_thumbnails
from lvqflow.workflow.classification.images import as_taken_by
from lvqflow.workflow.classification.project import read_reductions
from lvqflow.workflow.classification.train import as_predictions, crew_for, fit
from lvqflow.workflow.workers import Workers

log = logging.getLogger(__name__)


def classify_other(
    table: str,
    other: str,
    result: str,
    test: str,
    features: str,
    classifier: AnyClassifier,
    seed: int,
    workers: Workers,
    aim: Aim,
    projection: str = "",
    crops: list[str] | None = None,
    cache: Cache | None = None,
) -> None:
    """`test` is the name of the data set whose table is `other`. Only the classes that both have take part.

    Sets of images come with the `crops` of both.
    """
    own_rows, other_rows = read_rows(table), read_rows(other)
    classes = np.intersect1d(own_rows.label, other_rows.label)
    if len(classes) < 2:
        raise InputError(f"Without the rejected images, fewer than two classes are shared with {test}. Mend them.")
    train, tested = (np.flatnonzero(np.isin(rows.label, classes)) for rows in (own_rows, other_rows))
    training, testing = own_rows.take(train), other_rows.take(tested)
    crew = crew_for(classifier, table, workers)
    X, X_test = (
        open_features(table, crew).take(train),
        _as_in(table, other, open_features(other).take(tested)),
    )
    reductions, categorical = read_reductions(projection, train, crew), read_category_columns(table)
    if names := categorical and read_origin(table)[1]:
        for note in unseen_notes(names, Encoding.of(X, categorical).unseen(X_test), f"rows of {test}"):
            log.warning(note)

    path, label = np.concatenate([training.path, testing.path]), np.concatenate([training.label, testing.label])
    if crops:
        thumbnails = np.concatenate([read_thumbnails(crops[0])[train], read_thumbnails(crops[1])[tested]])
        digests = np.concatenate([np.asarray(side.digest) for side in (training, testing)])
        family = picture_families(thumbnails, digests, label, path)
    else:
        both = Blocks(Stacked(X, X_test), workers.own_crew())
        family = row_families(both, Rows(path, path, label, digest=row_digests(both, None), has_subjects=False))
    key, is_copy = (test, features, classifier.name), family[len(train) :] < len(train)

    def trained_on(data: Vectors) -> TrainedClassifier:
        chosen = tuned(classifier, data, training, seed, aim)
        threshold = threshold_for(aim, chosen, data, training, seed) if aim.positive in classes.tolist() else None
        return replace(fit(chosen, data, training, seed), threshold=threshold)

    trained = trained_on(as_taken_by(classifier, Vectors(X, reductions, categorical), training, table, cache))
    answers = {"none": trained.answer(X_test)}
    if isinstance(trained.model, DeepModel):  # centred pixels would be no image
        answers["centre"] = replace(trained, model=trained.model.moved(X, X_test)).answer(X_test)
    else:
        X, X_test = _centred(X, categorical), _centred(X_test, categorical)
        reductions = {key: _about_the_origin(each) for key, each in reductions.items() if not categorical}
        answers["centre"] = trained_on(Vectors(X, reductions, categorical)).answer(X_test)
    by_adaptation = {
        name: as_predictions(key, 0, np.arange(len(testing)), own, is_copy) for name, own in answers.items()
    }
    both_have_subjects = training.has_subjects and testing.has_subjects
    shared_subjects = len(np.intersect1d(training.subject, testing.subject)) if both_have_subjects else 0
    work_files.write(result, TransferResult(test, testing, by_adaptation, len(training), shared_subjects))


def _centred(X: Blocks, categorical: tuple[int, ...]) -> Blocks:
    mean = present_mean(X).astype(X.dtype)
    mean[list(categorical)] = 0
    return X.mapped(partial(np.add, -mean))


def _about_the_origin(reduction: Reduction) -> Reduction:
    """Centring changes neither the axes nor the components."""
    projection = reduction.projection
    return reduction._replace(projection=replace(projection, mean=np.zeros_like(projection.mean)))


def _as_in(table: str, other: str, X: Blocks) -> Blocks:
    """Named columns are matched by name, and so are their categories."""
    (_, names), (_, other_names) = read_origin(table), read_origin(other)
    if names is None or other_names is None:
        return X
    found = Titles(other_names).of_features(names)
    if absent := [name for name, positions in zip(names, found, strict=True) if not positions]:
        raise InputError(f"{absent[0]!r} only numbers the rows of the test set. List it in `ignore`, or in `keep`.")
    positions, own, theirs = [each[0] for each in found], read_schema(table), read_schema(other)
    renumberings = {}
    for column in own.category_columns(names):
        categories = own.categories[names[column]]
        numbers = map(CategoryNumbers(categories), theirs.categories[other_names[positions[column]]])
        renumberings[column] = np.array(
            [len(categories) + n if each is None else each for n, each in enumerate(numbers)]
        )
    return X.mapped(partial(_rearranged, positions, renumberings))


def _rearranged(positions: list[int], renumberings: dict[int, np.ndarray], X: np.ndarray) -> np.ndarray:
    X = X.take(positions, axis=1)
    for column, numbers in renumberings.items():
        present = ~np.isnan(X[:, column])
        X[present, column] = numbers[X[present, column].astype(int)]
    return X
