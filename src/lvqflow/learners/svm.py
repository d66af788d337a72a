"""The linear SVM that the paper compares with: scikit-learn's, one against one, kept as plain weights."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import TYPE_CHECKING, Self

import numpy as np

from lvqflow.core.model import StorableModel
from lvqflow.learners.gaps import with_mean_in_gaps
from lvqflow.learners.gram import MOST_SAMPLES_FOR_GRAM, as_queries
from lvqflow.learners.probabilities import fitted_sharpness, log_probabilities
from lvqflow.learners.scaling import deviations

if TYPE_CHECKING:
    from sklearn.svm import SVC

_BLOCK_ROWS = 1024
_JUST_AHEAD = 1e-9


@dataclass
class SvmModel(StorableModel):
    """One plane per pair of classes, positive for the first."""

    n_classes: int
    weights: np.ndarray  # (pairs, features)
    intercepts: np.ndarray
    mean: np.ndarray
    sharpness: float = 1  # at 1, a sample on a margin gets 88%

    def scores(self, X: np.ndarray) -> np.ndarray:
        return log_probabilities(self.sharpness * self.margins(X))

    def margins(self, X: np.ndarray) -> np.ndarray:
        """Each class's least decision value against another class.

        Where no class wins all its duels, the one that `SVC(break_ties=True)` predicts is put just ahead.
        """
        duels = self._duels(X)
        totals = duels.sum(axis=2)
        winners = np.arange(len(X)), np.argmax((duels > 0).sum(axis=2) + totals / (3 * (np.abs(totals) + 1)), axis=1)
        margins = (duels + np.diag(np.full(self.n_classes, np.inf))).min(axis=2)
        margins[winners] = margins.max(axis=1) + _JUST_AHEAD
        return margins

    def renumbered(self, numbers: np.ndarray) -> Self:
        first, second = (numbers[side] for side in np.triu_indices(self.n_classes, 1))
        order, signs = np.lexsort((np.maximum(first, second), np.minimum(first, second))), np.sign(second - first)
        return replace(
            self, weights=(signs[:, None] * self.weights)[order], intercepts=(signs * self.intercepts)[order]
        )

    def anchors(self) -> np.ndarray:
        """It has no prototypes."""
        return self.mean[None]

    def evidence(self, x: np.ndarray, winner: int, rival: int) -> np.ndarray:
        """Each feature's share of the decision value, measured from the mean sample."""
        pair = list(combinations(range(self.n_classes), 2)).index((min(winner, rival), max(winner, rival)))
        return np.sign(rival - winner) * self.weights[pair] * (x - self.mean)

    def _duels(self, X: np.ndarray) -> np.ndarray:
        """Shape (samples, classes, classes): the decision value of each class against each other."""
        duels = np.zeros((len(X), self.n_classes, self.n_classes))
        first, second = np.triu_indices(self.n_classes, 1)
        duels[:, first, second] = with_mean_in_gaps(X, self.mean) @ self.weights.T + self.intercepts
        return duels - duels.transpose(0, 2, 1)


class _SvmOnGram(SvmModel):
    def remoteness(self, X: np.ndarray) -> np.ndarray:
        return X[:, -1]


def fit_svm(X: np.ndarray, y: np.ndarray, C: float, weights: np.ndarray, standardise: bool) -> SvmModel:
    """Fit on features that are centred, standardised if asked, and scaled by one factor to a total variance of 1."""
    from sklearn.svm import SVC

    X = given = with_mean_in_gaps(X)
    mean = X.mean(axis=0, dtype=float)
    X, scales = X - mean.astype(X.dtype), np.ones(X.shape[1])
    if standardise:
        scales = deviations(mean, np.einsum("ij,ij->j", X, X, dtype=float) / len(X))
        X /= scales.astype(X.dtype)
    variance = _total_variance(np.einsum("ij,ij->i", X, X))
    if len(X) <= MOST_SAMPLES_FOR_GRAM:
        svc = SVC(kernel="precomputed", C=C).fit(_gram(X, variance), y, weights)
    else:  # libsvm computes the products as it needs them, far more slowly
        svc = SVC(kernel="linear", C=C, cache_size=1000).fit(X / np.sqrt(variance), y, weights)
    duals, intercepts = _planes(svc, y)
    planes = (duals.astype(X.dtype) @ X).astype(float) / variance / scales
    model = SvmModel(len(svc.classes_), planes, intercepts - planes @ mean, mean)
    return replace(model, sharpness=fitted_sharpness(lambda rows: model.margins(given[rows]), y, weights))


def fit_svm_on_gram(gram: np.ndarray, y: np.ndarray, C: float) -> SvmModel:
    """The same for a centred Gram matrix. The model's features are the products that `gram.centred_on` gives."""
    from sklearn.svm import SVC

    variance = _total_variance(gram.diagonal())
    svc = SVC(kernel="precomputed", C=C).fit(gram / variance, y)
    duals, intercepts = _planes(svc, y)
    weights = np.column_stack([duals / variance, np.zeros(len(duals))])  # a sample's own length does not count
    model = _SvmOnGram(len(svc.classes_), weights, intercepts, mean=np.zeros(weights.shape[1]))
    sharpness = fitted_sharpness(lambda rows: model.margins(as_queries(gram, rows)), y, np.ones(len(y)))
    return replace(model, sharpness=sharpness)


def _total_variance(squared_lengths: np.ndarray) -> float:
    variance = float(squared_lengths.mean(dtype=float))
    return variance if variance > 0 else 1.0  # else all samples are alike


def _planes(svc: "SVC", y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Per pair of classes, each training sample's weight in the plane, and the intercept."""
    # Row j of dual_coef_ holds a support vector's coefficient against the j-th class other than its own.
    n_classes, classes = len(svc.classes_), y[svc.support_]
    duals = np.zeros((n_classes * (n_classes - 1) // 2, len(y)))
    for pair, (a, b) in enumerate(combinations(range(n_classes), 2)):
        duals[pair, svc.support_] = svc.dual_coef_[b - 1] * (classes == a) + svc.dual_coef_[a] * (classes == b)
    sign = -1 if n_classes == 2 else 1  # scikit-learn turns a lone plane round
    return sign * duals, sign * svc.intercept_


def _gram(X: np.ndarray, variance: float) -> np.ndarray:
    gram = np.empty((len(X), len(X)))
    for start in range(0, len(X), _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        gram[rows, start:] = X[rows] @ X[start:].T / variance
        gram[start:, rows] = gram[rows, start:].T
    return gram
