"""A model of principal components, which takes the features themselves."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from lvqflow.core.model import Model, StorableModel, to_nearest
from lvqflow.learners.projection import Projection

_STEP = 1e-3  # of the sample's length


@dataclass
class ReducedModel(StorableModel):
    """It can be stored, and explain itself, if the inner model can."""

    projection: Projection
    inner: Model

    def __post_init__(self) -> None:
        self.mean, self.diverged, self.unfinished = self.projection.mean, self.inner.diverged, self.inner.unfinished

    def scores(self, X: np.ndarray) -> np.ndarray:
        return self.inner.scores(self.projection.apply(X))

    def scores_and_confidences(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.inner.scores_and_confidences(self.projection.apply(X))

    def class_centres(self) -> np.ndarray | None:
        centres = self.inner.class_centres()
        return None if centres is None else self._as_features(centres)

    def renumbered(self, numbers: np.ndarray) -> Self:
        assert isinstance(self.inner, StorableModel)
        return replace(self, inner=self.inner.renumbered(numbers))

    def anchors(self) -> np.ndarray:
        assert isinstance(self.inner, StorableModel)
        return self._as_features(self.inner.anchors())

    def remoteness(self, X: np.ndarray) -> np.ndarray:
        """Among all features, since a strange input differs mostly in what the components leave out."""
        return to_nearest((X - self.mean) / self.projection.scales, self._standardised_anchors)

    @cached_property
    def _standardised_anchors(self) -> np.ndarray:
        """Kept, since `predict` asks for one image at a time."""
        return (self.anchors() - self.mean) / self.projection.scales

    def _as_features(self, components: np.ndarray) -> np.ndarray:
        return self.mean + self.projection.scales * (components @ self.projection.axes)

    def evidence(self, x: np.ndarray, winner: int, rival: int) -> np.ndarray:
        """Measured from the mean sample. The lead is quadratic, so its slope halfway there gives the exact shares."""
        inner, [z] = self.inner, self.projection.apply(x[None]).astype(float)
        assert isinstance(inner, StorableModel)
        step, slopes = _STEP * (np.linalg.norm(z) or 1), []
        for nudge in step * np.eye(len(z)):
            ahead, behind = (inner.evidence(z / 2 + sign * nudge, winner, rival).sum() for sign in (1, -1))
            slopes.append((ahead - behind) / (2 * step))
        return (slopes @ self.projection.axes) * (x - self.mean) / self.projection.scales
