"""Showing a classifier its training rows step by step, and testing it after each."""

import time
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from types import FunctionType, MethodType, ModuleType
from typing import NamedTuple, Self

import numpy as np

from lvqflow.classifiers.base import Classifier, Increment
from lvqflow.classifiers.trained import ReducedModel, Reducing, TrainedClassifier, TrainingData, Vectors
from lvqflow.core.blocks import Blocks, Table
from lvqflow.core.errors import InputError
from lvqflow.core.model import Model, Scorer, StorableModel
from lvqflow.core.samples import Rows, first_alike
from lvqflow.evaluation.incremental.protocol import UNTAUGHT
from lvqflow.evaluation.incremental.scores import StepAnswers
from lvqflow.evaluation.tuning import Aim, tuned
from lvqflow.lvq.projection import fit_projection


@dataclass(frozen=True)
class InSteps(TrainingData):
    """For a classifier that learns in steps. The first rows fix the categories and any projection."""

    vectors: Vectors
    step: np.ndarray  # of each row

    def divided(self, train: np.ndarray, test: np.ndarray) -> tuple[Self, Table]:
        training, queries = self.vectors.divided(train, test)
        return type(self)(training, self.step[train]), queries

    def part(self, chosen: np.ndarray) -> Vectors:
        return self.vectors.divided(np.flatnonzero(chosen), np.empty(0, int))[0]

    def fit(self, classifier: Classifier, labels: np.ndarray, seed: int) -> TrainedClassifier:
        [last] = deque(self.fits(classifier, labels, seed), maxlen=1)
        return _with_sorted_classes(last)

    def fits(self, classifier: Classifier, labels: np.ndarray, seed: int) -> Iterator[TrainedClassifier]:
        """After each step that has rows. Each has its classes as they came, and is spent once the next is asked for."""
        first, reducing = self.part(self.step == self.step.min()), Reducing.of(classifier)
        encoding, projection = first.encoding, fit_projection(first.encoded, *reducing, seed) if reducing else None
        learner, model = classifier.on_components() if projection else classifier, None
        all_classes, classes = np.unique(labels), labels[:0]
        del first
        for step in np.unique(self.step).tolist():
            X, own = Blocks.of(self.part(self.step == step).X), labels[self.step == step]
            X = X.mapped(encoding.apply) if encoding else X
            X = X.mapped(projection.of_block).held() if projection else X
            classes = np.concatenate([classes, np.setdiff1d(own, classes)])
            by_name = np.argsort(classes)
            y = by_name[np.searchsorted(classes, own, sorter=by_name)]
            model = learner.continued(model, Increment(X, y, classes, all_classes), seed)
            whole = ReducedModel(projection, model) if projection else model
            yield replace(TrainedClassifier.of(classifier, classes, whole, seed), classes=classes, encoding=encoding)


def _with_sorted_classes(trained: TrainedClassifier) -> TrainedClassifier:
    """As a stored model has them."""
    if not isinstance(trained.unprojected()[0], StorableModel):
        return trained
    assert isinstance(trained.model, StorableModel)
    classes, numbers = np.unique(trained.classes, return_inverse=True)
    return replace(trained, classes=classes, model=trained.model.renumbered(numbers))


class _Learned(NamedTuple):
    chosen: Classifier  # by any tuning
    trained: TrainedClassifier
    kept_bytes: int = 0  # of training rows


def learn_in_steps(
    classifier: Classifier,
    training: tuple[InSteps, Rows],
    test: tuple[Table, np.ndarray, np.ndarray],
    brought: list[list[str]],
    aim: Aim,
    seed: int,
) -> tuple[Classifier, TrainedClassifier, StepAnswers]:
    """The test rows come with their labels and steps. It gives what tuning chose, and the model after the last step."""
    (data, rows), (queries, labels, test_step) = training, test
    if not (data.step == 0).any():
        raise InputError(f"The first step, with {', '.join(brought[0])}, has no training rows. Raise `first`.")
    refitted, count = not classifier.learns_in_steps(), len(brought)
    learning = (_refitting if refitted else _continuing)(classifier, data, rows, aim, seed)
    X, column = Blocks.of(queries), np.where(test_step == UNTAUGHT, count, test_step)
    right, tested = np.zeros((2, count, count + 1), int)
    classes, state_bytes, seconds = np.zeros(count, int), np.zeros(count, int), np.zeros(count)
    for step in range(count):
        if (data.step == step).any():
            started = time.perf_counter()
            chosen, trained, kept_bytes = next(learning)
            trained.predict(X[:1])  # it may put off some of its work until it is asked
            seconds[step] = time.perf_counter() - started
        classes[step] = len(trained.classes)
        state_bytes[step] = kept_bytes + bytes_held([trained.model, trained.encoding])
        if len(asked := np.flatnonzero(test_step <= step)):
            hits = asked[trained.predict(X.take(asked)) == labels[asked]]
            right[step], tested[step] = (np.bincount(column[each], minlength=count + 1) for each in (hits, asked))
    answers = StepAnswers(right, tested, classes, state_bytes, seconds, brought, refitted)
    return chosen, _with_sorted_classes(trained), answers


def _continuing(classifier: Classifier, data: InSteps, rows: Rows, aim: Aim, seed: int) -> Iterator[_Learned]:
    chosen = tuned(classifier, data.part(data.step == 0), _alone(rows, data.step == 0), seed, aim)
    return (_Learned(chosen, trained) for trained in data.fits(chosen, rows.label, seed))


def _refitting(classifier: Classifier, data: InSteps, rows: Rows, aim: Aim, seed: int) -> Iterator[_Learned]:
    for step in np.unique(data.step).tolist():
        so_far, own = data.part(data.step <= step), _alone(rows, data.step <= step)
        kept_bytes = so_far.X.size * so_far.X.dtype.itemsize
        if len(np.unique(own.label)) < 2:
            yield _Learned(classifier, TrainedClassifier.of(classifier, own.label, _only_class(), seed), kept_bytes)
        else:
            chosen = tuned(classifier, so_far, own, seed, aim)
            yield _Learned(chosen, so_far.fit(chosen, own.label, seed), kept_bytes)


def _alone(rows: Rows, chosen: np.ndarray) -> Rows:
    """Without subjects, a stand-in's name counts the rows of other steps too, and would move the inner folds."""
    own = rows.take(np.flatnonzero(chosen))
    return own if own.has_subjects else replace(own, subject=first_alike(own.subject))


def _only_class() -> Model:
    return Scorer(lambda X: np.ones((len(X), 1)))


def bytes_held(value: object, seen: dict[int, object] | None = None) -> int:
    """Of all arrays that it leads to, but for those that it can work out again, in a `cached_property`."""
    seen = {} if seen is None else seen
    if id(value) in seen or isinstance(value, type | ModuleType | str | int | float | None):
        return 0
    seen[id(value)] = value  # it stays alive, so that its id is not given out again
    if isinstance(value, np.ndarray) and value.dtype == object:
        return bytes_held(value.tolist(), seen)
    if isinstance(size := getattr(value, "nbytes", None), int):
        return size
    return sum(bytes_held(part, seen) for part in _parts_of(value))


def _parts_of(value: object) -> list[object]:
    if isinstance(value, Mapping):
        return list(value.values())
    if isinstance(value, list | tuple | set | deque):
        return list(value)
    if isinstance(value, FunctionType):
        return [value.__defaults__, *(cell.cell_contents for cell in value.__closure__ or ())]
    if isinstance(value, MethodType):
        return [value.__self__]
    if not hasattr(value, "__dict__"):
        return [value.__getstate__()]  # as of scikit-learn's trees
    return [own for name, own in vars(value).items() if not isinstance(getattr(type(value), name, 0), cached_property)]
