"""How far a model's answers can be trusted, as its answers on held-out samples have shown."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lvqflow.core.blocks import Table, by_blocks
from lvqflow.core.model import Model
from lvqflow.lvq.decisions import inverse_temperature_at_root

OWN_FOLDS, ENOUGH_ANSWERS = 5, 1000  # for a model that cannot use the answers of its study
_FAMILIAR_SHARE = 0.99
_LOG_RANGE = (-15.0, 25.0)
_BLOCK_ROWS = 256


@dataclass(frozen=True)
class HeldOut:
    """A model's answers on samples that it was not trained on."""

    deficits: np.ndarray  # (samples, the model's classes): how far each class is behind the answer
    hits: np.ndarray
    novelty: np.ndarray


@dataclass(frozen=True)
class Calibration:
    inverse_temperature: float  # of a softmax
    novelty_limit: float  # of a familiar input

    def probability(self, model: Model, X: np.ndarray, winners: np.ndarray) -> np.ndarray:
        """That each answer is right."""
        return _probability(_deficits(model, X, winners), self.inverse_temperature)

    def is_unfamiliar(self, model: Model, X: np.ndarray) -> np.ndarray:
        return novelty(model, X) > self.novelty_limit


def held_out(model: Model, X: Table, winners: np.ndarray, hits: np.ndarray) -> HeldOut:
    return HeldOut(_deficits(model, X, winners), hits, novelty(model, X))


def calibrated(parts: Sequence[HeldOut], own_novelty: np.ndarray) -> Calibration:
    """`own_novelty` is that of the model's training samples. Trained on more, its prototypes may lie further out."""
    remote = np.concatenate([part.novelty for part in parts])
    limits = [np.quantile(values, _FAMILIAR_SHARE, method="higher") for values in (remote, own_novelty)]
    return Calibration(_inverse_temperature(parts), float(max(limits)))


def novelty(model: Model, X: Table) -> np.ndarray:
    """In blocks, since it works in float64."""
    blocks = [model.novelty(X[first : first + _BLOCK_ROWS]) for first in range(0, len(X), _BLOCK_ROWS)]
    return np.concatenate([block for block in blocks if block is not None])


def _inverse_temperature(parts: Sequence[HeldOut]) -> float:
    """That with which the mean probability is the accuracy. Laplace's rule keeps it finite where all are right."""
    count = sum(len(part.hits) for part in parts)
    accuracy = (sum(part.hits.sum() for part in parts) + 1) / (count + 2)

    def excess(log_inverse_temperature: float) -> float:
        return (
            sum(_probability(part.deficits, np.exp(log_inverse_temperature)).sum() for part in parts) / count - accuracy
        )

    return inverse_temperature_at_root(excess, _LOG_RANGE, tolerance=1e-6)


def _deficits(model: Model, X: Table, winners: np.ndarray) -> np.ndarray:
    scores = by_blocks(model.scores, X)
    return np.maximum(scores[np.arange(len(X)), winners, None] - scores, 0)


def _probability(deficits: np.ndarray, inverse_temperature: float) -> np.ndarray:
    return 1 / np.exp(-inverse_temperature * deficits).sum(axis=1)
