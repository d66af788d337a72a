"""SubspaceLVQ's model: prototypes with axes of their own, how they take in rows, and the distance to them.

With z and w_k a row and a prototype after the shared whitening, and u_kj the prototype's whitened axes:

    d_k = g_k (|z - w_k|^2 - sum_j s_kj (u_kj . (z - w_k))^2) + |R (z - w_k)|^2

docs/methods/incremental.md derives the shares s, the gains g and the contrasts R.
"""

import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from lvqflow.classifiers.incremental.sums import (
    SummingModel,
    absorbed,
    grown,
    require_few_enough,
    squared_distances,
    whitening,
)
from lvqflow.core.blocks import SMALL_VALUES, Blocks
from lvqflow.lvq.decisions import NearestPrototype, log_probabilities
from lvqflow.lvq.prototypes import LabelledPrototypes

_ROWS_PER_FEATURE = 3  # that a class needs for each of its prototypes
# The doubt is the weight of the shared covariance, beside a prototype's own of 1.
_MOST_DOUBT, _DOUBT_PER_FEATURE, _DOUBT_WITHOUT_AXES = 8.0, 2.0, 4.0
_CONTRAST = 0.3  # the weight of |R (z - w)|^2, in usual distances
_MOST_FREEDOM, _MOST_FREEDOM_FOR_PRIORS = 30, 200
_ROUNDS_PER_INSERTION, _LAST_ROUNDS = 3, 10
_BLOCK_VALUES = 1 << 22


@dataclass(frozen=True)
class Subspace:
    """One prototype, in the features' own units, so that later rows of other classes never change it."""

    owner: int  # its class
    weight: float  # of its rows
    mean: np.ndarray
    axes: np.ndarray  # (at most rank, features): A^T A is the main part of its rows' scatter


class SubspaceMetric(NamedTuple):
    """All that follows from the sums. But for the first, its arrays are in the whitened space."""

    whitening: np.ndarray  # of centred rows
    prototypes: np.ndarray
    axes: np.ndarray  # (prototypes, rank, features): each u times the root of its share s
    gains: np.ndarray
    contrasts: np.ndarray  # R, with a row for each class


class SubspaceModel(SummingModel, LabelledPrototypes):
    def __init__(self, n_features: int) -> None:
        """Its declaration gives it its settings before each step."""
        require_few_enough(n_features)
        super().__init__(n_features, standardise=False)
        self.rank, self.max_prototypes = 0, 1
        self.shrinkage: float | None = None
        self.scatter = np.zeros((n_features, n_features))
        self.subspaces: list[Subspace] = []
        self.class_weights = np.zeros(0)  # they multiply the classes' sizes

    def _learn(self, X: Blocks, y: np.ndarray, weights: np.ndarray) -> None:
        X, most = X.at_hand(), max(1, SMALL_VALUES // 4 // X.shape[1])
        for c in np.unique(y).tolist():
            own = np.flatnonzero(y == c)
            for rows in np.array_split(own, -(-len(own) // most)):
                self._learn_class(c, self.filled(X[rows]), weights[rows])

    def _renew_placeholders(self, features: np.ndarray) -> None:
        self.subspaces = [
            replace(each, mean=np.where(features, self.moments.mean, each.mean)) for each in self.subspaces
        ]

    def _learn_class(self, c: int, X: np.ndarray, weights: np.ndarray) -> None:
        """Each row goes to a prototype of its class, and a class that has grown gets further ones."""
        known, scales = [each for each in self.subspaces if each.owner == c], self.scales()
        size = weights.sum() + sum(each.weight for each in known)
        wanted = int(np.clip(size // (_ROWS_PER_FEATURE * X.shape[1]), 1, self.max_prototypes))
        owners = np.zeros(len(X), int)
        if max(wanted, len(known)) > 1:
            centres = self.standardised(np.array([each.mean for each in known]).reshape(-1, X.shape[1]))
            owners = _assigned(
                self.standardised(X), weights, centres, np.array([each.weight for each in known]), wanted
            )
        updated, unborn = dict(enumerate(known)), Subspace(c, 0.0, np.zeros(X.shape[1]), np.empty((0, X.shape[1])))
        for k in np.unique(owners).tolist():
            before, own = updated.get(k, unborn), owners == k
            mean, offsets = absorbed(before.mean, before.weight, X[own], weights[own])
            self.scatter += offsets.T @ offsets
            axes = _main_axes(np.vstack([before.axes, offsets]) / scales, self.rank) * scales
            updated[k] = Subspace(c, before.weight + float(weights[own].sum()), mean, axes.astype(np.float32))
        self.subspaces = [*(each for each in self.subspaces if each.owner != c), *updated.values()]
        self.subspaces.sort(key=lambda each: each.owner)

    @cached_property
    def mean(self) -> np.ndarray:  # type: ignore[override]
        return self.moments.mean

    @cached_property
    def variances(self) -> np.ndarray:  # type: ignore[override]
        return self.moments.variances

    @cached_property
    def prototypes(self) -> np.ndarray:  # type: ignore[override]
        return np.array([each.mean for each in self.subspaces])

    @cached_property
    def prototype_classes(self) -> np.ndarray:  # type: ignore[override]
        return np.array([each.owner for each in self.subspaces])

    def prototype_weights(self) -> np.ndarray:
        return np.array([each.weight for each in self.subspaces])

    def class_sizes(self) -> np.ndarray:
        return np.bincount(self.prototype_classes, self.prototype_weights(), self.n_classes)

    def all_axes(self) -> np.ndarray:
        """Shape (prototypes, rank, features), with zeros where a prototype has too few rows for so many."""
        rank = max(1, *(len(each.axes) for each in self.subspaces))
        return np.array([grown(each.axes, rank) for each in self.subspaces])

    def freedom(self) -> int:
        """How many features really count in a distance. Probabilities fall with its power of minus half of that."""
        return min(len(self.mean) + 2, _MOST_FREEDOM)

    @cached_property
    def metric(self) -> SubspaceMetric:
        scales, weights = self.scales(), self.prototype_weights()
        covariance = self.scatter / weights.sum() / np.outer(scales, scales)
        if not covariance.any():  # each prototype has one row
            covariance = np.diag(self.moments.variances / scales**2)
        root = whitening(covariance, self.shrinkage, weights.sum())
        prototypes, usual_distance = self.standardised(self.prototypes) @ root.T, np.vdot(root @ covariance, root)

        axes, gains = self.all_axes().astype(float), np.empty(len(weights))
        least = _DOUBT_WITHOUT_AXES * (1 - axes.shape[1] / len(scales))  # it has to stand for what the axes leave out
        for k, weight in enumerate(weights):
            own = axes[k] / scales / np.sqrt(weight) @ root.T
            variances, turn = np.linalg.eigh(own @ own.T)
            variances, doubt = variances.clip(0), np.clip(_DOUBT_PER_FEATURE * len(scales) / weight, least, _MOST_DOUBT)
            axes[k] = turn.T @ own / np.sqrt(variances + doubt)[:, None]
            gains[k] = np.exp(np.log1p(variances / doubt).sum() / len(scales))  # each gets the determinant 1

        priors = weights * self.class_weights[self.prototype_classes]
        gains *= (priors.max() / priors) ** (2 / min(len(scales) + 2, _MOST_FREEDOM_FOR_PRIORS))
        gains *= weights / (weights + 1)  # a new row is this much further from a mean of few than from the true one
        contrasts = _contrasts(prototypes, self.prototype_classes, priors / priors.sum())
        return SubspaceMetric(root, prototypes, axes, gains, np.sqrt(_CONTRAST * usual_distance) * contrasts)

    def rows_at_once(self) -> int:
        return max(64, _BLOCK_VALUES // max(self.metric.axes[..., 0].size, len(self.mean)))

    def as_measured(self, X: np.ndarray) -> np.ndarray:
        return self.filled(X)

    def distances(self, X: np.ndarray) -> np.ndarray:
        root, W, axes, gains, contrasts = self.metric
        Z = self.standardised(X) @ root.T
        along = (Z @ axes.reshape(-1, Z.shape[1]).T).reshape(len(Z), *axes.shape[:2]) - (axes @ W[..., None])[..., 0]
        own = squared_distances(Z, W) - np.einsum("ikj,ikj->ik", along, along)
        return (gains * own + squared_distances(Z @ contrasts.T, W @ contrasts.T)).clip(0)

    def weigh(self, offsets: np.ndarray, prototype: int) -> np.ndarray:
        root, _, axes, gains, contrasts = self.metric
        Z, own = offsets / self.scales() @ root.T, axes[prototype]
        return (gains[prototype] * (Z - Z @ own.T @ own) + Z @ contrasts.T @ contrasts) @ root / self.scales()

    def scores(self, X: np.ndarray) -> np.ndarray:
        """By Student's tails, so that a row far from all prototypes gets no sure answer."""
        nearest = NearestPrototype().exponents
        parts = [
            nearest(self.distances(X[rows]), self.prototype_classes, self.n_classes) for rows in self.blocks(len(X))
        ]
        return log_probabilities(-self.freedom() / 2 * np.log1p(-np.concatenate(parts)))

    def renumbered(self, numbers: np.ndarray) -> Self:
        other = copy.copy(self)
        other.renumber(numbers)
        other.class_weights = self.class_weights[np.argsort(numbers)]
        return other

    def renumber(self, numbers: np.ndarray) -> None:
        """Its prototypes alone, in place. So new classes can come in between."""
        self.drop_what_follows()
        moved = (replace(each, owner=int(numbers[each.owner])) for each in self.subspaces)
        self.subspaces = sorted(moved, key=lambda each: each.owner)


def _contrasts(prototypes: np.ndarray, classes: np.ndarray, priors: np.ndarray) -> np.ndarray:
    """The slopes of a ridge regression of each class on the whitened rows. They stress what tells the classes apart."""
    members = (np.unique(classes)[:, None] == classes) * priors
    shares = members.sum(axis=1, keepdims=True)
    spread = np.sqrt(shares) * (members @ prototypes / shares - priors @ prototypes)
    return np.sqrt(shares) * np.linalg.solve(np.eye(len(spread)) + spread @ spread.T, spread)


def _main_axes(offsets: np.ndarray, rank: int) -> np.ndarray:
    """At most so many orthogonal rows A, the longest first, for which A^T A is nearest to offsets^T offsets."""
    if len(offsets) <= offsets.shape[1]:
        return np.linalg.eigh(offsets @ offsets.T)[1][:, ::-1][:, :rank].T @ offsets
    values, vectors = np.linalg.eigh(offsets.T @ offsets)
    return (np.sqrt(values.clip(0)) * vectors)[:, ::-1][:, :rank].T


def _assigned(Z: np.ndarray, weights: np.ndarray, known: np.ndarray, held: np.ndarray, wanted: int) -> np.ndarray:
    """Each row's prototype, by k-means in which the `known` ones still have the weight that they `held`.

    A new one is inserted among the rows that are served worst: on the far side along their main axis.
    """
    centres = known if len(known) else np.average(Z, axis=0, weights=weights)[None]
    while len(centres) < wanted:
        owners = squared_distances(Z, centres).argmin(axis=1)
        offsets = Z - centres[owners]
        worst = owners == np.bincount(owners, weights * (offsets**2).sum(axis=1)).argmax()
        along = offsets[worst] @ _main_axes(np.sqrt(weights[worst, None]) * offsets[worst], 1)[0]
        far = along * np.copysign(1, weights[worst] @ along**3) > 0
        if not far.any():  # all rows lie on prototypes
            break
        centres = np.vstack([centres, np.average(Z[worst][far], axis=0, weights=weights[worst][far])])
        centres = _settled(Z, weights, centres, known, held, _ROUNDS_PER_INSERTION)
    return squared_distances(Z, _settled(Z, weights, centres, known, held, _LAST_ROUNDS)).argmin(axis=1)


def _settled(
    Z: np.ndarray, weights: np.ndarray, centres: np.ndarray, known: np.ndarray, held: np.ndarray, rounds: int
) -> np.ndarray:
    known, held = grown(known, len(centres)), grown(held, len(centres))[:, None]
    for _ in range(min(rounds, len(Z))):
        members = (np.arange(len(centres))[:, None] == squared_distances(Z, centres).argmin(axis=1)) * weights
        totals = held + members.sum(axis=1, keepdims=True)
        centres = np.divide(held * known + members @ Z, totals, out=centres.copy(), where=totals > 0)
    return centres
