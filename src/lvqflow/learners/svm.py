"""The linear SVM that the paper compares with: scikit-learn's, one against one, kept as plain weights."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from lvqflow.core.model import StorableModel

MOST_SAMPLES_FOR_GRAM = 14_000  # 1.6 GB. Beyond it libsvm computes the products as it needs them, far more slowly.
_BLOCK_ROWS = 1024


@dataclass
class SvmModel(StorableModel):
    """One plane per pair of classes, positive for the first."""

    n_classes: int
    weights: np.ndarray  # (pairs, features)
    intercepts: np.ndarray
    mean: np.ndarray

    def scores(self, X: np.ndarray) -> np.ndarray:
        """Votes per class, with ties broken by the summed decision values, as in `SVC(break_ties=True)`."""
        duels = self._duels(X)
        totals = duels.sum(axis=2)
        return (duels > 0).sum(axis=2) + totals / (3 * (np.abs(totals) + 1))

    def confidences(self, X: np.ndarray) -> np.ndarray:
        """Each class's margin: its least decision value against another class."""
        return (self._duels(X) + np.diag(np.full(self.n_classes, np.inf))).min(axis=2)

    def evidence(self, x: np.ndarray, winner: int, rival: int) -> np.ndarray:
        """Each feature's share of the decision value, measured from the mean sample."""
        pair = list(combinations(range(self.n_classes), 2)).index((min(winner, rival), max(winner, rival)))
        return np.sign(rival - winner) * self.weights[pair] * (x - self.mean)

    def _duels(self, X: np.ndarray) -> np.ndarray:
        """Shape (samples, classes, classes): the decision value of each class against each other."""
        duels = np.zeros((len(X), self.n_classes, self.n_classes))
        first, second = np.triu_indices(self.n_classes, 1)
        duels[:, first, second] = X @ self.weights.T + self.intercepts
        return duels - duels.transpose(0, 2, 1)


def fit_svm(X: np.ndarray, y: np.ndarray, C: float) -> SvmModel:
    """Fit on features that are centred, and scaled by one common factor to a total variance of 1."""
    from sklearn.svm import SVC

    mean = X.mean(axis=0, dtype=float)
    X = X - mean.astype(X.dtype)
    variance = float(np.einsum("ij,ij->i", X, X).mean(dtype=float))
    if variance == 0:  # all samples are alike
        variance = 1.0
    if len(X) <= MOST_SAMPLES_FOR_GRAM:
        svc = SVC(kernel="precomputed", C=C).fit(_gram(X, variance), y)
    else:
        svc = SVC(kernel="linear", C=C, cache_size=1000).fit(X / np.sqrt(variance), y)

    # Row j of dual_coef_ holds a support vector's coefficient against the j-th class other than its own.
    n_classes, classes = len(svc.classes_), y[svc.support_]
    duals = np.zeros((n_classes * (n_classes - 1) // 2, len(X)), X.dtype)
    for pair, (a, b) in enumerate(combinations(range(n_classes), 2)):
        duals[pair, svc.support_] = svc.dual_coef_[b - 1] * (classes == a) + svc.dual_coef_[a] * (classes == b)
    sign = -1 if n_classes == 2 else 1  # scikit-learn turns a lone plane round
    weights = sign * (duals @ X).astype(float) / variance
    return SvmModel(n_classes, weights, sign * svc.intercept_ - weights @ mean, mean)


def _gram(X: np.ndarray, variance: float) -> np.ndarray:
    gram = np.empty((len(X), len(X)))
    for start in range(0, len(X), _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        gram[rows, start:] = X[rows] @ X[start:].T / variance
        gram[start:, rows] = gram[rows, start:].T
    return gram
