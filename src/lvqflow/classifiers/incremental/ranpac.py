"""RanPAC (McDonnell et al. 2023) on frozen features: a fixed random layer, then ridge regression from running sums."""

from functools import cached_property
from typing import Annotated

import numpy as np
from pydantic import Field

from lvqflow.classifiers.costs import TableSize
from lvqflow.classifiers.incremental.sums import (
    MOST_FEATURES,
    SummingClassifier,
    SummingModel,
    cost_of_sums,
    grown,
    require_few_enough,
)
from lvqflow.core.blocks import Blocks
from lvqflow.core.bounds import Positive
from lvqflow.core.component import Cost, Description
from lvqflow.lvq.scaling import mean_imputed

_ROWS_AT_ONCE = 1000
_MOST_ROWS_FOR_THE_RIDGE, _FITTED_SHARE = 3000, 0.8
_RIDGES = 10.0 ** np.arange(-9, 2.5, 0.5)  # in mean squared lengths of a hidden row
_UNCHOSEN_RIDGE = 0.1
_LEAST_RIDGE = 1e-13  # of the Gram matrix's trace; a lower one drowns in its rounding


class RandomRidge(SummingModel):
    """G, the sum of h h^T, is symmetric. So half of it is kept, in LAPACK's rectangular full packed format."""

    def __init__(self, n_features: int, standardise: bool, hidden: int, ridge: float | None, seed: int) -> None:
        if not hidden:
            require_few_enough(n_features)
        super().__init__(n_features, standardise)
        self.seed, self.hidden, self.given_ridge = seed, hidden, ridge
        self.ridge_errors = np.zeros(len(_RIDGES))  # summed over the steps, since one alone may mislead
        self.size = hidden or n_features + standardise
        self.gram, self.trace = np.zeros(self.size * (self.size + 1) // 2), 0.0
        self.class_sums = np.zeros((0, self.size))
        self.first_scaling: tuple[np.ndarray, np.ndarray] | None = None

    @cached_property
    def _projection(self) -> np.ndarray:
        """The seed gives it again, so it is no part of the state."""
        inputs = len(self.moments.mean) + self.standardise
        return np.random.default_rng(self.seed).standard_normal((inputs, self.hidden), np.float32)

    def _activations(self, X: np.ndarray) -> np.ndarray:
        """Standardised rows get a constant too, without which a ReLU sees only their directions."""
        X = mean_imputed(X, self.moments.mean)
        if self.first_scaling:
            mean, scales = self.first_scaling
            X = np.column_stack([(X - mean) / scales, np.ones(len(X))])
        return np.maximum(X.astype(float) @ self._projection, 0) if self.hidden else X.astype(float)

    def _learn(self, X: Blocks, y: np.ndarray, weights: np.ndarray) -> None:
        from scipy.linalg.lapack import dsfrk

        if self.standardise and not self.first_scaling:  # the sums cannot follow a later one
            self.first_scaling = self.moments.mean, self.scales()
        self.class_sums = grown(self.class_sums, self.n_classes)
        for first in range(0, len(X), _ROWS_AT_ONCE):
            rows = slice(first, first + _ROWS_AT_ONCE)
            H = self._activations(X[rows])
            self.gram = dsfrk(self.size, len(H), 1, H.T, 1, self.gram, overwrite_c=True)
            self.trace += float(np.vdot(H, H))
            for c in np.unique(y[rows]):
                self.class_sums[c] += H[y[rows] == c].sum(axis=0)
        if not self.given_ridge and len(np.unique(y)) > 1:  # a single class needs no ridge to be fitted
            drawn = np.random.default_rng(self.seed).permutation(len(X))[:_MOST_ROWS_FOR_THE_RIDGE]
            self.ridge_errors += held_out_errors(
                self._activations(X[drawn]), y[drawn], _RIDGES * self._unit_of_ridges()
            )

    def _unit_of_ridges(self) -> float:
        return self.trace / self.moments.weight or 1

    def ridge(self) -> float:
        chosen = _RIDGES[self.ridge_errors.argmin()] if self.ridge_errors.any() else _UNCHOSEN_RIDGE
        return max(self.given_ridge or chosen * self._unit_of_ridges(), _LEAST_RIDGE * self.trace)

    @cached_property
    def _output_weights(self) -> np.ndarray:
        """(G + ridge I)^-1 C."""
        from scipy.linalg.lapack import dpftrf, dpftrs

        ridged = self.gram.copy()
        ridged[_packed_diagonal(self.size)] += self.ridge()
        factor, _ = dpftrf(self.size, ridged, overwrite_a=True)
        return dpftrs(self.size, factor, self.class_sums.T)[0]

    def scores(self, X: np.ndarray) -> np.ndarray:
        parts = (X[first : first + _ROWS_AT_ONCE] for first in range(0, len(X), _ROWS_AT_ONCE))
        return np.concatenate([self._activations(part) @ self._output_weights for part in parts])


def _packed_diagonal(size: int) -> np.ndarray:
    """Its places. The upper triangle's later columns stand as they are, above its first ones transposed."""
    half, height = size // 2, size + 1 - size % 2
    first, later = np.arange(half), np.arange(size - half)
    return np.concatenate([first * height + half + 1 + first, later * height + half + later])


def held_out_errors(H: np.ndarray, y: np.ndarray, ridges: np.ndarray) -> np.ndarray:
    """For each ridge, the squared error on the last fifth of the rows, when it is fitted on the others."""
    fitted, targets = int(_FITTED_SHARE * len(H)), (y[:, None] == np.unique(y)).astype(float)
    own, held_out = H[:fitted], H[fitted:]
    if fitted < H.shape[1]:  # the same solution, from the smaller matrix
        values, vectors = np.linalg.eigh(own @ own.T)
        left, right = held_out @ own.T @ vectors, vectors.T @ targets[:fitted]
    else:
        values, vectors = np.linalg.eigh(own.T @ own)
        left, right = held_out @ vectors, vectors.T @ own.T @ targets[:fitted]
    return np.array([((left / (values.clip(0) + ridge) @ right - targets[fitted:]) ** 2).sum() for ridge in ridges])


class RanPAC(SummingClassifier):
    preset = "ranpac"
    described_as = Description(
        "RanPAC",
        "ridge regression from running sums of fixed random features, without the paper's adaptation of the network "
        "in the first step",
        ("mcdonnell2023",),
    )

    random_features: Annotated[
        int, Field(ge=0, le=20_000, description="its memory grows with their square; 0 is plain ridge regression")
    ] = 10_000
    ridge: Annotated[Positive | None, Field(description="null chooses it on a fifth of each step's rows")] = None

    def begin(self, n_features: int, seed: int) -> SummingModel:
        return RandomRidge(n_features, self.standardises(), self.random_features, self.ridge, seed)

    def own_description(self) -> Description:
        own = super().own_description()
        return own if self.random_features else Description("Ridge", "ridge regression from running sums", own.works)

    def remark(self) -> str:
        if self.ridge or "ridge" in self.grid:
            return ""
        return (
            "Its ridge was chosen among multiples of the features' mean squared length, half a power of ten apart, "
            "by the squared error on a held-out fifth of each step's training rows "
            f"(of at most {_MOST_ROWS_FOR_THE_RIDGE:,}), summed over the steps so far."
        )

    def most_features(self) -> float:
        return np.inf if self.random_features else MOST_FEATURES

    def fit_cost(self, table: TableSize) -> Cost:
        """Two halves of G, the random layer, and what the search for the ridge holds."""
        size, drawn = self.random_features or table.features, min(table.rows, _MOST_ROWS_FOR_THE_RIDGE)
        values = size * (size + 2 * table.features + 3 * drawn + 3 * table.classes) + 3 * drawn**2
        minutes = size * (size**2 / 3 + table.rows * (size + table.features)) / 3e11
        return Cost(cost_of_sums(table, 0).megabytes + 8 * values / 1e6, minutes)
