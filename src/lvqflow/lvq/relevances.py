"""A learned metric as people read it: for standardised features, so that no unit of measurement shows in it."""

import numpy as np

from lvqflow.lvq.metrics import LearnedMetric, LocalMatrices
from lvqflow.lvq.projection import with_fixed_signs

_ALL = slice(None)
_WEAK_VARIANCE = 0.05  # along an axis of standardised features
_IDLE_SHARE = 0.001


def without_idle_directions(maps: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """Maps of shape (maps, rank, features), less their part along which the data does not vary (Strickert et al. 2013).

    That part changes no distance, so training leaves it to chance. `axes` are the standardised data's, as `MainAxes`
    gives them. Weak ones go too, as long as they hardly count in any map's distances. Those of a spectrum may decide.
    """
    variances = (axes**2).sum(axis=1)
    from_each_on = np.cumsum(((maps @ axes.T) ** 2).sum(axis=1)[:, ::-1], axis=1)[:, ::-1]
    is_kept = (variances > _WEAK_VARIANCE) | (from_each_on > _IDLE_SHARE * from_each_on[:, :1]).any(axis=0)
    directions = axes[is_kept] / np.sqrt(variances[is_kept])[:, None]
    return maps @ directions.T @ directions


class Relevances:
    """Of the whole model, which for local matrices is their mean. Only `matrix` takes features^2 of memory."""

    def __init__(self, metric: LearnedMetric, variances: np.ndarray) -> None:
        self._metric, self._deviations = metric, np.sqrt(variances)
        omega = metric.pooled_omega() * self._deviations
        self._size = float(np.linalg.norm(omega)) or 1.0  # 0 if every feature is constant
        self._omega = omega / self._size

    def importances(self) -> np.ndarray:
        """The matrix's diagonal."""
        return (np.atleast_2d(self._omega) ** 2).sum(axis=0)

    def matrix(self, features: np.ndarray | slice = _ALL) -> np.ndarray:
        """Omega^T Omega, which has a trace of 1, or its part for some features."""
        omega = self._omega[..., features]
        return np.diag(omega**2) if self._is_diagonal() else omega.T @ omega

    def local_matrices(self) -> np.ndarray:
        assert isinstance(self._metric, LocalMatrices)
        omega = self._metric.unscaled_omega() * self._deviations / self._size
        return omega.transpose(0, 2, 1) @ omega

    def eigenvalues(self) -> np.ndarray:
        """One for each feature, the largest first."""
        if self._is_diagonal():
            return np.sort(self.importances())[::-1]
        values = np.linalg.svd(self._omega, compute_uv=False) ** 2
        return np.pad(values, (0, len(self._deviations) - len(values)))

    def axis_count(self) -> int:
        return min(self._omega.shape)

    def project(self, offsets: np.ndarray, count: int) -> np.ndarray:
        """Offsets from the mean, along the leading eigenvectors, each times the root of its eigenvalue."""
        Z = np.divide(offsets, self._deviations, out=np.zeros(offsets.shape), where=self._deviations > 0)
        Z[np.isnan(Z)] = 0
        if self._is_diagonal():
            leading = np.argsort(-self.importances(), kind="stable")[:count]
            return Z[:, leading] * np.abs(self._omega[leading])
        _, lengths, directions = np.linalg.svd(self._omega, full_matrices=False)
        return Z @ with_fixed_signs(directions[:count]).T * lengths[:count]

    def _is_diagonal(self) -> bool:
        return self._omega.ndim == 1
