"""What training a classifier gives."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Self

import numpy as np


class Model(ABC):
    """Works on arrays alone. Classes are the numbers from 0."""

    diverged: bool = False
    converged: bool = True  # false if its solver ran out of iterations

    @abstractmethod
    def scores(self, X: np.ndarray) -> np.ndarray:
        """Shape (samples, classes), highest for the predicted class."""

    def scores_and_confidences(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The scores, and the same on the scale that users see."""
        scores = self.scores(X)
        return scores, scores

    def class_centres(self) -> np.ndarray | None:
        """Shape (classes, features): what is typical of each class, if the model knows."""
        return None

    def novelty(self, X: np.ndarray) -> np.ndarray | None:
        """Each sample's squared distance to the nearest prototype, if the model knows. It flags unfamiliar ones."""
        return None


class ProbabilityModel(Model):
    """One whose scores are log probabilities."""

    def scores_and_confidences(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scores = self.scores(X)
        return scores, np.exp(scores)


class StorableModel(ProbabilityModel):
    """One that has a codec, and can explain its answers."""

    n_classes: int
    mean: np.ndarray  # of the training data

    @abstractmethod
    def anchors(self) -> np.ndarray:
        """The points from which `novelty` is measured."""

    @abstractmethod
    def renumbered(self, numbers: np.ndarray) -> Self:
        """With class c as class `numbers[c]`."""

    def novelty(self, X: np.ndarray) -> np.ndarray:
        return to_nearest(X - self.mean, self.anchors() - self.mean)

    @abstractmethod
    def evidence(self, x: np.ndarray, winner: int, rival: int) -> np.ndarray:
        """Each feature's share in the winner's lead over the rival."""


def to_nearest(X: np.ndarray, W: np.ndarray) -> np.ndarray:
    """Each row's squared Euclidean distance to the nearest row of W."""
    X, W = X.astype(float, copy=False), W.astype(float, copy=False)
    return np.einsum("ij,ij->i", X, X) + (np.einsum("ij,ij->i", W, W) - 2 * X @ W.T).min(axis=1)


class Scorer(Model):
    """A trained model, made from any function that scores samples.

    Parameters
    ----------
    function : callable
        From X to an array of shape (samples, classes), in which the predicted class scores highest.
    state : object, default=None
        What the classifier's `partial_fit` is given with the next step's rows.

    Examples
    --------
    >>> import numpy as np
    >>> Scorer(lambda X: np.column_stack([-X[:, 0], X[:, 0]])).scores(np.array([[2.0]]))
    array([[-2.,  2.]])
    """

    def __init__(self, function: Callable[[np.ndarray], np.ndarray], state: object = None) -> None:
        self._function, self.state = function, state

    def scores(self, X: np.ndarray) -> np.ndarray:
        return np.asarray(self._function(X.copy()))  # it may scale its argument in place
