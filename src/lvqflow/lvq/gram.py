"""Samples by their inner products alone. Euclidean learners need no more, and with few samples that is less work."""

import math
from itertools import pairwise

import numpy as np

from lvqflow.core.blocks import SMALL_VALUES, Blocks, Table
from lvqflow.lvq.scaling import present_mean

MOST_SAMPLES_FOR_GRAM = 14_000  # 1.6 GB in float64
_BLOCK_COLUMNS = 2048
_ROUNDING = 1e-14  # of a product, as a share of the samples' squared length
_LEAST_DISTANCE = 1e-10  # squared, and as the same share


def gram_is_smaller(samples: int, features: int) -> bool:
    return samples < features and samples <= MOST_SAMPLES_FOR_GRAM


def gram_matrix(X: Table) -> np.ndarray:
    """X X^T. It is not centred, so an entry depends on its two rows alone, and in float64, so that it can be later."""
    gram, count = np.zeros((len(X), len(X))), math.ceil(X.size / SMALL_VALUES)
    parts = [slice(*ends) for ends in pairwise(len(X) * number // count for number in range(count + 1))]
    for number, rows in enumerate(parts):
        own = X[rows]
        for others in parts[number:]:
            theirs = own if others is rows else X[others]
            for first in range(0, X.shape[1], _BLOCK_COLUMNS):
                left = own[:, first : first + _BLOCK_COLUMNS].astype(float)
                right = left if others is rows else theirs[:, first : first + _BLOCK_COLUMNS].astype(float)
                gram[rows, others] += left @ right.T
            gram[others, rows] = gram[rows, others].T
    return gram


def resolves_distances(gram: np.ndarray) -> bool:
    """False if the typical distance between samples drowns in the rounding of the largest products."""
    lengths = gram.diagonal()
    to_the_next_row = lengths[:-1] + lengths[1:] - 2 * gram.diagonal(1)
    return bool(np.median(to_the_next_row) > _LEAST_DISTANCE * lengths.max())


def centred_on(gram: np.ndarray, train: np.ndarray, test: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The products of samples from which the mean of the training rows is taken.

    Returns the training rows' Gram matrix, and the test rows as a model that was fitted on it takes them: each
    one's products with the training rows, and then with itself.
    """
    own, queries = _part(gram, train, train), _part(gram, test, train)
    with_mean, queries_with_mean = own.mean(axis=1), queries.mean(axis=1)
    mean_length, noise = with_mean.mean(), _ROUNDING * own.diagonal().mean()
    own -= with_mean[:, None]
    own -= with_mean - mean_length
    queries -= queries_with_mean[:, None] + (with_mean - mean_length)
    if own.diagonal().mean() <= noise:  # all training samples are alike
        own[:], queries[:] = 0, 0
    return own, np.column_stack([queries, gram[test, test] - 2 * queries_with_mean + mean_length])


def centred_products(X: Table, new: np.ndarray) -> np.ndarray:
    """Rows that are not in the Gram matrix, as `centred_on` gives test rows. X holds the training rows."""
    X, queries = Blocks.of(X), np.empty((len(new), len(X) + 1))
    mean = present_mean(X)
    offsets = new - mean
    for rows in X.slices:
        queries[:, rows] = offsets @ (X[rows] - mean).T
    queries[:, -1] = np.einsum("ij,ij->i", offsets, offsets)
    return queries


def _part(gram: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Row by row, which is quicker than `np.ix_` and needs no copy in between."""
    part = np.empty((len(rows), len(columns)), gram.dtype)
    for target, row in zip(part, rows, strict=True):
        gram[row].take(columns, out=target, mode="wrap")
    return part


def as_queries(centred: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Training rows in the form in which `centred_on` gives test rows."""
    return np.column_stack([centred[rows], centred.diagonal()[rows]])
