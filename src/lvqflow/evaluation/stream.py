"""The life-long protocol: objects one at a time, and a test on all test views after each."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lvqflow.lifelong.base import Learner
from lvqflow.lifelong.state import LabelledViews, LearnerState, Stream, category_accuracies


@dataclass(frozen=True)
class Curves:
    """Every array has a row for each test. Those of two axes have a column for each category."""

    epoch: np.ndarray
    seconds: np.ndarray  # of training, since the test before
    nodes: np.ndarray
    accuracy: np.ndarray  # balanced
    introduced: np.ndarray
    features: np.ndarray
    plain_accuracy: np.ndarray
    taught: np.ndarray  # the newest object has a positive view


@dataclass(frozen=True)
class StreamResult:
    """One learner on one order of the objects."""

    learner: str
    run: int
    order: np.ndarray  # the training objects' names
    curves: Curves
    test_objects: np.ndarray
    yes_counts: np.ndarray  # (test objects, categories): the views that it answers with yes in the end
    chosen: list[list[int]]  # per category, the features in the order chosen; empty if it selects none
    weights: list[list[float]]  # of those


def object_order(count: int, seed: int, run: int) -> np.ndarray:
    """The same for every learner."""
    return np.random.default_rng([seed, run]).permutation(count)


def plain_accuracies(T: np.ndarray, yes: np.ndarray) -> np.ndarray:
    """Per column, the share of right answers. It is scored where the balanced accuracy is, and else NaN."""
    right = np.where(yes, T > 0, T < 0).sum(axis=0) / np.maximum(np.count_nonzero(T, axis=0), 1)
    return np.where((T > 0).any(axis=0) & (T < 0).any(axis=0), right, np.nan)


def run_stream(state: LearnerState, objects: Sequence[LabelledViews], test: LabelledViews) -> Curves:
    """Train in place."""
    X_test, T_test = test
    epochs, seconds, nodes, accuracies, plain, introduced, features = [], [], [], [], [], [], []
    started = time.perf_counter()
    for epoch in state.follow(objects):
        seconds.append(time.perf_counter() - started)
        epochs.append(epoch)
        nodes.append(state.node_count())
        yes = state.scores(X_test) > 0
        accuracies.append(category_accuracies(T_test, yes))
        plain.append(plain_accuracies(T_test, yes))
        introduced.append(state.introduced.copy())
        features.append([len(state.features_of(c)) for c in range(len(state.introduced))])
        started = time.perf_counter()
    return Curves(
        epoch=np.array(epochs),
        seconds=np.array(seconds),
        nodes=np.array(nodes),
        accuracy=np.array(accuracies),
        introduced=np.array(introduced),
        features=np.array(features),
        plain_accuracy=np.array(plain),
        taught=np.array([(objects[epoch - 1][1] > 0).any(axis=0) for epoch in epochs]),
    )


def warm_up(learner: Learner, window: int) -> None:
    """Load all of a learner's compiled code and libraries, so that this is not counted as training time."""
    rng = np.random.default_rng(0)
    objects = [(rng.random((20, 4)).round(), rng.choice([-1, 1], (20, 2))) for _ in range(3)]
    run_stream(learner.checked_begin(Stream(n_features=4, n_categories=2, window=window, seed=0)), objects, objects[0])
