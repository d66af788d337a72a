"""Permutation importance: how far a split's test score falls once a column's values are shuffled."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from lvqflow.classifiers.trained import TrainedClassifier
from lvqflow.core.blocks import Blocks
from lvqflow.core.measures import ACCURACY, MEASURES, Marked
from lvqflow.core.samples import Rows
from lvqflow.evaluation.metrics import LEAST_SUBJECTS
from lvqflow.lvq.scaling import present_moments

MOST_FOR_ALL, CANDIDATES = 200, 30  # features; of a wider table, only the candidates are shuffled
_ENOUGH_ANSWERS, _MOST_ROUNDS, _MOST_ROWS = 400, 10, 1000
_VALUES_AT_ONCE = 1 << 21


@dataclass(frozen=True)
class Drops:
    """Of one split."""

    columns: np.ndarray
    by_measure: dict[str, np.ndarray]
    has_several_classes: bool


@dataclass(frozen=True)
class Importance:
    """A row of importances.tsv."""

    features: str
    classifier: str
    feature: str
    importance: float
    low: float
    high: float
    splits: int
    metric: str


def score_drops(
    trained: TrainedClassifier, classes: np.ndarray, train: tuple[Blocks, Rows], test: tuple[Blocks, Rows], seed: int
) -> Drops:
    """Among a few subjects, shuffling would change little. So their values are then drawn from the training rows."""
    rng, (X_train, training), (X_test, testing) = np.random.default_rng(seed), train, test
    most_rows = max(1, _VALUES_AT_ONCE // X_test.shape[1])
    asked = np.sort(rng.permutation(len(testing))[: min(_MOST_ROWS, most_rows)])
    rounds = min(math.ceil(_ENOUGH_ANSWERS / len(asked)), _MOST_ROUNDS, most_rows // len(asked))
    X, labels = np.tile(X_test[asked], (rounds, 1)), np.tile(testing.label[asked], rounds)
    if len(np.unique(testing.subject)) >= LEAST_SUBJECTS:
        others = X[np.concatenate([rng.permutation(len(asked)) for _ in range(rounds)])]
    else:
        others = X_train[rng.integers(len(training), size=len(X))]

    columns, after = _columns(X_train, training.label), []
    before = _scores(trained.marked(X[: len(asked)], labels[: len(asked)], classes))
    for some in np.array_split(columns, min(len(columns), math.ceil(len(columns) * X.size / _VALUES_AT_ONCE))):
        shuffled = np.tile(X, (len(some), 1, 1))  # in one call, since a foreign classifier's may be slow to start
        shuffled[np.arange(len(some)), :, some] = others[:, some].T
        answers = trained.marked(np.vstack(list(shuffled)), np.tile(labels, len(some)), classes)
        after += [_scores(Marked(*own)) for own in zip(*(np.split(each, len(some)) for each in answers), strict=True)]
    drops = before - np.array(after)
    return Drops(columns, dict(zip(MEASURES, drops.T, strict=True)), len(np.unique(labels)) > 1)


def _scores(answers: Marked) -> np.ndarray:
    return np.array([answers.score(measure) for measure in MEASURES])


def _columns(X: Blocks, labels: np.ndarray) -> np.ndarray:
    """All, or those whose classes differ most in the training rows. So every classifier is asked about the same."""
    if X.shape[1] <= MOST_FOR_ALL:
        return np.arange(X.shape[1])
    mean, variances = present_moments(X)
    _, y, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    [sums] = X.sum(partial(_class_offsets, mean, len(sizes)), y)
    between = np.divide((1 / sizes) @ sums**2, variances, out=np.zeros(len(mean)), where=variances > 0)
    return np.sort(np.argsort(-between, kind="stable")[:CANDIDATES])


def _class_offsets(mean: np.ndarray, classes: int, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray]:
    return (np.array([np.nansum(X[y == c] - mean.astype(X.dtype), axis=0, dtype=float) for c in range(classes)]),)


def importances(
    key: tuple[str, str], splits: Sequence[Drops], names: Sequence[str], metric: str
) -> Iterator[Importance]:
    """The largest first. A split that tests a single class has no score but its accuracy."""
    measure = metric if all(split.has_several_classes for split in splits) else ACCURACY
    columns = np.concatenate([split.columns for split in splits])
    drops = np.concatenate([split.by_measure[measure] for split in splits])
    by_column = {column: drops[columns == column] for column in np.unique(columns)}
    for column, own in sorted(by_column.items(), key=lambda item: -item[1].mean()):
        low, high = spread_of(own).tolist()
        yield Importance(*key, names[column], float(own.mean()), low, high, len(own), measure)


def spread_of(values: np.ndarray) -> np.ndarray:
    """The central 95% along the first axis, which runs over the splits. It always holds their mean."""
    (low, high), mean = np.quantile(values, (0.025, 0.975), axis=0), values.mean(axis=0)
    return np.array([np.minimum(low, mean), np.maximum(high, mean)])
