"""Probabilities for the GLVQ family: the softmax of the classes' margins, times one fitted number."""

import numpy as np

from lvqflow.learners.prototypes import PrototypeModel
from lvqflow.learners.sharpness import sharpness_at_root

_MOST_SAMPLES = 300
_LOG_RANGE = (-3.0, 14.0)  # among thousands of features, margins are tiny


def probabilities(margins: np.ndarray, sharpness: float) -> np.ndarray:
    odds = np.exp(sharpness * (margins - margins.max(axis=1, keepdims=True)))
    return odds / odds.sum(axis=1, keepdims=True)


def fitted_sharpness(
    model: PrototypeModel, X: np.ndarray, y: np.ndarray, weights: np.ndarray, rng: np.random.Generator
) -> float:
    """The most likely for the training labels. Platt's doubt in each label keeps it finite where all are right."""
    rows = rng.permutation(len(X))[:_MOST_SAMPLES]
    margins, weights = np.asfortranarray(model.scores(X[rows])), weights[rows]  # so that rows sum quickly
    own, others = margins[np.arange(len(rows)), y[rows]], model.n_classes - 1
    doubt = 1 / (weights.sum() + 2)
    labels_margin = weights @ ((1 - doubt) * own + doubt * (margins.sum(axis=1) - own) / others)

    def slope(log_sharpness: float) -> float:
        return weights @ np.einsum("ij,ij->i", probabilities(margins, np.exp(log_sharpness)), margins) - labels_margin

    return sharpness_at_root(slope, _LOG_RANGE, tolerance=1e-3)
