"""The linear SVM that de Vries & Biehl compare with: scikit-learn's, one against one, kept as plain weights."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import TYPE_CHECKING, Annotated, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from lvqflow.classifiers.built_in import BuiltInClassifier, Stored
from lvqflow.classifiers.costs import TableSize
from lvqflow.core.blocks import Blocks, whole
from lvqflow.core.bounds import Positive
from lvqflow.core.component import Cost, Description
from lvqflow.core.model import Model, StorableModel
from lvqflow.lvq.decisions import fitted_inverse_temperature, log_probabilities
from lvqflow.lvq.gram import MOST_SAMPLES_FOR_GRAM, as_queries
from lvqflow.lvq.scaling import deviations, mean_imputed

if TYPE_CHECKING:
    from scipy.sparse import csr_array
    from sklearn.svm import SVC

    from lvqflow.storage.hdf5 import Metadata, Reader

MOST_ROWS = 200_000  # libsvm's time grows faster than their square, and would be days
_BLOCK_ROWS = 1024
_DUELS_AT_ONCE = 1 << 20
_CACHE_MEGABYTES = 1000
_JUST_AHEAD = 1e-9


@dataclass
class SVMModel(StorableModel):
    """One plane per pair of classes, positive for the first."""

    n_classes: int
    weights: np.ndarray  # (pairs, features)
    intercepts: np.ndarray
    mean: np.ndarray
    inverse_temperature: float = 1  # at 1, a sample on a margin gets 88%

    def scores(self, X: np.ndarray) -> np.ndarray:
        return log_probabilities(self.inverse_temperature * self.margins(X))

    def margins(self, X: np.ndarray) -> np.ndarray:
        """Each class's least decision value against another class.

        Where no class wins all its duels, the one that `SVC(break_ties=True)` predicts is put just ahead.
        """
        parts = np.array_split(X, len(X) * self.n_classes**2 // _DUELS_AT_ONCE + 1)
        return np.concatenate([self._margins(part) for part in parts])

    def _margins(self, X: np.ndarray) -> np.ndarray:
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
        duels[:, first, second] = mean_imputed(X, self.mean) @ self.weights.T + self.intercepts
        return duels - duels.transpose(0, 2, 1)


class _SVMOnGram(SVMModel):
    def novelty(self, X: np.ndarray) -> np.ndarray:
        return X[:, -1]


class SVM(BuiltInClassifier):
    preset = "svm"
    described_as = Description(
        "SVM", "a linear support vector machine, one class against one", ("vapnik1998", "pedregosa2011")
    )
    tuning_grid = {"C": [0.3, 1, 3, 10, 30, 100]}
    rival_in_verdicts = True

    C: Annotated[Positive, Field(description="the penalty on errors, for features of total variance 1")] = 10.0

    def fit_weighted(self, X: Blocks, y: np.ndarray, weights: np.ndarray, seed: int) -> SVMModel:
        return fit_svm(whole(X), y, self.C, weights, self.standardises())

    def fit_on_gram(self, gram: np.ndarray, y: np.ndarray, seed: int) -> SVMModel:
        return fit_svm_on_gram(gram, y, self.C)

    @classmethod
    def encode(cls, model: Model) -> Stored:
        assert isinstance(model, SVMModel)
        arrays: dict[str, ArrayLike] = {"weights": model.weights, "intercepts": model.intercepts, "mean": model.mean}
        return arrays, {"n_classes": model.n_classes, "diverged": False, "sharpness": model.inverse_temperature}

    @classmethod
    def decode(cls, file: "Reader", scalars: "Metadata") -> SVMModel:
        arrays = file.array("weights"), file.array("intercepts"), file.array("mean")
        return SVMModel(scalars["n_classes"], *arrays, scalars["sharpness"] if file.version > 2 else 1)

    def fit_cost(self, table: TableSize) -> Cost:
        """Three tables, and the Gram matrix. Past its limit, libsvm's copies and cache, and ten times the time."""
        products = table.rows * table.values
        if table.rows <= MOST_SAMPLES_FOR_GRAM:
            return Cost(3 * table.megabytes + 10 * table.rows**2 / 1e6, products / 1e11)
        return Cost(3 * table.megabytes + 16 * table.values / 1e6 + _CACHE_MEGABYTES, products / 1e10)

    def size_warning(self, rows: int) -> str:
        if rows <= MOST_SAMPLES_FOR_GRAM:
            return ""
        return (
            f"Warning: {self.name} may take hours on more than {MOST_SAMPLES_FOR_GRAM:,} training rows. A quick linear "
            "SVM is {sklearn: sklearn.svm.LinearSVC, scale: true, reduce: 400}."
        )

    def remark(self) -> str:
        first = "standardised" if self.scale else "centred"
        return f"For {self.name}, the features were {first}, and scaled by one factor to a total variance of 1."


def fit_svm(X: np.ndarray, y: np.ndarray, C: float, weights: np.ndarray, standardise: bool) -> SVMModel:
    """Fit on features that are centred, standardised if asked, and scaled by one factor to a total variance of 1."""
    from sklearn.svm import SVC

    X = given = mean_imputed(X)
    mean = X.mean(axis=0, dtype=float)
    X, scales = X - mean.astype(X.dtype), np.ones(X.shape[1])
    if standardise:
        scales = deviations(mean, np.einsum("ij,ij->j", X, X, dtype=float) / len(X))
        X /= scales.astype(X.dtype)
    variance = _total_variance(np.einsum("ij,ij->i", X, X))
    if len(X) <= MOST_SAMPLES_FOR_GRAM:
        svc = SVC(kernel="precomputed", C=C).fit(_gram(X, variance), y, weights)
    else:  # libsvm computes the products as it needs them, far more slowly
        svc = SVC(kernel="linear", C=C, cache_size=_CACHE_MEGABYTES).fit(X / np.sqrt(variance), y, weights)
    duals, intercepts = _planes(svc, y)
    planes = np.concatenate([part.toarray().astype(X.dtype) @ X for part in _in_parts(duals)], dtype=float)
    planes = planes / variance / scales
    model = SVMModel(len(svc.classes_), planes, intercepts - planes @ mean, mean)
    return replace(
        model, inverse_temperature=fitted_inverse_temperature(lambda rows: model.margins(given[rows]), y, weights)
    )


def fit_svm_on_gram(gram: np.ndarray, y: np.ndarray, C: float) -> SVMModel:
    """The same for a centred Gram matrix. The model's features are the products that `gram.centred_on` gives."""
    from sklearn.svm import SVC

    variance = _total_variance(gram.diagonal())
    svc = SVC(kernel="precomputed", C=C).fit(gram / variance, y)
    duals, intercepts = _planes(svc, y)
    weights = np.column_stack(
        [duals.toarray() / variance, np.zeros(len(intercepts))]
    )  # a sample's own length does not count
    model = _SVMOnGram(len(svc.classes_), weights, intercepts, mean=np.zeros(weights.shape[1]))
    inverse_temperature = fitted_inverse_temperature(
        lambda rows: model.margins(as_queries(gram, rows)), y, np.ones(len(y))
    )
    return replace(model, inverse_temperature=inverse_temperature)


def _total_variance(squared_lengths: np.ndarray) -> float:
    variance = float(squared_lengths.mean(dtype=float))
    return variance if variance > 0 else 1.0  # else all samples are alike


def _planes(svc: "SVC", y: np.ndarray) -> tuple["csr_array", np.ndarray]:
    """Per pair of classes, each training sample's weight in the plane, and the intercept."""
    from scipy.sparse import csr_array

    # Row j of dual_coef_ holds a support vector's coefficient against the j-th class other than its own.
    n_classes, own = len(svc.classes_), y[svc.support_]
    pair_of, others = np.zeros((n_classes, n_classes), int), np.arange(n_classes - 1)[:, None]
    pair_of[np.triu_indices(n_classes, 1)] = np.arange(len(svc.intercept_))
    pairs = (pair_of + pair_of.T)[own, others + (others >= own)]
    sign = -1 if n_classes == 2 else 1  # scikit-learn turns a lone plane round
    places = pairs.ravel(), np.tile(svc.support_, n_classes - 1)
    return csr_array((sign * svc.dual_coef_.ravel(), places), (len(svc.intercept_), len(y))), sign * svc.intercept_


def _in_parts(duals: "csr_array") -> Iterator["csr_array"]:
    size = max(1, 4 * _DUELS_AT_ONCE // duals.shape[1])
    return (duals[first : first + size] for first in range(0, duals.shape[0], size))


def _gram(X: np.ndarray, variance: float) -> np.ndarray:
    gram = np.empty((len(X), len(X)))
    for start in range(0, len(X), _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        gram[rows, start:] = X[rows] @ X[start:].T / variance
        gram[start:, rows] = gram[rows, start:].T
    return gram
