"""A trained set of labelled prototypes, and how it classifies."""

from dataclasses import dataclass, field

import numpy as np

_BLOCK_VALUES = 1 << 22


@dataclass
class PrototypeModel:
    """Classes are the numbers 0 to n_classes - 1. The field names are part of the model file format."""

    n_classes: int
    prototypes: np.ndarray  # (prototypes, features)
    prototype_classes: np.ndarray  # (prototypes,)
    # Weighted moments of all training data so far. They set the scale of the softness.
    weight_seen: float
    mean: np.ndarray
    variances: np.ndarray
    samples_presented: int = 0
    softness: float | None = None  # RSLVQ's absolute variance
    omega: np.ndarray | None = None  # acts on scaled features: (features,) if diagonal, or (rank, features)
    feature_scales: np.ndarray | None = None
    learning_curve: list[float] = field(default_factory=list)
    diverged: bool = False

    def metric(self) -> np.ndarray | None:
        """Omega for unscaled features, with a sum of squares of 1, or None if distances are Euclidean."""
        if self.omega is None:
            return None
        omega = self.omega / self.feature_scales
        return omega / np.linalg.norm(omega)

    def project(self, X: np.ndarray) -> np.ndarray:
        """Map X to the space in which the model's distances are Euclidean."""
        metric = self.metric()
        return X if metric is None else X * metric if metric.ndim == 1 else X @ metric.T

    def distances(self, X: np.ndarray) -> np.ndarray:
        """Squared distances of shape (samples, prototypes)."""
        # Centred and in float64, since the expansion of |x - w|^2 cancels badly far from the origin.
        W = self.project(self.prototypes - self.mean)
        distances = np.empty((len(X), len(W)))
        rows = max(1, _BLOCK_VALUES // X.shape[1])
        for start in range(0, len(X), rows):
            block = self.project(X[start : start + rows] - self.mean)
            lengths = np.einsum("ij,ij->i", block, block)[:, None]
            distances[start : start + rows] = lengths - 2 * block @ W.T + (W**2).sum(axis=1)
        return np.maximum(distances, 0)

    def scores(self, X: np.ndarray) -> np.ndarray:
        """Shape (samples, classes), highest for the predicted class.

        RSLVQ gives log probabilities (eq. 3, summed over a class). The others give the margin
        (d_other - d_class) / (d_other + d_class), from the nearest prototype of the class and of any other.
        """
        distances = self.distances(X)
        by_class = [distances[:, self.prototype_classes == c] for c in range(self.n_classes)]
        if self.softness is not None:
            logs = np.column_stack([np.logaddexp.reduce(d / (-2 * self.softness), axis=1) for d in by_class])
            logs -= logs.max(axis=1, keepdims=True)
            return logs - np.logaddexp.reduce(logs, axis=1, keepdims=True)
        own = np.column_stack([d.min(axis=1, initial=np.inf) for d in by_class])
        ranked = np.sort(np.column_stack([own, np.full(len(own), np.inf)]), axis=1)
        other = np.where(own == ranked[:, :1], ranked[:, 1:2], ranked[:, :1])
        with np.errstate(invalid="ignore"):  # a class without prototypes is infinitely far away
            margins = (other - own) / (other + own)
        return np.where(np.isnan(margins), 1.0 * (other > own) - (other < own), margins)

    def confidences(self, X: np.ndarray) -> np.ndarray:
        """The scores, as probabilities where the model has them."""
        return self.scores(X) if self.softness is None else np.exp(self.scores(X))

    def evidence(self, x: np.ndarray, winner: int, rival: int) -> np.ndarray:
        """Each feature's share of the distance to the rival's nearest prototype minus that to the winner's."""
        distances = self.distances(x[None])[0]
        near, far = (
            self.prototypes[np.argmin(np.where(self.prototype_classes == c, distances, np.inf))]
            for c in (winner, rival)
        )
        direction, metric = near - far, self.metric()
        if metric is not None:
            direction = metric**2 * direction if metric.ndim == 1 else metric.T @ (metric @ direction)
        return direction * (2 * x - near - far)
