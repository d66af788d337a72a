"""The linear learners that cLVQ is compared with: the paper's perceptron, and streaming LDA."""

import math

import numpy as np

from lvqflow.core.compiled import simd_kernel
from lvqflow.learners.lifelong.base import Stream, StreamLearner


class Linear(StreamLearner):
    """Says yes where weights . x exceeds the threshold. Subclasses learn both."""

    by_category: tuple[str, ...] = ("weights", "thresholds")

    def __init__(self, stream: Stream) -> None:
        super().__init__(stream)
        self.weights = np.zeros((stream.n_categories, stream.n_features))
        self.thresholds = np.zeros(stream.n_categories)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return X @ self.weights.T - self.thresholds


class Perceptron(Linear):
    """The single layer perceptron of Kirstein et al., section 3.2: o = tanh(w . x - theta)."""

    by_category = (*Linear.by_category, "biases", "activation_sums", "activation_counts")

    def __init__(self, stream: Stream, learning_rate: float, epochs: int) -> None:
        super().__init__(stream)
        self.learning_rate, self.passes = learning_rate, epochs
        self.biases = np.zeros(stream.n_categories)  # theta
        self.activation_sums = np.zeros((stream.n_categories, 2))  # of negative views, and of positive ones
        self.activation_counts = np.zeros((stream.n_categories, 2))

    def _train(self, new_views: np.ndarray, new_targets: np.ndarray, rng: np.random.Generator) -> None:
        X, T = self.window_views.astype(float), self.window_targets
        rate = self.learning_rate / (1 + (X**2).sum(axis=1).mean())
        for _ in range(self.passes):
            descend(self.weights, self.biases, X, T, rng.permutation(len(X)), rate)
        # The rejection threshold lies midway between the average outputs for negative and positive views so far.
        outputs = np.tanh(self.weights @ X.T - self.biases[:, None])
        for side, members in enumerate((T < 0, T > 0)):
            self.activation_sums[:, side] += (outputs * members).sum(axis=1)
            self.activation_counts[:, side] += members.sum(axis=1)
        middle = (self.activation_sums / np.maximum(self.activation_counts, 1)).mean(axis=1)
        self.thresholds = self.biases + np.arctanh(middle.clip(-0.999, 0.999))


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


class Summing(StreamLearner):
    """Keeps the sums from which means and a covariance follow. They do not grow with the stream."""

    by_category: tuple[str, ...] = ("class_sums", "class_counts")

    def __init__(self, stream: Stream) -> None:
        super().__init__(stream)
        self.class_sums = np.zeros((stream.n_categories, 2, stream.n_features))
        self.class_counts = np.zeros((stream.n_categories, 2, 1))
        self.moments = np.zeros((stream.n_features + 1, stream.n_features + 1))  # the sum of (1, x) (1, x)^T

    def _add_to_sums(self, X: np.ndarray, T: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Returns the covariance of all views so far, and each category's means of negative and positive views."""
        padded = np.column_stack([np.ones(len(X)), X])
        self.moments += padded.T @ padded
        for side, members in enumerate((T.T < 0, T.T > 0)):
            self.class_sums[:, side] += members @ X
            self.class_counts[:, side, 0] += members.sum(axis=1)
        means = self.moments / self.moments[0, 0]
        return means[1:, 1:] - np.outer(means[0, 1:], means[0, 1:]), self.class_sums / np.maximum(self.class_counts, 1)


class StreamingLDA(Summing, Linear):
    """Linear discriminants. All categories share the total covariance, since each splits the views its own way."""

    by_category = (*Summing.by_category, *Linear.by_category)

    def __init__(self, stream: Stream, shrinkage: float) -> None:
        super().__init__(stream)
        self.shrinkage = shrinkage

    def _train(self, new_views: np.ndarray, new_targets: np.ndarray, rng: np.random.Generator) -> None:
        covariance, means = self._add_to_sums(new_views, new_targets)
        sphere = max(covariance.diagonal().mean(), 1e-12) * np.eye(len(covariance))
        shrinkage, no, yes = self.shrinkage, means[:, 0], means[:, 1]
        self.weights = np.linalg.solve((1 - shrinkage) * covariance + shrinkage * sphere, (yes - no).T).T.copy()
        self.thresholds = (self.weights * (yes + no) / 2).sum(axis=1)
