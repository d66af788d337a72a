"""How a life-long learner sees the stored features: colour bins first, then one response per detector."""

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


def _halves(X: np.ndarray, thresholds: np.ndarray) -> list[np.ndarray]:
    return np.hsplit(X, [X.shape[1] - len(thresholds)])


TRANSFORMS = {"sparse": sparse, "dense": dense, "raw": raw}
