"""How far a model's answers can be trusted, as its answers on held-out samples have shown."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lvqflow.core.blocks import Table, by_blocks
from lvqflow.core.errors import InputError
from lvqflow.core.model import Model
from lvqflow.lvq.decisions import inverse_temperature_at_root, log_probabilities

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
    labels: np.ndarray


@dataclass(frozen=True)
class Calibration:
    inverse_temperature: float  # of a softmax
    novelty_limit: float | None  # of a familiar image
    offsets: tuple[float, ...] = ()  # by class, if training weighed them; they bring back the classes' real shares
    in_python: bool = True  # an estimator from a file of format 2 keeps the classifier's own probabilities

    def log_probabilities(self, scores: np.ndarray) -> np.ndarray:
        """From a model's own."""
        return log_probabilities(self.inverse_temperature * scores + (self.offsets or 0))

    def probability(self, scores: np.ndarray, winners: np.ndarray) -> np.ndarray:
        """That each answer is right."""
        return np.exp(self.log_probabilities(scores)[np.arange(len(scores)), winners])

    def is_unfamiliar(self, model: Model, X: np.ndarray) -> np.ndarray:
        return novelty(model, X) > (np.inf if self.novelty_limit is None else self.novelty_limit)

    def renumbered(self, numbers: np.ndarray) -> "Calibration":
        """With class c as class `numbers[c]`."""
        return replace(self, offsets=tuple(self.offsets[c] for c in np.argsort(numbers)) if self.offsets else ())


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

    def as_calibrated(self, calibration: Calibration, classes: int) -> float | None:
        """None for over two classes, among which calibrating changes the rows' order."""
        if classes > 2:
            return None
        with np.errstate(divide="ignore"):
            scores = np.log([np.roll([self.value, 1 - self.value], self.positive)])
        return float(np.exp(calibration.log_probabilities(scores)[0, self.positive]))

    def winners(self, confidences: np.ndarray) -> np.ndarray:
        """Below it, the likeliest other class wins."""
        others = np.delete(confidences, self.positive, axis=1).argmax(axis=1)
        return np.where(confidences[:, self.positive] > self.value, self.positive, others + (others >= self.positive))


def require_probability(abstain_below: float | None) -> None:
    if abstain_below is not None and not 0 <= abstain_below <= 1:
        raise InputError(f"--abstain-below is {abstain_below:g}. Give a probability, such as 0.8.")


def held_out(model: Model, X: Table, classes: np.ndarray, labels: np.ndarray) -> HeldOut:
    deficits = _deficits(model, X)
    return HeldOut(deficits, classes[deficits.argmin(axis=1)] == labels, novelty(model, X), labels)


def calibrated(
    parts: Sequence[HeldOut], own_novelty: np.ndarray | None, weights: Mapping[str, float] | None = None
) -> Calibration:
    """`own_novelty` is that of the model's training images. Trained on more, its prototypes may lie further out.

    `weights` has those of all its classes, in their order. A model trained with them takes its classes for that much
    more common, so it is calibrated on answers that are weighed alike, and the weights are then divided out.
    """
    limit = None
    if own_novelty is not None:
        remote = np.concatenate([part.novelty for part in parts])
        limit = float(max(np.quantile(values, _FAMILIAR_SHARE, method="higher") for values in (remote, own_novelty)))
    if not weights or len(set(weights.values())) == 1:
        return Calibration(_inverse_temperature(parts, {}), limit)
    return Calibration(_inverse_temperature(parts, weights), limit, tuple(-math.log(each) for each in weights.values()))


def novelty(model: Model, X: Table) -> np.ndarray:
    """In blocks, since it works in float64."""
    blocks = [model.novelty(X[first : first + _BLOCK_ROWS]) for first in range(0, len(X), _BLOCK_ROWS)]
    return np.concatenate([block for block in blocks if block is not None])


def _inverse_temperature(parts: Sequence[HeldOut], by_label: Mapping[str, float]) -> float:
    """That with which the mean probability is the accuracy. Laplace's rule keeps it finite where all are right."""
    hits = np.concatenate([part.hits for part in parts])
    weights = np.array([by_label.get(label, 1.0) for part in parts for label in part.labels.tolist()])
    weights /= weights.mean()
    accuracy = (weights @ hits + 1) / (len(hits) + 2)

    def excess(log_inverse_temperature: float) -> float:
        probabilities = [_probability(part.deficits, np.exp(log_inverse_temperature)) for part in parts]
        return weights @ np.concatenate(probabilities) / len(hits) - accuracy

    return inverse_temperature_at_root(excess, _LOG_RANGE, tolerance=1e-6)


def _deficits(model: Model, X: Table) -> np.ndarray:
    scores = by_blocks(model.scores, X)
    return scores.max(axis=1, keepdims=True) - scores


def _probability(deficits: np.ndarray, inverse_temperature: float) -> np.ndarray:
    return 1 / np.exp(-inverse_temperature * deficits).sum(axis=1)
