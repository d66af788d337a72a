"""Monte Carlo runs in finitely many dimensions, with the update rules that also train on images."""

from collections.abc import Sequence

import numpy as np

from lvqflow.learners import online, rules
from lvqflow.theory.model import STANDARD_START, Clusters, Learning, state_of

_NO_WINDOW = 1.0
# A step at most doubles a prototype, so one that stops at this length cannot overflow within a chunk.
_CHUNK_STEPS, _STOP_LENGTH = 100, 1e40


def simulate(
    clusters: Clusters, learnings: Sequence[Learning], steps: Sequence[int], dimensions: int, rng: np.random.Generator
) -> np.ndarray:
    """One run, in which all rules see the same examples. The states, indexed [rule, step], at increasing steps."""
    # The centres lie on the first two axes, and the prototypes start on the next two.
    prototypes = np.zeros((len(learnings), 2, dimensions))
    prototypes[:, [0, 1], [2, 3]] = np.sqrt(STANDARD_START[4])
    states, done = np.empty((len(learnings), len(steps), 7)), 0
    for column, goal in enumerate(steps):
        for first in range(done, goal, _CHUNK_STEPS):
            X, y = _examples(clusters, min(_CHUNK_STEPS, goal - first), dimensions, rng)
            for learning, W in zip(learnings, prototypes, strict=True):
                if np.abs(W).max() < _STOP_LENGTH:
                    _learn(W, learning, X, y)
        states[:, column] = [state_of(W[:, :2], W @ W.T) for W in prototypes]
        done = goal
    return states


def _learn(W: np.ndarray, learning: Learning, X: np.ndarray, y: np.ndarray) -> None:
    rule = getattr(rules, learning.rule.name)
    parameter = float(learning.softness) if learning.rule.soft else _NO_WINDOW
    rates = np.full(len(X), learning.eta / X.shape[1])
    online.present(W, np.arange(2), rule, parameter, X, y, np.arange(len(X)), rates, None)


def _examples(
    clusters: Clusters, count: int, dimensions: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Class 0 is +, and class 1 is -."""
    y = (rng.random(count) >= clusters.p_plus).astype(np.int64)
    X = rng.standard_normal((count, dimensions)) * np.sqrt(clusters.variances)[y, None]
    X[np.arange(count), y] += clusters.separation
    return X, y
