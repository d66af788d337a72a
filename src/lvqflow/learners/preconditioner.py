"""A change of variables for a matrix, under which correlated features look independent to L-BFGS.

It changes the way to the minimum, and not the cost. Without it the solver crawls on spectra and the like.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

_MOST_AXES = 64
_LEAST_VARIANCE = 0.1  # of standardised features; along weaker axes the penalty sets the curvature


@dataclass(frozen=True)
class Preconditioner:
    """Omega's rows times (covariance + floor)^(-1/2). Past the leading axes, the variances are taken as 0."""

    directions: np.ndarray  # orthonormal rows
    factors: np.ndarray  # along them
    factor_elsewhere: float

    @classmethod
    def of(cls, axes: np.ndarray, stretches: np.ndarray) -> Self:
        """From the main axes of stretched features. The stretches are taken out, or it would undo them."""
        _, deviations, directions = np.linalg.svd(axes[: _MOST_AXES + 1] / stretches, full_matrices=False)
        variances = deviations[:_MOST_AXES] ** 2
        floor = _LEAST_VARIANCE + np.sum(deviations[_MOST_AXES:] ** 2)
        return cls(directions[:_MOST_AXES], (variances + floor) ** -0.5, floor**-0.5)

    def __call__(self, omega: np.ndarray) -> np.ndarray:
        """It is symmetric, so it serves for steps and for gradients."""
        along = omega @ self.directions.T * (self.factors - self.factor_elsewhere)
        return self.factor_elsewhere * omega + along @ self.directions
