"""The life-long study's offline reference: logistic regression on all training views at once."""

from collections.abc import Iterator, Sequence

import numpy as np

from lvqflow.core.errors import InputError
from lvqflow.learners.lifelong.base import LabelledViews, Stream
from lvqflow.learners.lifelong.linear import Linear


class OfflineRegression(Linear):
    def __init__(self, stream: Stream, C: float, caution: float) -> None:
        super().__init__(stream)
        self.C, self.caution = C, caution

    def follow(self, objects: Sequence[LabelledViews]) -> Iterator[int]:
        X, T = np.vstack([X for X, _ in objects]), np.vstack([T for _, T in objects])
        self._fit(X, T)
        positive_objects = np.sum([(targets > 0).any(axis=0) for _, targets in objects], axis=0)
        for c in np.flatnonzero(self.can_deny()):  # the border moves as far as that of cLVQ+
            gap = X[T[:, c] > 0].mean(axis=0, dtype=float) - X[T[:, c] < 0].mean(axis=0, dtype=float)
            self.thresholds[c] -= self.caution / (positive_objects[c] + self.caution) * self.weights[c] @ gap / 2
        yield len(objects)

    def _fit(self, X: np.ndarray, T: np.ndarray) -> None:
        from sklearn.linear_model import LogisticRegression
        from sklearn.utils.class_weight import compute_sample_weight

        # Centred, at unit total variance and with weights that sum to one, so that C means the same for any data.
        mean, scale = X.mean(axis=0, dtype=float), np.sqrt(X.var(axis=0, dtype=float).sum())
        if scale == 0:  # all views are alike
            scale = 1
        X = (X - mean) / scale
        self.introduced |= (T > 0).any(axis=0)
        for c in np.flatnonzero(self.introduced):
            if not (T[:, c] < 0).any():
                self.thresholds[c] = -1
                continue
            known = T[:, c] != 0
            # The weights carry C, since scikit-learn's releases differ in how they take the penalty.
            weights = compute_sample_weight("balanced", T[known, c]) * self.C / known.sum()
            fitted = LogisticRegression(max_iter=1000).fit(X[known], T[known, c], weights)
            self.weights[c] = fitted.coef_[0] / scale
            self.thresholds[c] = self.weights[c] @ mean - fitted.intercept_[0]

    def can_deny(self) -> np.ndarray:
        return np.any(self.weights, axis=1)

    def learn(self, X: np.ndarray, T: np.ndarray) -> None:
        raise InputError("The offline model learns from all its data at once. Teach another learner's model.")
