"""The life-long protocol: objects one at a time, and a test on all test views after each."""

import time
from collections.abc import Sequence

import numpy as np

from lvqflow.evaluation.metrics import category_accuracies
from lvqflow.learners.lifelong.base import StreamLearner
from lvqflow.learners.lifelong.offline import Offline

Views = tuple[np.ndarray, np.ndarray]  # features and targets


def object_order(count: int, seed: int, run: int) -> np.ndarray:
    """The same for every learner."""
    return np.random.default_rng([seed, run]).permutation(count)


def run_stream(learner: StreamLearner, objects: Sequence[Views], test: Views) -> dict[str, np.ndarray]:
    """Train in place. Every array returned has a row per epoch; the offline model has only the last epoch."""
    rows = []
    for epoch in [len(objects)] if isinstance(learner, Offline) else range(1, len(objects) + 1):
        started = time.perf_counter()
        if isinstance(learner, Offline):
            learner.fit(np.vstack([X for X, _ in objects]), np.vstack([T for _, T in objects]))
        else:
            learner.learn(*objects[epoch - 1])
        rows.append(
            {
                "epoch": epoch,
                "seconds": time.perf_counter() - started,
                "accuracy": category_accuracies(test[1], learner.scores(test[0]) > 0),
                "introduced": learner.introduced.copy(),
                "nodes": learner.node_count(),
                "features": [len(learner.features_of(c)) for c in range(len(learner.introduced))],
            }
        )
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def warm_up(kind: type[StreamLearner], settings: dict[str, object]) -> None:
    """Load all of a learner's compiled code and libraries, so that this is not counted as training time."""
    rng = np.random.default_rng(0)
    objects = [(rng.random((20, 4)).round(), rng.choice([-1, 1], (20, 2))) for _ in range(3)]
    run_stream(kind(settings, 4, 2, 0), objects, objects[0])
