"""Solving for the sharpness of a softmax, which is the inverse of its temperature."""

from collections.abc import Callable

import numpy as np


def sharpness_at_root(rising: Callable[[float], float], log_range: tuple[float, float], tolerance: float) -> float:
    """`rising` is a function of the sharpness's logarithm. If it has no root in the range, the nearer end is taken."""
    from scipy.optimize import brentq  # only here, since planning imports this file

    low, high = log_range
    if rising(low) >= 0:
        return float(np.exp(low))
    if rising(high) <= 0:
        return float(np.exp(high))
    return float(np.exp(brentq(rising, low, high, xtol=tolerance)))
