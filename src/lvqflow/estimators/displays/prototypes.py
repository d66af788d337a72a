"""Prototype profiles."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from lvqflow.estimators.displays.base import (
    MOST_NAMED_FEATURES,
    Display,
    add_legend,
    colours,
    feature_names,
    model_of,
    name_ticks,
)
from lvqflow.estimators.lvq import PrototypeClassifier
from lvqflow.learners.scaling import deviations


@dataclass(eq=False, repr=False)
class PrototypeDisplay(Display):
    """Each prototype as a line over the features.

    Parameters
    ----------
    profiles : ndarray of shape (prototypes, features)
    labels : ndarray of shape (prototypes,)
    names : list of str
        Of the features.
    standardised : bool
        Whether the profiles are in standard deviations from the training data's mean, or in their own units.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from lvqflow import GLVQ
    >>> PrototypeDisplay.from_estimator(GLVQ().fit(*load_iris(return_X_y=True))).profiles.shape
    (3, 4)
    """

    profiles: np.ndarray
    labels: np.ndarray
    names: list[str]
    standardised: bool = True

    @classmethod
    def from_estimator(
        cls, estimator: PrototypeClassifier, *, standardised: bool = True, ax: Axes | None = None
    ) -> Self:
        model = model_of(estimator)
        profiles = model.prototypes
        if standardised:
            profiles = (profiles - model.mean) / deviations(model.mean, model.variances)
        return cls(profiles, estimator.prototype_labels_, feature_names(estimator), standardised).plot(ax)

    def _draw(self, ax: Axes) -> None:
        classes, handles, named = np.unique(self.labels), list[Artist](), len(self.names) <= MOST_NAMED_FEATURES
        for label, colour in zip(classes, colours(len(classes)), strict=True):
            lines = ax.plot(self.profiles[self.labels == label].T, color=colour, marker="o" if named else "", ms=4)
            handles.append(lines[0])
        add_legend(ax, handles, classes)
        if named:
            name_ticks(ax.xaxis, self.names, rotation=90)
        else:
            ax.set_xlabel("feature")
        ax.set_ylabel("deviations from the mean" if self.standardised else "value")
