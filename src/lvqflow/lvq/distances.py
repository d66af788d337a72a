"""Squared distances from a block of samples to the prototypes, and their gradients, by matrix products.

Where a value is missing, its entry of x - w counts as 0.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple, Self

import numpy as np


class Block(NamedTuple):
    """Centred samples, since the expansion of |x - w|^2 cancels badly far from the origin."""

    X: np.ndarray  # 0 where a value is missing
    present: np.ndarray | None  # 1 or 0 for each value; None if all are present

    @classmethod
    def taking(cls, X: np.ndarray) -> Self:
        """It overwrites the NaNs of X."""
        missing = np.isnan(X)
        if not missing.any():
            return cls(X, None)
        X[missing] = 0
        return cls(X, (~missing).astype(X.dtype))

    def take(self, rows: slice) -> Self:
        """Complete rows take the quicker way again."""
        if self.present is None or self.present[rows].all():
            return type(self)(self.X[rows], None)
        return type(self)(self.X[rows], self.present[rows])


class Distances(ABC):
    values: np.ndarray  # (samples, prototypes)

    @abstractmethod
    def gradients(self, slopes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of the sum of slopes * values: by the prototypes, and by omega."""


class Weighted(Distances):
    """The sum of (omega * (x - w))^2, for omega of shape (features,)."""

    def __init__(self, block: Block, W: np.ndarray, omega: np.ndarray) -> None:
        self._block, self._W, self._omega = block, W, omega
        self._squares, relevances = block.X**2, omega**2
        weighted = W * relevances
        lengths = (W * weighted).sum(axis=1) if block.present is None else block.present @ (W * weighted).T
        self.values = np.maximum((self._squares @ relevances)[:, None] - 2 * (block.X @ weighted.T) + lengths, 0)

    def gradients(self, slopes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        (X, present), W = self._block, self._W
        pulls = slopes.T @ X
        totals = slopes.sum(axis=0)[:, None] if present is None else slopes.T @ present
        by_relevances = slopes.sum(axis=1) @ self._squares + (totals * W**2 - 2 * pulls * W).sum(axis=0)
        return 2 * self._omega**2 * (totals * W - pulls), 2 * self._omega * by_relevances


class Plain(Weighted):
    """Euclidean, so there is no omega to learn."""

    def __init__(self, block: Block, W: np.ndarray) -> None:
        super().__init__(block, W, np.ones(W.shape[1], W.dtype))

    def gradients(self, slopes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return super().gradients(slopes)[0], np.empty(0)


class Projected(Distances):
    """|Omega (x - w)|^2 for complete samples, which are then projected only once. Omega has shape (rank, features)."""

    def __init__(self, X: np.ndarray, W: np.ndarray, omega: np.ndarray) -> None:
        self._X, self._W, self._omega = X, W, omega
        self._samples, self._prototypes = X @ omega.T, W @ omega.T
        self.values = Plain(Block(self._samples, None), self._prototypes).values

    def gradients(self, slopes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        by_samples = 2 * (slopes.sum(axis=1)[:, None] * self._samples - slopes @ self._prototypes)
        by_prototypes = 2 * (slopes.sum(axis=0)[:, None] * self._prototypes - slopes.T @ self._samples)
        return by_prototypes @ self._omega, by_samples.T @ self._X + by_prototypes.T @ self._W


class Grouped(Distances):
    """As `Mapped`, for complete samples, where each map has the same number of prototypes, which stand together."""

    def __init__(self, X: np.ndarray, W: np.ndarray, omega: np.ndarray) -> None:
        self._X, self._W, self._omega = X, W.reshape(len(omega), -1, W.shape[1]), omega
        self._samples = (omega.reshape(-1, X.shape[1]) @ X.T).reshape(*omega.shape[:2], len(X))  # (maps, rank, samples)
        self._prototypes = self._W @ omega.mT  # (maps, its prototypes, rank)
        values = -2 * self._prototypes @ self._samples
        values += np.einsum("mri,mri->mi", self._samples, self._samples)[:, None]
        values += (self._prototypes**2).sum(axis=2, keepdims=True)
        self.values = np.ascontiguousarray(np.maximum(values, 0).reshape(len(W), len(X)).T)

    def gradients(self, slopes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        slopes = np.ascontiguousarray(slopes.T).reshape(*self._W.shape[:2], len(self._X))
        by_samples = slopes.sum(axis=1, keepdims=True) * self._samples - self._prototypes.mT @ slopes
        by_prototypes = slopes.sum(axis=2, keepdims=True) * self._prototypes - slopes @ self._samples.mT
        through_samples = (by_samples.reshape(-1, len(self._X)) @ self._X).reshape(self._omega.shape)
        by_omega = through_samples + by_prototypes.mT @ self._W
        return 2 * (by_prototypes @ self._omega).reshape(-1, self._X.shape[1]), 2 * by_omega


class Mapped(Distances):
    """|Omega (x - w)|^2, where prototype k has the map omega[owners[k]]. Maps are numbered as they first occur."""

    def __init__(self, block: Block, W: np.ndarray, omega: np.ndarray, owners: np.ndarray) -> None:
        self._block, self._W, self._maps = block, W, omega[owners]
        self._members = (owners == np.arange(len(omega))[:, None]).astype(W.dtype)
        self._offsets = _times_each(block.X, omega)  # (samples, prototypes, rank)
        if len(omega) < len(W):
            self._offsets = self._offsets[:, owners]
        if block.present is None:
            self._offsets -= np.einsum("krf,kf->kr", self._maps, W)
        else:
            self._offsets -= _times_each(block.present, self._maps * W[:, None])
        self.values = np.einsum("ikr,ikr->ik", self._offsets, self._offsets)

    def gradients(self, slopes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        X, present = self._block
        pulls = self._offsets * slopes[:, :, None]
        totals = pulls.sum(axis=0)[:, :, None] if present is None else _summed_with(pulls, present)
        by_prototypes, through_prototypes = -2 * (totals * self._maps).sum(axis=1), totals * self._W[:, None]
        if len(self._members) < len(self._W):
            pulls, through_prototypes = self._members @ pulls, np.tensordot(self._members, through_prototypes, 1)
        return by_prototypes, 2 * (_summed_with(pulls, X) - through_prototypes)


def _times_each(X: np.ndarray, maps: np.ndarray) -> np.ndarray:
    """Shape (samples, maps, rank), in one product."""
    return (X @ maps.reshape(-1, X.shape[1]).T).reshape(len(X), *maps.shape[:2])


def _summed_with(pulls: np.ndarray, X: np.ndarray) -> np.ndarray:
    """Shape (maps, rank, features): the sum over samples of the outer products."""
    return (pulls.reshape(len(X), -1).T @ X).reshape(*pulls.shape[1:], -1)
