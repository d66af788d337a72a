"""Where a model starts, for any solver: its data's moments, its prototypes and its features' scales.

A class starts by k-means. In a stream of small batches, its first samples are clustered as they come. Each becomes a
centre, and the two centres that lose least by it are merged (Ward's criterion). `model.founders` counts the samples
behind each prototype. It is infinite for one that is settled.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from lvqflow.core.blocks import SMALL_VALUES, Blocks
from lvqflow.lvq.prototypes import PrototypeModel
from lvqflow.lvq.scaling import Moments, deviations, has_missing, mean_imputed, softened_deviations, weighted_moments

_ENOUGH_FOR_K_MEANS = 4  # samples per prototype
_SETTLED_AFTER = 20  # samples per prototype
_ROUNDS = 10
_SPREAD_STARTS = 3
_MOST_TIGHTENING = 30
_CLEARLY_TIGHTER = 0.8  # as a share of the summed squared distances


class Training(NamedTuple):
    """What a solver is given."""

    X: Blocks  # or its Gram matrix
    y: np.ndarray
    weights: np.ndarray
    counts: np.ndarray  # class c gets counts[c] prototypes
    rng: np.random.Generator
    initial: np.ndarray | None = None  # the prototypes, class by class


def begin(X: Blocks, counts: np.ndarray, initial: np.ndarray | None) -> PrototypeModel:
    """A model that has seen nothing. It has prototypes only if `initial` gives them, class by class."""
    n_features = X.shape[1]
    if initial is None:
        prototypes, classes = np.empty((0, n_features), X.dtype), np.empty(0, np.int64)
    else:
        prototypes, classes = np.array(initial, X.dtype, order="C"), np.repeat(np.arange(len(counts)), counts)
    return PrototypeModel(
        len(counts), prototypes, classes, weight_seen=0.0, mean=np.zeros(n_features), variances=np.zeros(n_features)
    )


def take_in(model: PrototypeModel, training: Training, standardise: bool) -> None:
    """Update the moments, and give each new class its prototypes."""
    X, y, weights, counts, rng, _ = training
    unseen = _never_present(model)
    update_moments(model, X, weights)
    if unseen.any():  # the prototypes have only had a placeholder there
        model.prototypes = np.where(unseen, model.mean.astype(X.dtype), model.prototypes)
    for c in np.setdiff1d(y, model.prototype_classes):
        own, own_weights = _class_rows(X, np.flatnonzero(y == c), weights, counts[c], rng)
        own = filled(own, own_weights, model.mean)
        scales = feature_scales(model, standardise) if standardise else X.dtype.type(1)
        own /= scales
        added = centres(own, own_weights, counts[c], rng, also_spread=len(X) >= X.shape[1]) * scales
        model.prototypes = np.vstack([model.prototypes, added])
        model.prototype_classes = np.append(model.prototype_classes, np.full(counts[c], c))


def _class_rows(
    X: Blocks, rows: np.ndarray, weights: np.ndarray, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """With their weights. For a class that is too large, its mean stands in, or for k-means a sample of its rows."""
    most = max(SMALL_VALUES // X.shape[1], _SETTLED_AFTER * count)
    if len(rows) > most and count == 1:
        own = weighted_moments(X.take(rows), weights[rows])
        mean = own.mean if own.weight_present is None else np.where(own.weight_present > 0, own.mean, np.nan)
        return mean[None].astype(X.dtype), np.ones(1)
    if len(rows) > most:
        rows = np.sort(rng.choice(rows, most, replace=False))
    return X[rows], weights[rows]


def feature_scales(model: PrototypeModel, standardise: bool) -> np.ndarray:
    """A learned metric needs scales of some kind, so without standardising it gets softened ones."""
    scales = deviations(model.mean, model.variances) if standardise else softened_deviations(model.variances)
    return scales.astype(model.prototypes.dtype)


def _never_present(model: PrototypeModel) -> np.ndarray:
    if model.weight_present is None:
        return np.zeros(len(model.mean), bool)
    return model.weight_present == 0


def update_moments(model: PrototypeModel, X: Blocks, weights: np.ndarray) -> None:
    so_far = Moments(model.weight_seen, model.mean, model.variances, model.weight_present)
    now = so_far.with_those_of(weighted_moments(X, weights))
    model.weight_seen, model.mean, model.variances = now.weight, now.mean, now.variances
    model.weight_present = now.weight_present


def filled(X: np.ndarray, weights: np.ndarray, fallback: np.ndarray) -> np.ndarray:
    """A missing value becomes its feature's mean, or without one the fallback's entry. Only starts use this."""
    if not has_missing(X):
        return X
    missing = np.isnan(X)
    weight = weights @ ~missing
    mean = np.divide(weights @ np.where(missing, 0, X), weight, out=fallback.copy(), where=weight > 0)
    return mean_imputed(X, mean)


def found_prototypes(model: PrototypeModel, X: Blocks, y: np.ndarray, known: int, scales: np.ndarray) -> None:
    """The prototypes from number `known` on are new with this batch. Distances are measured in units of `scales`."""
    founders = np.full(len(model.prototypes), np.inf)
    if model.founders is not None:
        founders[:known] = model.founders
    for c in np.unique(model.prototype_classes[known:]):
        own = model.prototype_classes == c
        if np.sum(y == c) < _ENOUGH_FOR_K_MEANS * own.sum():
            founders[own] = 0
    for c in np.intersect1d(y, model.prototype_classes[np.isfinite(founders)]):
        own = model.prototype_classes == c
        centres, sizes = (model.prototypes[own] - model.mean) / scales, founders[own]
        wanted = int(_SETTLED_AFTER * len(sizes) - sizes.sum())
        samples = X[np.flatnonzero(y == c)[:wanted]]
        for x in filled(samples, np.ones(len(samples)), model.prototypes[own].mean(axis=0, dtype=float)):
            _absorb(centres, sizes, (x - model.mean) / scales)
        model.prototypes = model.prototypes.copy()  # a user may hold the earlier ones
        model.prototypes[own] = model.mean + centres * scales
        founders[own] = np.inf if len(samples) == wanted else sizes
    model.founders = founders if np.isfinite(founders).any() else None


def _absorb(centres: np.ndarray, sizes: np.ndarray, x: np.ndarray) -> None:
    if sizes.min() == 0:
        spare = np.argmin(sizes)
        centres[spare], sizes[spare] = x, 1
        return
    points, masses = np.vstack([centres, x]), np.append(sizes, 1)
    lengths = (points**2).sum(axis=1)
    losses = (lengths[:, None] - 2 * points @ points.T + lengths) / (1 / masses[:, None] + 1 / masses)
    np.fill_diagonal(losses, np.inf)
    kept, merged = sorted(divmod(int(np.argmin(losses)), len(points)))
    centres[kept] = np.average(points[[kept, merged]], axis=0, weights=masses[[kept, merged]])
    sizes[kept] += masses[merged]
    if merged < len(centres):
        centres[merged], sizes[merged] = x, 1


def centres(X: np.ndarray, weights: np.ndarray, count: int, rng: np.random.Generator, also_spread: bool) -> np.ndarray:
    """The weighted mean of X, or `count` k-means centres.

    A random partition starts k-means, because in many dimensions centres that start on samples stay there. In few,
    it misses clusters. So `also_spread` tries k-means++ as well, and takes it where it is clearly better.
    """
    mean = weights.astype(X.dtype) @ X / X.dtype.type(weights.sum())
    if count == 1:
        return mean[None]
    X = X - mean
    offsets, scatter = _k_means(X, weights, count, rng.permutation(len(X)) % count)
    if also_spread:
        to_beat = _CLEARLY_TIGHTER * scatter
        for own_rng in rng.spawn(_SPREAD_STARTS):  # which leaves the later shuffles as they are
            candidate, scatter = _k_means(X, weights, count, _spread_partition(X, weights, count, own_rng))
            if scatter < to_beat:
                offsets, to_beat = candidate, scatter
    return mean + offsets


def centres_on_gram(
    gram: np.ndarray, rows: np.ndarray, weights: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """The same centres for these rows of a Gram matrix, as weights on the rows."""
    coefficients = np.tile(weights / weights.sum(), (count, 1))
    if count == 1:
        return coefficients
    own = gram[np.ix_(rows, rows)].astype(float)
    nearest = rng.permutation(len(rows)) % count
    for _ in range(_ROUNDS):
        members = (nearest == np.arange(count)[:, None]) * weights
        used = members.any(axis=1)
        coefficients[used] = members[used] / members[used].sum(axis=1, keepdims=True)
        products = own @ coefficients.T
        nearest = np.argmin((coefficients.T * products).sum(axis=0) - 2 * products, axis=1)
    return coefficients


def tightening(
    X: Blocks, y: np.ndarray, weights: np.ndarray, W: np.ndarray, prototype_classes: np.ndarray, rows: np.ndarray
) -> float:
    """How many times closer the samples lie to their class's nearest prototype than to its prototypes' mean.

    It measures along `rows`. Gaussians that are not narrower by as much would blur the clusters that k-means found.
    """
    to_mean, to_nearest = X.sum(partial(_scatters, W @ rows.T, prototype_classes, rows.astype(X.dtype)), y, weights)
    if to_mean == 0:
        return 1
    return float(np.sqrt(to_mean / max(to_nearest, to_mean / _MOST_TIGHTENING**2)))


def _scatters(
    W: np.ndarray, prototype_classes: np.ndarray, rows: np.ndarray, X: np.ndarray, y: np.ndarray, weights: np.ndarray
) -> tuple[float, float]:
    X, to_mean, to_nearest = X @ rows.T, 0.0, 0.0
    for c in np.unique(y):
        centre = W[prototype_classes == c].mean(axis=0)
        own, offsets = X[y == c] - centre, W[prototype_classes == c] - centre
        lengths = np.einsum("ij,ij->i", own, own)
        to_mean += weights[y == c] @ lengths
        to_nearest += weights[y == c] @ (lengths + ((offsets**2).sum(axis=1) - 2 * own @ offsets.T).min(axis=1))
    return to_mean, to_nearest


def _k_means(X: np.ndarray, weights: np.ndarray, count: int, nearest: np.ndarray) -> tuple[np.ndarray, float]:
    """From a partition of centred samples to the centres, and the samples' summed squared distances to them."""
    offsets = np.zeros((count, X.shape[1]), X.dtype)
    for _ in range(_ROUNDS):
        members = ((nearest == np.arange(count)[:, None]) * weights).astype(X.dtype)
        used = members.any(axis=1)
        offsets[used] = members[used] @ X / members[used].sum(axis=1, keepdims=True)
        before, nearest = nearest, np.argmin((offsets**2).sum(axis=1) - 2 * (X @ offsets.T), axis=1)
        if np.array_equal(nearest, before):
            break
    residuals = X - offsets[nearest]
    return offsets, float(weights @ np.einsum("ij,ij->i", residuals, residuals))


def _spread_partition(X: np.ndarray, weights: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Greedy k-means++: each seed is the best of a few samples, drawn by their distance from the seeds so far."""
    lengths, draws = np.einsum("ij,ij->i", X, X), 2 + int(np.log(count))
    nearest, least, chances = np.zeros(len(X), np.int64), np.full(len(X), np.inf), weights
    for seed in range(count):
        if not chances.any():  # there are fewer distinct samples than seeds
            break
        drawn = rng.choice(len(X), draws if seed else 1, p=chances / chances.sum())
        distances = np.maximum(lengths[drawn, None] - 2 * (X[drawn] @ X.T) + lengths, 0)
        best = distances[np.argmin(np.minimum(distances, least) @ weights)]
        nearest[best < least] = seed
        least = np.minimum(least, best)
        chances = weights * least
    return nearest
