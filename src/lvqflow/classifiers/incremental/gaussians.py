"""The field's rivals that keep a mean for each class: the nearest mean, streaming LDA and FeCAM."""

from functools import cached_property
from typing import Annotated, Self

import numpy as np
from pydantic import Field

from lvqflow.classifiers.costs import TableSize
from lvqflow.classifiers.incremental.sums import (
    SHRINKAGES_TO_TRY,
    Shrinkage,
    SummingClassifier,
    SummingModel,
    absorbed,
    cost_of_sums,
    grown,
    inverse_root,
    require_few_enough,
    squared_distances,
    whitening,
)
from lvqflow.core.blocks import Blocks
from lvqflow.core.component import Cost, Description
from lvqflow.core.model import ProbabilityModel
from lvqflow.lvq.decisions import log_probabilities
from lvqflow.lvq.scaling import rows_at_unit_length

_SHRINKAGE_PER_FEATURE = 2  # over a class's rows: with few, FeCAM's own 1 falls behind the nearest mean
UnitLength = Annotated[
    bool | None, Field(description="compare directions alone; null does so, but not for a table's own columns")
]


class ClassMeans(SummingModel):
    def __init__(self, n_features: int, standardise: bool, unit_length: bool = False) -> None:
        super().__init__(n_features, standardise)
        self.unit_length = unit_length
        self.counts, self.means = np.zeros(0), np.zeros((0, n_features))

    def _learn(self, X: Blocks, y: np.ndarray, weights: np.ndarray) -> None:
        self.counts, self.means = grown(self.counts, self.n_classes), grown(self.means, self.n_classes)
        for rows in X.slices:
            block, offsets = self._as_summed(X[rows]), {}
            for c in np.unique(y[rows]).tolist():
                own = y[rows] == c
                self.means[c], offsets[c] = absorbed(self.means[c], self.counts[c], block[own], weights[rows][own])
                self.counts[c] += weights[rows][own].sum()
            self._add_scatter(offsets)

    def _renew_placeholders(self, features: np.ndarray) -> None:
        self.means[:, features] = self._as_summed(self.moments.mean[None])[:, features]

    def _as_summed(self, X: np.ndarray) -> np.ndarray:
        return self.filled(X)

    def _add_scatter(self, offsets: dict[int, np.ndarray]) -> None:
        """By class, as `absorbed` gives them. The means alone need none."""

    def scores(self, X: np.ndarray) -> np.ndarray:
        if self.unit_length:
            prepared = self.standardised if self.standardise else self.filled
            return rows_at_unit_length(prepared(X)) @ rows_at_unit_length(prepared(self.means)).T
        return _relative(squared_distances(self.standardised(X), self.standardised(self.means)))


class SharedCovariance(ClassMeans, ProbabilityModel):
    """Hayes & Kanan update the covariance row by row, with each class's mean so far. These sums give the exact one."""

    def __init__(self, n_features: int, standardise: bool, shrinkage: float | None) -> None:
        require_few_enough(n_features)
        super().__init__(n_features, standardise)
        self.shrinkage, self.scatter = shrinkage, np.zeros((n_features, n_features))

    def _add_scatter(self, offsets: dict[int, np.ndarray]) -> None:
        stacked = np.vstack(list(offsets.values()))
        self.scatter += stacked.T @ stacked

    @cached_property
    def _planes(self) -> tuple[np.ndarray, np.ndarray]:
        """w = Lambda mu, and b = -mu . Lambda mu / 2."""
        scales = self.scales()
        root = whitening(
            self.scatter / self.moments.weight / np.outer(scales, scales), self.shrinkage, self.moments.weight
        )
        means = self.standardised(self.means) @ root.T
        return means @ root, -(means**2).sum(axis=1) / 2

    def scores(self, X: np.ndarray) -> np.ndarray:
        weights, biases = self._planes
        return log_probabilities(self.standardised(X) @ weights.T + biases)


class ClassCovariances(ClassMeans):
    """Each is shrunk, and then normalised to a correlation matrix, so that the classes' distances can be compared."""

    def __init__(self, n_features: int, standardise: bool, unit_length: bool, shrinkage: float | None) -> None:
        require_few_enough(n_features)
        super().__init__(n_features, standardise, unit_length)
        self.shrinkage, self.scatters = shrinkage, dict[int, np.ndarray]()

    def _as_summed(self, X: np.ndarray) -> np.ndarray:
        return rows_at_unit_length(self.filled(X)) if self.unit_length else self.filled(X)

    def _add_scatter(self, offsets: dict[int, np.ndarray]) -> None:
        for c, own in offsets.items():
            self.scatters[c] = (self.scatters.get(c, 0) + own.T @ own).astype(np.float32)

    @cached_property
    def _roots(self) -> list[np.ndarray]:
        scales, roots = self.scales(), []
        shrinkage = self.shrinkage or max(1, _SHRINKAGE_PER_FEATURE * len(scales) / self.counts.mean())
        for c in range(self.n_classes):
            shrunk = self.scatters[c] / np.outer(scales, scales)  # its size cancels in the correlations
            shrunk[np.diag_indices_from(shrunk)] += shrinkage * shrunk.diagonal().mean() or 1
            spread = np.sqrt(shrunk.diagonal())
            roots.append(inverse_root(shrunk / np.outer(spread, spread)).astype(np.float32))
        return roots

    def scores(self, X: np.ndarray) -> np.ndarray:
        rows, scales, distances = self._as_summed(X), self.scales(), np.empty((len(X), self.n_classes))
        for c, root in enumerate(self._roots):
            whitened = ((rows - self.means[c]) / scales).astype(np.float32) @ root.T
            distances[:, c] = np.einsum("ij,ij->i", whitened, whitened, dtype=float)
        return _relative(distances)


def _relative(distances: np.ndarray) -> np.ndarray:
    """Each class's lead over the row's mean distance, as a share of that. So rows can be ranked for a ROC curve."""
    usual = distances.mean(axis=1, keepdims=True)
    return 1 - distances / np.where(usual > 0, usual, 1)


class OfDirections(SummingClassifier):
    """Its paper compares embeddings by their directions, which mean little among columns of different units."""

    unit_length: UnitLength = None

    def for_features(self, in_own_units: bool) -> Self:
        own = super().for_features(in_own_units)
        if self.unit_length is not None or "unit_length" in self.grid:
            return own
        return own.changed(unit_length=not in_own_units and not own.scale)


class NearestMean(OfDirections):
    preset = "nearest_mean"
    described_as = Description(
        "Nearest mean", "the classifier that answers by the nearest class mean", ("mcdonnell2023",)
    )
    tuning_grid = {"unit_length": [True, False]}

    def begin(self, n_features: int, seed: int) -> SummingModel:
        return ClassMeans(n_features, self.standardises(), bool(self.unit_length))


class StreamingDiscriminant(SummingClassifier):
    preset = "streaming_lda"
    described_as = Description(
        "Streaming LDA", "linear discriminant analysis, from running sums of all rows so far", ("hayes2020",)
    )
    tuning_grid = {"shrinkage": list(SHRINKAGES_TO_TRY)}
    confidence = "probability"
    matrices = 6

    shrinkage: Shrinkage = None

    def begin(self, n_features: int, seed: int) -> SummingModel:
        return SharedCovariance(n_features, self.standardises(), self.shrinkage)


class FeCAM(OfDirections):
    preset = "fecam"
    described_as = Description(
        "FeCAM", "the nearest class mean, by each class's own shrunk and normalised covariance", ("goswami2023",)
    )
    tuning_grid = {"shrinkage": [3, 10, 1, 30, 0.3, 0.1]}
    matrices = 5

    shrinkage: Annotated[
        Annotated[float, Field(ge=1e-4)] | None,
        Field(description="so many times a class's mean variance is added to its variances; null goes by its rows"),
    ] = None

    def begin(self, n_features: int, seed: int) -> SummingModel:
        return ClassCovariances(n_features, self.standardises(), bool(self.unit_length), self.shrinkage)

    def fit_cost(self, table: TableSize) -> Cost:
        """Two matrices in float32 for each class, and each test row meets them all."""
        cost = cost_of_sums(table, self.matrices + table.classes)
        return Cost(cost.megabytes, cost.minutes + table.classes * table.values * table.features / 1e12)
