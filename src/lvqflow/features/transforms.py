"""How a life-long learner sees the stored features: colour bins first, then the features for shape."""

import numpy as np

_FAINT_COLOUR = 0.01


def sparse(X: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """As `dense`, but all that is weak becomes 0."""
    colours, parts = _halves(X, thresholds)
    return np.hstack([np.sqrt(colours * (colours > _FAINT_COLOUR)), parts * (parts > thresholds)])


def dense(X: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    colours, parts = _halves(X, thresholds)
    return np.hstack([np.sqrt(colours), parts])


def raw(X: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    return X


def scaled_alike(X: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """In each view, the colours get length 1, and so does the rest."""
    blocks = []
    for block in _halves(X, thresholds):
        lengths = np.linalg.norm(block, axis=1, keepdims=True)
        blocks.append(block / np.where(lengths > 0, lengths, 1))
    return np.hstack(blocks)


def _halves(X: np.ndarray, thresholds: np.ndarray) -> list[np.ndarray]:
    return np.hsplit(X, [X.shape[1] - len(thresholds)])


TRANSFORMS = {"sparse": sparse, "dense": dense, "raw": raw}
