"""What the learners share that keep sums: the features' moments, and how a mean takes in further rows."""

from abc import abstractmethod
from functools import cached_property
from typing import Annotated, ClassVar, Self

import numpy as np
from pydantic import Field

from lvqflow.classifiers.base import Classifier, Increment
from lvqflow.classifiers.built_in import Scale
from lvqflow.classifiers.costs import TableSize, cost_of_blocks
from lvqflow.core.blocks import Blocks, Table
from lvqflow.core.component import Cost
from lvqflow.core.errors import InputError
from lvqflow.core.model import Model
from lvqflow.lvq.scaling import Moments, deviations, mean_imputed, weighted_moments

MOST_FEATURES = 10_000  # for a covariance, whose factorisation takes their cube
_LEAST_SHRINKAGE, _MOST_SHRINKAGE, _SHRINKAGE_PER_DIMENSION = 0.01, 0.5, 12
SHRINKAGES_TO_TRY = (0.3, 0.1, 0.6, 0.03, 0.003, 0.0001)
Shrinkage = Annotated[
    Annotated[float, Field(ge=1e-6, le=1)] | None,
    Field(description="how far the shared covariance is drawn towards a sphere; null goes by the rows that it has"),
]


class SummingModel(Model):
    """It learns in place. What follows from its sums is a `cached_property`, and is worked out when it is asked."""

    def __init__(self, n_features: int, standardise: bool) -> None:
        self.standardise, self.n_classes = standardise, 0
        self.moments = Moments(0.0, np.zeros(n_features), np.zeros(n_features))

    def learn(self, X: Blocks, y: np.ndarray, weights: np.ndarray) -> None:
        """Classes may be new. A gap counts as its feature's mean so far."""
        self.drop_what_follows()
        present, self.moments = self.moments.weight_present, self.moments.with_those_of(weighted_moments(X, weights))
        if present is not None and not present.all():
            self._renew_placeholders(present == 0)
        self.n_classes = max(self.n_classes, int(y.max()) + 1)
        self._learn(X, y, weights)

    def _renew_placeholders(self, features: np.ndarray) -> None:
        """These had no value so far, so its means have a 0 there. They can have the overall mean now."""

    def drop_what_follows(self) -> None:
        for name in list(vars(self)):
            if isinstance(getattr(type(self), name, None), cached_property):
                delattr(self, name)

    @abstractmethod
    def _learn(self, X: Blocks, y: np.ndarray, weights: np.ndarray) -> None:
        """The moments and `n_classes` count these rows already."""

    def filled(self, X: np.ndarray) -> np.ndarray:
        return mean_imputed(X.astype(float), self.moments.mean)

    def scales(self) -> np.ndarray:
        moments = self.moments
        return deviations(moments.mean, moments.variances) if self.standardise else np.ones_like(moments.mean)

    def standardised(self, X: np.ndarray) -> np.ndarray:
        """Centred, and scaled if it does that. Both go by all rows so far, so neither depends on their order."""
        return (self.filled(X) - self.moments.mean) / self.scales()


def absorbed(mean: np.ndarray, weight: float, X: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean with these further rows, and offsets R for which the scatter about it gains R^T R (Chan et al. 1979)."""
    added = weights.sum()
    own = weights @ X / added
    shift = np.sqrt(weight * added / (weight + added)) * (own - mean)
    offsets = np.vstack([np.sqrt(weights)[:, None] * (X - own), shift])
    return mean + added / (weight + added) * (own - mean), offsets


def whitening(covariance: np.ndarray, shrinkage: float | None, rows: float) -> np.ndarray:
    """A matrix L with L^T L the inverse of the covariance, once that is drawn towards a sphere of the same trace."""
    if shrinkage is None:  # the more dimensions the rows really have, the more of them it takes to know their shape
        dimensions = covariance.trace() ** 2 / (np.vdot(covariance, covariance) or 1)
        shrinkage = float(np.clip(_SHRINKAGE_PER_DIMENSION * dimensions / rows, _LEAST_SHRINKAGE, _MOST_SHRINKAGE))
    shrunk = (1 - shrinkage) * covariance
    shrunk[np.diag_indices_from(shrunk)] += shrinkage * (covariance.diagonal().mean() or 1)
    return inverse_root(shrunk)


def inverse_root(covariance: np.ndarray) -> np.ndarray:
    """The inverse of its lower Cholesky factor."""
    from scipy.linalg import cholesky, lapack

    return lapack.dtrtri(cholesky(covariance, lower=True), lower=True, overwrite_c=True)[0]


def squared_distances(Z: np.ndarray, W: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", Z, Z)[:, None] - 2 * Z @ W.T + np.einsum("ij,ij->i", W, W)


def require_few_enough(n_features: int) -> None:
    if n_features > MOST_FEATURES:
        raise InputError(
            f"A covariance of {n_features:,} features is past the limit of {MOST_FEATURES:,}. "
            "Project them first, by `reduce` in a config or by a PCA in Python."
        )


def grown(array: np.ndarray, length: int) -> np.ndarray:
    """With zeros for new classes."""
    if len(array) == length:
        return array
    return np.concatenate([array, np.zeros((length - len(array), *array.shape[1:]), array.dtype)])


class SummingClassifier(Classifier):
    """A rival of lvqflow's own learner. One fit is one step with all rows. Its models are not stored."""

    matrices: ClassVar[int] = 0  # of features by features in float64, that it holds at most

    scale: Scale = None

    @abstractmethod
    def begin(self, n_features: int, seed: int) -> SummingModel:
        """A model that has seen nothing."""

    def fit(self, X: np.ndarray, y: np.ndarray, seed: int) -> Model:
        return self.fit_labelled(X, y, seed)

    def fit_labelled(self, X: Table, labels: np.ndarray, seed: int) -> Model:
        classes, y = np.unique(labels, return_inverse=True)
        return self.continued(None, Increment(Blocks.of(X), y, classes, classes), seed)

    def learns_in_steps(self) -> bool:
        return True

    def continued(self, model: Model | None, increment: Increment, seed: int) -> Model:
        model = model or self.begin(increment.X.shape[1], seed)
        assert isinstance(model, SummingModel)
        model.learn(increment.X, increment.y, np.ones(len(increment.y)))
        return model

    def for_features(self, in_own_units: bool) -> Self:
        return self.with_scale_settled(in_own_units)

    def standardises(self) -> bool:
        return bool(self.scale)

    def most_features(self) -> float:
        return MOST_FEATURES if self.matrices else super().most_features()

    def fit_cost(self, table: TableSize) -> Cost:
        return cost_of_sums(table, self.matrices)


def cost_of_sums(table: TableSize, matrices: float) -> Cost:
    """Of blocks in float64, and of so many matrices of features by features."""
    blocks = cost_of_blocks(table._replace(bytes_per_value=8))
    megabytes = blocks.megabytes + 8 * table.features * (matrices * table.features + 4 * table.classes) / 1e6
    return Cost(megabytes, (table.values + matrices * table.features**2) * table.features / 1e11)
