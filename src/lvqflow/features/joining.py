"""Putting features of different kinds side by side."""

import numpy as np


def at_unit_length(vectors: np.ndarray) -> np.ndarray:
    """One vector, or each row. So no part of a joined vector outweighs another, and nothing is learned to that end."""
    if vectors.ndim == 2:
        return np.array([at_unit_length(vector) for vector in vectors])
    length = np.linalg.norm(vectors)
    if length > 0:
        vectors = vectors / length
    return vectors.astype(np.float32)
