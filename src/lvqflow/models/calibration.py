"""How far a model's answers can be trusted, as its answers on held-out samples have shown."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lvqflow.core.model import Model
from lvqflow.learners.probabilities import sharpness_at_root

OWN_FOLDS, ENOUGH_ANSWERS = 5, 1000  # for a model that cannot use the answers of its study
_FAMILIAR_SHARE = 0.99
_LOG_SHARPNESS = (-15.0, 25.0)
_BLOCK_ROWS = 256


@dataclass(frozen=True)
class HeldOut:
    """A model's answers on samples that it was not trained on."""

    gaps: np.ndarray  # (samples, the model's classes): how far each class is behind the answer
    hits: np.ndarray
    remoteness: np.ndarray


@dataclass(frozen=True)
class Calibration:
    sharpness: float  # the inverse of a softmax's temperature
    most_remoteness: float  # of a familiar input

    def probability(self, model: Model, X: np.ndarray, winners: np.ndarray) -> np.ndarray:
        """That each answer is right."""
        return _probability(_gaps(model, X, winners), self.sharpness)

    def is_unfamiliar(self, model: Model, X: np.ndarray) -> np.ndarray:
        return remoteness(model, X) > self.most_remoteness


def held_out(model: Model, X: np.ndarray, winners: np.ndarray, hits: np.ndarray) -> HeldOut:
    return HeldOut(_gaps(model, X, winners), hits, remoteness(model, X))


def calibrated(parts: Sequence[HeldOut], own_remoteness: np.ndarray) -> Calibration:
    """`own_remoteness` is that of the model's training samples. Trained on more, its prototypes may lie further out."""
    remote = np.concatenate([part.remoteness for part in parts])
    limits = [np.quantile(values, _FAMILIAR_SHARE, method="higher") for values in (remote, own_remoteness)]
    return Calibration(_sharpness(parts), float(max(limits)))


def remoteness(model: Model, X: np.ndarray) -> np.ndarray:
    """In blocks, since it works in float64."""
    blocks = [model.remoteness(X[first : first + _BLOCK_ROWS]) for first in range(0, len(X), _BLOCK_ROWS)]
    return np.concatenate([block for block in blocks if block is not None])


def _sharpness(parts: Sequence[HeldOut]) -> float:
    """That with which the mean probability is the accuracy. Laplace's rule keeps it finite where all are right."""
    count = sum(len(part.hits) for part in parts)
    accuracy = (sum(part.hits.sum() for part in parts) + 1) / (count + 2)

    def excess(log_sharpness: float) -> float:
        return sum(_probability(part.gaps, np.exp(log_sharpness)).sum() for part in parts) / count - accuracy

    return sharpness_at_root(excess, _LOG_SHARPNESS, tolerance=1e-6)


def _gaps(model: Model, X: np.ndarray, winners: np.ndarray) -> np.ndarray:
    scores = model.scores(X)
    return np.maximum(scores[np.arange(len(X)), winners, None] - scores, 0)


def _probability(gaps: np.ndarray, sharpness: float) -> np.ndarray:
    return 1 / np.exp(-sharpness * gaps).sum(axis=1)
