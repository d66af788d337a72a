"""The linear learners that cLVQ is compared with: the paper's perceptron, streaming LDA and an offline reference."""

import math
from collections.abc import Iterator, Sequence
from typing import Annotated, Self

import numpy as np
from pydantic import Field

from lvqflow.core.bounds import Count, Positive
from lvqflow.core.compiled import simd_kernel
from lvqflow.core.component import Description
from lvqflow.core.errors import InputError
from lvqflow.lifelong.base import Caution, Learner, LearningRate, PaperLearner, Shrinkage
from lvqflow.lifelong.state import LabelledViews, LearnerState, Stream


class LinearState(LearnerState):
    """Says yes where weights . x exceeds the threshold. Subclasses learn both."""

    by_category: tuple[str, ...] = ("weights", "thresholds")

    def __init__(self, stream: Stream) -> None:
        super().__init__(stream)
        self.weights = np.zeros((stream.n_categories, stream.n_features))
        self.thresholds = np.zeros(stream.n_categories)

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        return X @ self.weights.T - self.thresholds


class AveragingState(LearnerState):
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


class SummingState(AveragingState):
    """Also keeps the sums from which a covariance follows. They do not grow with the stream."""

    by_category: tuple[str, ...] = ("positive_objects",)
    shared = ("moments",)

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


class SLP(PaperLearner):
    preset = "slp"
    described_as = Description(
        "SLP", "a single layer perceptron, with one linear unit for each category", ("kirstein2009",)
    )

    learning_rate: LearningRate = 0.1
    epochs: Annotated[Count, Field(description="passes over the window, for each object")] = 10

    def begin(self, stream: Stream) -> LearnerState:
        return SLPState(stream, self.learning_rate, self.epochs)


class SLPState(AveragingState, LinearState):
    """The single layer perceptron of Kirstein et al., section 3.2: o = tanh(w . x - theta)."""

    by_category = ("biases",)

    def __init__(self, stream: Stream, learning_rate: float, epochs: int) -> None:
        super().__init__(stream)
        self.learning_rate, self.passes = learning_rate, epochs
        self.biases = np.zeros(stream.n_categories)  # theta

    def update(self, X: np.ndarray, T: np.ndarray, rng: np.random.Generator) -> None:
        self._add_to_sums(X, T)
        X, T = self.window_views.astype(float), self.window_targets
        rate = self.learning_rate / (1 + (X**2).sum(axis=1).mean())
        for _ in range(self.passes):
            descend(self.weights, self.biases, X, T, rng.permutation(len(X)), rate)
        # The rejection threshold lies midway between the average activations of all negative and all positive views,
        # under the current weights. Those of the window alone were just fitted, and would give theta again.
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


class StreamingLDA(Learner):
    """Streaming LDA: learns yes-or-no categories from running sums, each by a linear discriminant.

    Examples
    --------
    >>> from lvqflow import StreamingLDA
    >>> model = StreamingLDA().partial_fit([[0.9, 0.1], [0.8, 0.2]], [[+1], [+1]])
    >>> model.partial_fit([[0.1, 0.1], [0.2, 0.2]], [[-1], [-1]]).predict([[0.9, 0.2], [0.1, 0.2]]).tolist()
    [[1], [-1]]
    """

    preset = "streaming_lda"
    described_as = Description("Streaming LDA", "linear discriminant analysis, from sums over all views so far")

    shrinkage: Shrinkage = 0.5
    caution: Caution = 4.0

    def for_few_objects(self) -> Self:
        """As for cLVQ+."""
        return self._with_defaults(shrinkage=0.9, caution=0.5)

    def begin(self, stream: Stream) -> LearnerState:
        return StreamingLDAState(stream, self.shrinkage, self.caution)


class StreamingLDAState(SummingState, LinearState):
    """Linear discriminants. All categories share the total covariance, since each splits the views its own way."""

    def _solve(self, covariance: np.ndarray, no: np.ndarray, yes: np.ndarray) -> None:
        sphere, shrinkage = max(covariance.diagonal().mean(), 1e-12) * np.eye(len(covariance)), self.shrinkage
        self.weights = np.linalg.solve((1 - shrinkage) * covariance + shrinkage * sphere, (yes - no).T).T.copy()
        self.thresholds = (self.weights * (self._cautious(no, yes) + no) / 2).sum(axis=1)


class Offline(Learner):
    preset = "offline"
    described_as = Description(
        "Offline", "logistic regression that sees all training objects at once, as a reference", ("pedregosa2011",)
    )
    incremental = False

    C: Annotated[Positive, Field(description="the inverse of the penalty on the weights")] = 300.0
    caution: Caution = 4.0

    def begin(self, stream: Stream) -> LearnerState:
        return OfflineState(stream, self.C, self.caution)


class OfflineState(LinearState):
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
