"""The learning curve, and the accuracy-rejection curve."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from lvqflow.estimators.displays.base import Display, model_of
from lvqflow.estimators.lvq import PrototypeClassifier
from lvqflow.estimators.rejection import accuracy_rejection_curve


@dataclass(eq=False, repr=False)
class TrainingCurveDisplay(Display):
    """A classifier's `learning_curve_`. scikit-learn's LearningCurveDisplay varies the number of samples instead.

    Parameters
    ----------
    errors : ndarray of shape (passes or iterations,)

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from lvqflow import GLVQ
    >>> len(TrainingCurveDisplay.from_estimator(GLVQ(epochs=5).fit(*load_iris(return_X_y=True))).errors)
    5
    """

    errors: np.ndarray

    @classmethod
    def from_estimator(cls, estimator: PrototypeClassifier, *, ax: Axes | None = None) -> Self:
        return cls(np.array(model_of(estimator).learning_curve)).plot(ax)

    def _draw(self, ax: Axes) -> None:
        ax.plot(np.arange(len(self.errors)) + 1, self.errors, marker=".")
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
        ax.set(xlabel="pass or iteration", ylabel="training error")


@dataclass(eq=False, repr=False)
class RejectionDisplay(Display):
    """The accuracy of the answers that remain, as the least confident ones are rejected.

    Parameters
    ----------
    rejected : ndarray
    accuracy : ndarray
    thresholds : ndarray
        All three as `accuracy_rejection_curve` gives them.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from lvqflow import GLVQ
    >>> X, y = load_iris(return_X_y=True)
    >>> float(RejectionDisplay.from_estimator(GLVQ().fit(X[::2], y[::2]), X[1::2], y[1::2]).accuracy[-1])
    1.0
    """

    rejected: np.ndarray
    accuracy: np.ndarray
    thresholds: np.ndarray

    @classmethod
    def from_estimator(
        cls, estimator: PrototypeClassifier, X: ArrayLike, y: ArrayLike, *, ax: Axes | None = None
    ) -> Self:
        model_of(estimator)
        return cls(*accuracy_rejection_curve(y, estimator.predict(X), estimator.confidence(X))).plot(ax)

    def _draw(self, ax: Axes) -> None:
        ax.plot(self.rejected, self.accuracy)
        ax.set(xlabel="share rejected", ylabel="accuracy of the rest", xlim=(0, 1))
