"""How a life-long learner sees the stored features: colour bins first, then one response per detector."""

import numpy as np

_FAINT_COLOUR = 0.01


def transformed(X: np.ndarray, thresholds: np.ndarray, transform: str) -> np.ndarray:
    """`raw` changes nothing, and `dense` takes the colours' square root. `sparse` also zeroes all that is weak."""
    colours, parts = np.hsplit(X, [X.shape[1] - len(thresholds)])
    if transform == "sparse":
        colours, parts = colours * (colours > _FAINT_COLOUR), parts * (parts > thresholds)
    return X if transform == "raw" else np.hstack([np.sqrt(colours), parts])
