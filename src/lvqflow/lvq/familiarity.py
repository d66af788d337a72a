"""Whether a row is like a table's training rows, and if it is not, which columns are to blame.

It asks two things: whether each value lies within its column's fences, and whether the values go together.
Neither uses the classifier's distance, which ignores most directions in which a strange row can differ.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import NamedTuple, Self

import numpy as np

from lvqflow.core.blocks import Blocks
from lvqflow.lvq.projection import MainAxes
from lvqflow.lvq.scaling import deviations, present_moments

_FAMILIAR_SHARE, _MARGIN = 0.995, 1.1  # of held-out rows: for each side's fences, and for going together
_FEW_ROWS = 6
_LEAST_REACH = 1.6  # in tails; for a bell curve that is 3.7 deviations
_TAIL, _FAR_TAIL = 0.01, 0.001
_BOUND_SHARE, _BOUND_ROWS, _BOUND_SLACK = 0.05, 5, 0.01
_MOST_AXES, _ROWS_PER_AXIS, _MOST_JOINED = 20, 10, 1000
_LEAST_NOISE, _LEAST_EXCESS = 0.01, 4.0
_MOST_BLAMED, _BLAMED_SHARE = 3, 0.7


class Strangeness(NamedTuple):
    blamed: np.ndarray  # (rows, columns); an unfamiliar row has at least one
    is_beyond: np.ndarray  # per row: a blamed value lies outside all that training saw


@dataclass(frozen=True)
class Correlations:
    """Probabilistic PCA (Tipping & Bishop 1999) of standardised columns. It is exact for rows with gaps too."""

    columns: np.ndarray
    mean: np.ndarray
    scales: np.ndarray
    loadings: np.ndarray  # (axes, columns)
    noise: float  # the variance that they leave

    @classmethod
    def of(cls, X: np.ndarray, columns: np.ndarray) -> Self:
        mean, variances = present_moments(X[:, columns])
        scales = deviations(mean, variances)
        Z = np.nan_to_num((X[:, columns] - mean) / scales)
        count = min(_MOST_AXES, len(X) // _ROWS_PER_AXIS, len(columns) - 1)
        axes = MainAxes(Z, np.ones(len(Z)), np.random.default_rng(0)).axes
        along = (axes**2).sum(axis=1)
        noise = max(float(along[count:].sum()) / (len(columns) - count), _LEAST_NOISE)
        kept = np.flatnonzero(along[:count] > noise)
        return cls(columns, mean, scales, axes[kept] * np.sqrt(1 - noise / along[kept])[:, None], noise)

    def surprises(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's squared Mahalanobis distance, in deviations above its mean; each value's, given the others."""
        Z, W = (X[:, self.columns] - self.mean) / self.scales, self.loadings
        present = ~np.isnan(Z)
        Z[~present] = 0
        along, ridge = Z @ W.T, self.noise * np.eye(len(W))
        latent = np.linalg.solve(W @ W.T + ridge, along.T).T
        if len(gapped := np.flatnonzero(~present.all(axis=1))) and len(W):
            systems = (present[gapped] @ self._products).reshape(-1, len(W), len(W)) + ridge
            latent[gapped] = np.linalg.solve(systems, along[gapped, :, None])[..., 0]
        residuals, count = (Z - latent @ W) * present, np.maximum(present.sum(axis=1), 1)
        distances = (residuals**2).sum(axis=1) / self.noise + (latent**2).sum(axis=1)
        return (distances - count) / np.sqrt(2 * count), np.abs(residuals) / self._residual_scales

    @cached_property
    def _products(self) -> np.ndarray:
        return np.einsum("af,bf->fab", self.loadings, self.loadings).reshape(len(self.columns), -1)

    @cached_property
    def _residual_scales(self) -> np.ndarray:
        W = self.loadings
        return np.sqrt(self.noise * (1 - (W * np.linalg.solve(W @ W.T + self.noise * np.eye(len(W)), W)).sum(axis=0)))


@dataclass(frozen=True)
class Familiarity:
    seen: np.ndarray  # (2, columns): the lowest and the highest training value
    fences: np.ndarray  # the same shape; infinite where a column has none
    correlations: Correlations | None = None
    most_surprise: float = np.inf

    def judge(self, X: np.ndarray) -> Strangeness:
        blamed = (self.fences[0] > X) | (self.fences[1] < X)
        if self.correlations:
            rows = np.flatnonzero(~blamed.any(axis=1))
            of_rows, of_values = self.correlations.surprises(X[rows])
            rows, of_values = rows[of_rows > self.most_surprise], of_values[of_rows > self.most_surprise]
            worst = np.argsort(-of_values, axis=1, kind="stable")[:, :_MOST_BLAMED]
            sizes = np.take_along_axis(of_values, worst, axis=1)
            blamed[rows[:, None], self.correlations.columns[worst]] = sizes >= _BLAMED_SHARE * sizes[:, :1]
        return Strangeness(blamed, (blamed & ((self.seen[0] > X) | (self.seen[1] < X))).any(axis=1))


def fit_familiarity(
    X: Blocks, sample: np.ndarray, folds: Sequence[np.ndarray], categorical: Sequence[int]
) -> Familiarity:
    """`sample` has some or all of the rows of X, and each of the `folds` says which of them it holds out."""
    seen = reduce(lambda a, b: _extremes(np.vstack([a, b])), X.each(_extremes)).astype(float)
    sample = sample.astype(float)
    sample[:, list(categorical)] = np.nan
    folds = [held_out for held_out in folds if held_out.any() and not held_out.all()]

    def limit(of_held_out: Callable[[np.ndarray, np.ndarray], np.ndarray], least: float) -> np.ndarray:
        """The function's last axis runs over the held-out rows."""
        if not folds:
            return np.array([least])
        values = np.concatenate([of_held_out(sample[~held_out], sample[held_out]) for held_out in folds], axis=-1)
        margin = _MARGIN + _FEW_ROWS / len(sample)  # a few rows show little of their tails
        return np.maximum(least, margin * np.quantile(values, _FAMILIAR_SHARE, -1, method="higher", keepdims=True))

    reaches = limit(lambda known, new: _Tails.of(known).reaches(new), _LEAST_REACH)
    found = Familiarity(seen, _Tails.of(sample).fences(reaches, seen))
    graded = np.flatnonzero((np.diff(np.sort(sample, axis=0), axis=0) > 0).sum(axis=0) > 1)  # with over two values
    if len(graded) < 2 or len(sample) < 2 * _ROWS_PER_AXIS or not folds:
        return found
    columns = np.unique(graded[np.linspace(0, len(graded) - 1, _MOST_JOINED).astype(int)])
    sample = np.clip(sample, *found.fences)  # one wild value must not set a column's scale
    most = limit(lambda known, new: Correlations.of(known, columns).surprises(new)[0], _LEAST_EXCESS)
    return replace(found, correlations=Correlations.of(sample, columns), most_surprise=most.item())


def _extremes(X: np.ndarray) -> np.ndarray:
    return np.array([np.fmin.reduce(X), np.fmax.reduce(X)])


@dataclass(frozen=True)
class _Tails:
    """A tail runs from the median to the outermost 1% of the values. Arrays of two rows have the lower side first.

    In a column of positive values the lower tail is a ratio, since a fence below 0 would let any smaller unit pass.
    """

    median: np.ndarray
    lengths: np.ndarray  # NaN for a constant column
    is_positive: np.ndarray
    is_bounded: np.ndarray  # many rows have the very lowest or highest value, as with a count of 0 or a score of 10

    @classmethod
    def of(cls, X: np.ndarray) -> Self:
        in_order, counts = np.sort(X, axis=0), np.count_nonzero(~np.isnan(X), axis=0)

        def from_both_ends(share: float, least_rank: int = 0) -> np.ndarray:
            last = np.maximum(counts - 1, 0)
            ranks = np.minimum(np.maximum(share * last, least_rank), last // 2).astype(int)
            return np.take_along_axis(in_order, np.array([ranks, last - ranks]), axis=0)

        ends, median = from_both_ends(0), from_both_ends(0.5).mean(axis=0)
        near, far = from_both_ends(_TAIL), from_both_ends(_FAR_TAIL, least_rank=2)
        is_positive = np.minimum(near[0], far[0]) > 0

        def up_to(values: np.ndarray) -> np.ndarray:
            return np.array([_below(values[0], median, is_positive), values[1] - median])

        lengths = np.maximum(up_to(near), up_to(far) / 2)
        for further in (ends, 2 * median - ends[::-1]):  # for a side without a tail: all of it, or the other's mirror
            lengths = np.where(lengths > 0, lengths, up_to(further))
        at_ends = np.array([np.count_nonzero(end == X, axis=0) for end in ends])
        is_bounded = at_ends >= np.maximum(_BOUND_SHARE * counts, _BOUND_ROWS)
        return cls(median, np.where(ends[0] < ends[1], lengths, np.nan), is_positive, is_bounded)

    def reaches(self, X: np.ndarray) -> np.ndarray:
        """For each side and row, how many tails its outermost value lies from the median."""
        with np.errstate(invalid="ignore"):
            reaches = np.array([_below(X, self.median, self.is_positive), X - self.median]) / self.lengths[:, None]
        return np.nan_to_num(reaches, posinf=0).max(axis=2)  # a 0 among positive values is strange at any reach

    def fences(self, reaches: np.ndarray, seen: np.ndarray) -> np.ndarray:
        below, above = reaches * self.lengths
        lower = np.where(self.is_positive, self.median * np.exp(-np.abs(below)), self.median - below)
        bounds = seen + _BOUND_SLACK * (seen[1] - seen[0]) * np.array([[-1], [1]])
        fences = np.where(self.is_bounded, bounds, [lower, self.median + above])
        return np.where(np.isnan(self.lengths), [[-np.inf], [np.inf]], fences)


def _below(values: np.ndarray, median: np.ndarray, is_positive: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(is_positive, np.log(median / np.maximum(values, 0)), median - values)
