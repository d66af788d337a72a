"""The discriminant plane."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.multiclass import unique_labels

from lvqflow.estimators.displays.base import Display, add_legend, colours, model_of
from lvqflow.estimators.lvq import PrototypeClassifier
from lvqflow.learners.axes import MainAxes
from lvqflow.learners.distances import Block
from lvqflow.learners.metrics import LearnedMetric
from lvqflow.learners.prototypes import PrototypeModel
from lvqflow.learners.relevances import Relevances


@dataclass(eq=False, repr=False)
class DiscriminantDisplay(Display):
    """Samples and prototypes in the plane that matters most to a classifier.

    With a learned metric, that is the first two columns of `project`. Without one, it is the plane in which the
    prototypes differ most.

    Parameters
    ----------
    points : ndarray of shape (samples, 2)
    labels : ndarray of shape (samples,)
    prototypes : ndarray of shape (prototypes, 2)
    prototype_labels : ndarray of shape (prototypes,)
    axis_names : list of two str

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from lvqflow import GMLVQ
    >>> X, y = load_iris(return_X_y=True)
    >>> DiscriminantDisplay.from_estimator(GMLVQ().fit(X, y), X, y).prototypes.shape
    (3, 2)
    """

    points: np.ndarray
    labels: np.ndarray
    prototypes: np.ndarray
    prototype_labels: np.ndarray
    axis_names: list[str]

    @classmethod
    def from_estimator(
        cls, estimator: PrototypeClassifier, X: ArrayLike, y: ArrayLike | None = None, *, ax: Axes | None = None
    ) -> Self:
        """The samples are coloured by y, or else by their predicted class."""
        model, samples = model_of(estimator), estimator._samples(X)
        labels = estimator.predict(X) if y is None else column_or_1d(y)
        check_consistent_length(samples, labels)
        place = _on_eigenvectors if isinstance(model.metric, LearnedMetric) else _on_prototype_axes
        places, names = place(model, np.vstack([samples, model.prototypes]))
        if len(names) == 1:  # there is one feature, or the rank is 1
            places, names = np.column_stack([places, np.zeros(len(places))]), [*names, ""]
        points, prototypes = np.split(places, [len(samples)])
        return cls(points, labels, prototypes, estimator.prototype_labels_, names).plot(ax)

    def _draw(self, ax: Axes) -> None:
        classes, handles = unique_labels(self.labels, self.prototype_labels), list[Artist]()
        for label, colour in zip(classes, colours(len(classes)), strict=True):
            points, prototypes = self.points[self.labels == label], self.prototypes[self.prototype_labels == label]
            handles.append(ax.scatter(points[:, 0], points[:, 1], s=16, color=colour, alpha=0.6, lw=0))
            ax.scatter(
                prototypes[:, 0], prototypes[:, 1], s=260, color=colour, marker="*", edgecolors="black", zorder=3
            )
        handles.append(ax.scatter([], [], s=160, color="white", marker="*", edgecolors="black"))
        add_legend(ax, handles, [*classes, "prototype"])
        ax.set(xlabel=self.axis_names[0], ylabel=self.axis_names[1])


def _on_eigenvectors(model: PrototypeModel, X: np.ndarray) -> tuple[np.ndarray, list[str]]:
    assert isinstance(model.metric, LearnedMetric)
    relevances = Relevances(model.metric, model.variances)
    shares = relevances.eigenvalues()[: min(2, relevances.axis_count())]
    names = [f"eigenvector {number} ({share:.0%} of the relevance)" for number, share in enumerate(shares, 1)]
    return relevances.project(X - model.mean, len(names)), names


def _on_prototype_axes(model: PrototypeModel, X: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Two prototypes span only a line. The second axis is then the samples' main one across it."""
    Z = Block.taking(model.standardised(X)).X
    axes = MainAxes(Z - Z.mean(axis=0), np.ones(len(Z)), np.random.default_rng(0))
    rows = axes.projection(model.standardised(model.prototypes), 2)
    return Z @ rows.T, ["first axis", "second axis"][: len(rows)]
