"""From a feature table to the Gram matrix that its splits and classifiers share."""

from dataclasses import dataclass

import numpy as np

from lvqflow.formats.feature_table import read_features, read_shape
from lvqflow.learners.gram import gram_is_smaller, gram_matrix, resolves_distances
from lvqflow.store import work_files


@dataclass(frozen=True)
class SharedGram:
    matrix: np.ndarray | None  # None if the table itself is smaller, or more exact


def make_gram(table: str, gram: str) -> None:
    matrix = gram_matrix(read_features(table)) if gram_is_smaller(*read_shape(table)) else None
    if matrix is not None and not resolves_distances(matrix):
        matrix = None
    work_files.write(gram, SharedGram(matrix))


def read_gram(path: str) -> np.ndarray | None:
    """An empty path stands for a job that is given none."""
    return work_files.read(path, SharedGram).matrix if path else None
