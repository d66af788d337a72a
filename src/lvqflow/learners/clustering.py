"""K-means within a class, for its prototypes' start."""

import numpy as np

_ROUNDS = 10
_SPREAD_STARTS = 3
_MOST_TIGHTENING = 30
_CLEARLY_TIGHTER = 0.8  # as a share of the summed squared distances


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
    X: np.ndarray, y: np.ndarray, weights: np.ndarray, W: np.ndarray, prototype_classes: np.ndarray
) -> float:
    """How many times closer the samples lie to their class's nearest prototype than to its prototypes' mean.

    Gaussians that are not narrower by as much would blur the clusters that k-means found.
    """
    to_mean = to_nearest = 0.0
    for c in np.unique(y):
        centre = W[prototype_classes == c].mean(axis=0)
        own, offsets = X[y == c] - centre, W[prototype_classes == c] - centre
        lengths = np.einsum("ij,ij->i", own, own)
        to_mean += weights[y == c] @ lengths
        to_nearest += weights[y == c] @ (lengths + ((offsets**2).sum(axis=1) - 2 * own @ offsets.T).min(axis=1))
    if to_mean == 0:
        return 1
    return float(np.sqrt(to_mean / max(to_nearest, to_mean / _MOST_TIGHTENING**2)))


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
