"""The linear learners that cLVQ is compared with: the paper's perceptron, and streaming LDA."""

import math
from collections.abc import Sequence

import numpy as np

from lvqflow.core.compiled import simd_kernel
from lvqflow.learners.lifelong.base import LabelledViews, Stream, StreamLearner


class Linear(StreamLearner):
    """Says yes where weights . x exceeds the threshold. Subclasses learn both."""

    by_category: tuple[str, ...] = ("weights", "thresholds")

    def __init__(self, stream: Stream) -> None:
        super().__init__(stream)
        self.weights = np.zeros((stream.n_categories, stream.n_features))
        self.thresholds = np.zeros(stream.n_categories)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return X @ self.weights.T - self.thresholds

    def _margins(self, X: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """2 p - 1, if the score is taken for the log of the odds."""
        return np.tanh(scores / 2)


class Averaging(StreamLearner):
    """Keeps the sums from which each category's means of negative and of positive views follow."""

    by_category: tuple[str, ...] = ("class_sums", "class_counts")

    def __init__(self, stream: Stream) -> None:
        super().__init__(stream)
        self.class_sums = np.zeros((stream.n_categories, 2, stream.n_features))  # no and yes
        self.class_counts = np.zeros((stream.n_categories, 2, 1))

    def can_deny(self) -> np.ndarray:
        return self.class_counts[:, 0, 0] > 0

    def _add_to_sums(self, X: np.ndarray, T: np.ndarray) -> None:
        for side, members in enumerate((T.T < 0, T.T > 0)):
            self.class_sums[:, side] += members @ X
            self.class_counts[:, side, 0] += members.sum(axis=1)

    def _class_means(self) -> tuple[np.ndarray, np.ndarray]:
        no, yes = (self.class_sums / np.maximum(self.class_counts, 1)).swapaxes(0, 1)
        return no, yes


class Perceptron(Averaging, Linear):
    """The single layer perceptron of Kirstein et al., section 3.2: o = tanh(w . x - theta)."""

    by_category = (*Averaging.by_category, *Linear.by_category, "biases")

    def __init__(self, stream: Stream, learning_rate: float, epochs: int) -> None:
        super().__init__(stream)
        self.learning_rate, self.passes = learning_rate, epochs
        self.biases = np.zeros(stream.n_categories)  # theta

    def _train(self, new_views: np.ndarray, new_targets: np.ndarray, rng: np.random.Generator) -> None:
        X, T = self.window_views.astype(float), self.window_targets
        rate = self.learning_rate / (1 + (X**2).sum(axis=1).mean())
        for _ in range(self.passes):
            descend(self.weights, self.biases, X, T, rng.permutation(len(X)), rate)
        # The rejection threshold lies midway between the average activations of all negative and all positive views,
        # under the current weights. Those of the window alone were just fitted, and would give theta again.
        self._add_to_sums(new_views, new_targets)
        no, yes = self._class_means()
        self.thresholds = (self.weights * (no + yes) / 2).sum(axis=1)


@simd_kernel
def descend(
    weights: np.ndarray, biases: np.ndarray, X: np.ndarray, T: np.ndarray, order: np.ndarray, rate: float
) -> None:
    """Stochastic gradient descent on (t - o)^2 / 2, for the known targets."""
    for c, w in enumerate(weights):
        for i in order:
            if T[c, i] != 0:
                x, activation = X[i], -biases[c]
                for f in range(len(x)):
                    activation += w[f] * x[f]
                output = math.tanh(activation)
                step = rate * (T[c, i] - output) * (1 - output**2)
                for f in range(len(x)):
                    w[f] += step * x[f]
                biases[c] -= step


class Summing(Averaging):
    """Also keeps the sums from which a covariance follows. They do not grow with the stream."""

    by_category: tuple[str, ...] = (*Averaging.by_category, "positive_objects")

    def __init__(self, stream: Stream, shrinkage: float, caution: float) -> None:
        super().__init__(stream)
        self.shrinkage, self.caution = shrinkage, caution
        self.positive_objects = np.zeros(stream.n_categories, np.int64)
        self.moments = np.zeros((stream.n_features + 1, stream.n_features + 1))  # the sum of (1, x) (1, x)^T

    def learn(self, X: np.ndarray, T: np.ndarray) -> None:
        self.learn_all([(X, T)])

    def learn_all(self, objects: Sequence[LabelledViews]) -> None:
        for X, T in objects:
            self._add_to_sums(*self._admit(X, T))
        if objects:
            means = self.moments / self.moments[0, 0]
            covariance = means[1:, 1:] - np.outer(means[0, 1:], means[0, 1:])
            self._solve(covariance, *self._class_means())

    def _add_to_sums(self, X: np.ndarray, T: np.ndarray) -> None:
        super()._add_to_sums(X, T)
        padded = np.column_stack([np.ones(len(X)), X])
        self.moments += padded.T @ padded
        self.positive_objects += (T > 0).any(axis=0)

    def _cautious(self, no: np.ndarray, yes: np.ndarray) -> np.ndarray:
        """Few objects overstate what is typical of a category, so their mean is drawn towards the negative one."""
        if self.caution == 0:
            return yes
        trust = self.positive_objects / (self.positive_objects + self.caution)
        return no + trust[:, None] * (yes - no)

    def _solve(self, covariance: np.ndarray, no: np.ndarray, yes: np.ndarray) -> None:
        """From the covariance of all views so far, and each category's means of negative and positive views."""
        raise NotImplementedError


class StreamingLDA(Summing, Linear):
    """Linear discriminants. All categories share the total covariance, since each splits the views its own way."""

    by_category = (*Summing.by_category, *Linear.by_category)

    def _solve(self, covariance: np.ndarray, no: np.ndarray, yes: np.ndarray) -> None:
        sphere, shrinkage = max(covariance.diagonal().mean(), 1e-12) * np.eye(len(covariance)), self.shrinkage
        self.weights = np.linalg.solve((1 - shrinkage) * covariance + shrinkage * sphere, (yes - no).T).T.copy()
        self.thresholds = (self.weights * (self._cautious(no, yes) + no) / 2).sum(axis=1)
