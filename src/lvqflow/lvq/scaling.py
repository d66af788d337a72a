"""The features' means and scales, over the values that are present."""

from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

from lvqflow.core.blocks import Blocks, Table

_ROWS_AT_ONCE = 256  # in float64
_ROUNDING = 1e-12  # a deviation below this share of the mean is that of a constant
_DROWNED_BELOW = 0.1  # of the largest deviation
_FEW_FEATURES = 10


def has_missing(X: np.ndarray) -> bool:
    return bool(X.size and np.isnan(X.min()))


@dataclass(frozen=True)
class Moments:
    """Of weighted rows."""

    weight: float
    mean: np.ndarray
    variances: np.ndarray
    weight_present: np.ndarray | None = None  # per feature, if a value is missing

    def with_those_of(self, other: "Moments") -> "Moments":
        """The moments of both sets of rows (Chan, Golub & LeVeque 1979)."""
        present, share = None, other.weight / (self.weight + other.weight)
        if self.weight_present is not None or other.weight_present is not None:
            present = self._present() + other._present()
            share = other._present() / np.where(other._present() > 0, present, 1)
        shift = other.mean - self.mean
        variances = (1 - share) * self.variances + share * other.variances + share * (1 - share) * shift**2
        return Moments(self.weight + other.weight, self.mean + share * shift, variances, present)

    def _present(self) -> np.ndarray:
        return np.full(len(self.mean), self.weight) if self.weight_present is None else self.weight_present


def weighted_moments(X: Blocks, weights: np.ndarray) -> Moments:
    return reduce(Moments.with_those_of, X.each(_moments_of_block, weights))


def _moments_of_block(X: np.ndarray, weights: np.ndarray) -> Moments:
    return reduce(Moments.with_those_of, map(_moments_of_rows, _parts(X), _parts(weights)))


def _moments_of_rows(X: np.ndarray, weights: np.ndarray) -> Moments:
    if not has_missing(X):
        mean = weights @ X / weights.sum()
        return Moments(float(weights.sum()), mean, weights @ (X - mean) ** 2 / weights.sum())
    missing = np.isnan(X)
    present = weights @ ~missing
    divisor = np.where(present > 0, present, 1)
    mean = weights @ np.where(missing, 0, X) / divisor
    return Moments(float(weights.sum()), mean, weights @ np.where(missing, 0, X - mean) ** 2 / divisor, present)


def present_mean(X: Table) -> np.ndarray:
    """Each feature's mean over the values that are present, or 0 without any. X is not copied."""
    sums, counts = Blocks.of(X).sum(_present_sums)
    return sums / np.maximum(counts, 1)


def present_moments(X: Table) -> tuple[np.ndarray, np.ndarray]:
    """That mean, and the variance about it."""
    sums, counts = Blocks.of(X).sum(_present_sums)
    mean = sums / np.maximum(counts, 1)
    [squares] = Blocks.of(X).sum(partial(_present_squares, mean))
    return mean, squares / np.maximum(counts, 1)


def mean_imputed(X: np.ndarray, mean: np.ndarray | None = None) -> np.ndarray:
    """By default, its own mean."""
    if not has_missing(X):
        return X
    if mean is None:
        mean = present_mean(X)
    return np.where(np.isnan(X), mean.astype(X.dtype), X)


def _present_sums(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """With the counts."""
    sums, counts = np.zeros(X.shape[1]), np.full(X.shape[1], len(X))
    for part in _parts(X):
        if has_missing(part):
            counts -= np.isnan(part).sum(axis=0)
            part = np.where(np.isnan(part), 0, part)
        sums += part.sum(axis=0, dtype=float)
    return sums, counts


def _present_squares(mean: np.ndarray, X: np.ndarray) -> tuple[np.ndarray]:
    squares = np.zeros(X.shape[1])
    for part in _parts(X):
        offsets = part - mean
        offsets *= offsets
        squares += np.nansum(offsets, axis=0) if has_missing(part) else offsets.sum(axis=0)
    return (squares,)


def _parts(X: np.ndarray) -> list[np.ndarray]:
    return [X[first : first + _ROWS_AT_ONCE] for first in range(0, len(X), _ROWS_AT_ONCE)]


def varies(mean: np.ndarray, variances: np.ndarray) -> np.ndarray:
    return np.sqrt(variances) > _ROUNDING * np.abs(mean)


def deviations(mean: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Standard deviations, and 1 for constant features."""
    return np.where(varies(mean, variances), np.sqrt(variances), 1)


def rows_at_unit_length(X: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(X, axis=1, keepdims=True)
    return X / np.where(lengths > 0, lengths, 1)


def softened_deviations(variances: np.ndarray) -> np.ndarray:
    """Softened by the median, so that almost constant features are not blown up."""
    varying = variances[variances > 0]
    return np.sqrt(variances + np.median(varying)) if len(varying) else np.ones_like(variances)


def few_features_dominate(mean: np.ndarray, variances: np.ndarray) -> bool:
    """Whether many features hardly count in a distance. Rare pixels or bins among many of one unit are no such case."""
    varying = variances[varies(mean, variances)]
    if len(varying) < 2:
        return False
    shares = varying / varying.max()
    if shares.sum() ** 2 / (shares**2).sum() < _FEW_FEATURES:  # how many features really count
        return bool(np.mean(shares < _DROWNED_BELOW**2) >= 1 / 4)
    return bool(np.mean(shares < _DROWNED_BELOW**4) >= 1 / 2)
