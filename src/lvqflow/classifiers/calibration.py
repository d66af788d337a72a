"""How far a model's answers can be trusted, as its answers on held-out samples have shown."""

import math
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

    deficits: np.ndarray  # (samples, the model's classes): how far each class is behind the likeliest
    hits: np.ndarray
    novelty: np.ndarray


@dataclass(frozen=True)
class Calibration:
    inverse_temperature: float  # of a softmax
    novelty_limit: float  # of a familiar input

    def probability(self, model: Model, X: np.ndarray, winners: np.ndarray) -> np.ndarray:
        """That each answer is right."""
        deficits = _deficits(model, X)
        own = np.exp(-self.inverse_temperature * deficits[np.arange(len(X)), winners])  # 1, but for a threshold
        return own * _probability(deficits, self.inverse_temperature)

    def is_unfamiliar(self, model: Model, X: np.ndarray) -> np.ndarray:
        return novelty(model, X) > self.novelty_limit


@dataclass(frozen=True)
class Threshold:
    """The positive class is the answer wherever its probability, or its classifier's own score, is above `value`."""

    positive: int
    value: float
    specificity: float  # for which it was chosen, or the most that its few scores can promise

    @classmethod
    def of(cls, positive: int, negatives: np.ndarray, specificity: float) -> "Threshold":
        """From the held-out scores of negative rows. A new one falls into each of the n + 1 gaps between them alike."""
        rank = math.ceil(round(specificity * (len(negatives) + 1), 9))
        value = float(np.sort(negatives)[np.clip(rank, 1, len(negatives)) - 1])
        return cls(positive, value, min(specificity, len(negatives) / (len(negatives) + 1)))

    def winners(self, confidences: np.ndarray) -> np.ndarray:
        """Below it, the likeliest other class wins."""
        others = np.delete(confidences, self.positive, axis=1).argmax(axis=1)
        return np.where(confidences[:, self.positive] > self.value, self.positive, others + (others >= self.positive))


def held_out(model: Model, X: Table, classes: np.ndarray, labels: np.ndarray) -> HeldOut:
    deficits = _deficits(model, X)
    return HeldOut(deficits, classes[deficits.argmin(axis=1)] == labels, novelty(model, X))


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


def _deficits(model: Model, X: Table) -> np.ndarray:
    scores = by_blocks(model.scores, X)
    return scores.max(axis=1, keepdims=True) - scores


def _probability(deficits: np.ndarray, inverse_temperature: float) -> np.ndarray:
    return 1 / np.exp(-inverse_temperature * deficits).sum(axis=1)
