"""Where prototypes and metrics start."""

import numpy as np

_KMEANS_ROUNDS = 10
_POWER_ROUNDS = 3
_MOST_SAMPLES_FOR_AXES = 2000


def centres(X: np.ndarray, weights: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """The weighted mean of X, or `count` k-means centres.

    A random partition starts k-means, because in many dimensions centres that start on samples stay there.
    """
    mean = weights.astype(X.dtype) @ X / X.dtype.type(weights.sum())
    if count == 1:
        return mean[None]
    X = X - mean
    offsets = np.zeros((count, X.shape[1]), X.dtype)
    nearest = rng.permutation(len(X)) % count
    for _ in range(_KMEANS_ROUNDS):
        members = ((nearest == np.arange(count)[:, None]) * weights).astype(X.dtype)
        used = members.any(axis=1)
        offsets[used] = members[used] @ X / members[used].sum(axis=1, keepdims=True)
        nearest = np.argmin((offsets**2).sum(axis=1) - 2 * X @ offsets.T, axis=1)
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
    for _ in range(_KMEANS_ROUNDS):
        members = (nearest == np.arange(count)[:, None]) * weights
        used = members.any(axis=1)
        coefficients[used] = members[used] / members[used].sum(axis=1, keepdims=True)
        products = own @ coefficients.T
        nearest = np.argmin((coefficients.T * products).sum(axis=0) - 2 * products, axis=1)
    return coefficients


def feature_scales(variances: np.ndarray) -> np.ndarray:
    """Standard deviations, softened by the median so that almost constant features are not blown up."""
    varying = variances[variances > 0]
    return np.sqrt(variances + np.median(varying)) if len(varying) else np.ones_like(variances)


def projection(X: np.ndarray, prototypes: np.ndarray, rank: int, rng: np.random.Generator) -> np.ndarray:
    """Orthonormal rows that span the differences between prototypes first, then the data's main axes."""
    if rank >= X.shape[1]:
        return np.eye(X.shape[1], dtype=X.dtype)
    sample = X[rng.permutation(len(X))[:_MOST_SAMPLES_FOR_AXES]]
    sample -= sample.mean(axis=0)
    axes = rng.standard_normal((X.shape[1], rank)).astype(X.dtype)
    for _ in range(_POWER_ROUNDS):
        axes = np.linalg.qr(sample.T @ (sample @ axes))[0]
    between = np.linalg.svd(prototypes - prototypes.mean(axis=0), full_matrices=False)[2][: len(prototypes) - 1]
    return np.ascontiguousarray(np.linalg.qr(np.hstack([between.T, axes]))[0][:, :rank].T)
