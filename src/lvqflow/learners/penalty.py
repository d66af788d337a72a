"""The batch solver's penalty on a learned metric.

It draws the metric to its start, less those parts that show no difference between the classes. So a feature or a
direction keeps its relevance only on evidence: its own, or that of the cost.
"""

from typing import NamedTuple

import numpy as np

from lvqflow.learners.axes import MainAxes
from lvqflow.learners.metrics import Diagonal, LocalMatrices, Metric

_CHANCE_F = 5  # the F statistic up to which a feature counts as noise
_PLAIN_DIMENSIONS = 16
# What is kept of directions in which the prototypes do not differ. Local matrices can still tell classes apart there.
_KEPT_ACROSS, _KEPT_ACROSS_IF_LOCAL = 0.25, 0.5


class Pull(NamedTuple):
    """The penalty is strength / 2 * |Omega - target|^2."""

    target: np.ndarray
    strength: float


def pull_on(start: Metric, penalty: float, features_kept: np.ndarray, W: np.ndarray, axes: MainAxes) -> Pull:
    if isinstance(start, Diagonal):
        return Pull(start.omega * features_kept, penalty)
    between = axes.between(W)
    along = start.omega @ between.T @ between
    kept = _KEPT_ACROSS_IF_LOCAL if isinstance(start, LocalMatrices) else _KEPT_ACROSS
    # A matrix overfits the more, the more directions the data fills.
    strength = penalty * max(1, axes.dimension() / _PLAIN_DIMENSIONS) ** 1.5
    return Pull((along + kept * (start.omega - along)) * features_kept, strength)


def features_kept(f_statistics: np.ndarray, samples: float) -> np.ndarray:
    """Per feature, a share up to 1."""
    trust = samples**2 / (samples**2 + len(f_statistics) ** 2)  # among more features than samples, F picks noise
    kept = 1 - trust * _CHANCE_F / np.maximum(f_statistics, _CHANCE_F)
    return kept / kept.max() if kept.any() else np.ones_like(kept)
