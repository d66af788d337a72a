"""A learned metric: by feature, as a matrix, or by its eigenvalues."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from lvqflow.estimators.displays.base import MOST_NAMED_FEATURES, Display, feature_names, model_of, name_ticks
from lvqflow.estimators.with_metric import MetricClassifier
from lvqflow.learners.metrics import LearnedMetric

_KINDS = ("features", "matrix", "eigenvalues")


@dataclass(eq=False, repr=False)
class RelevanceDisplay(Display):
    """Which features a classifier's learned metric rests on.

    Parameters
    ----------
    values : ndarray
        The importances, their part of the relevance matrix, or the eigenvalues.
    names : list of str
        Of the features that are shown, the most important first.
    kind : "features", "matrix" or "eigenvalues"
    left_out : int
        The number of features that are not shown.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from lvqflow import GMLVQ
    >>> model = GMLVQ().fit(*load_iris(return_X_y=True, as_frame=True))
    >>> RelevanceDisplay.from_estimator(model).names[0]
    'petal length (cm)'
    """

    values: np.ndarray
    names: list[str]
    kind: str = "features"
    left_out: int = 0

    @classmethod
    def from_estimator(
        cls,
        estimator: MetricClassifier,
        *,
        kind: str = "features",
        max_features: int = MOST_NAMED_FEATURES // 2,
        ax: Axes | None = None,
    ) -> Self:
        if not isinstance(model_of(estimator).metric, LearnedMetric):
            raise TypeError(f"{type(estimator).__name__} learns no relevances. Use a classifier such as GMLVQ.")
        if kind not in _KINDS:
            raise ValueError(f"kind must be one of {', '.join(_KINDS)}, not {kind!r}.")
        if max_features < 1:
            raise ValueError(f"max_features must be 1 or more, not {max_features!r}.")
        importances, names = estimator.feature_importances_, feature_names(estimator)
        shown = np.argsort(-importances, kind="stable")[:max_features]
        if kind == "features":
            values = importances[shown]
        elif kind == "matrix":
            values = estimator._relevances().matrix(shown)
        else:
            values = estimator.eigenvalues_[:max_features]
        return cls(values, [names[feature] for feature in shown], kind, len(names) - len(shown)).plot(ax)

    def _draw(self, ax: Axes) -> None:
        if self.kind == "features":
            ax.barh(np.arange(len(self.names)), self.values)
            name_ticks(ax.yaxis, self.names)
            ax.set(xlabel="share of the relevance", ylim=(len(self.names) - 0.4, -0.6))
        elif self.kind == "matrix":
            largest = np.abs(self.values).max()
            image = ax.imshow(self.values, cmap="RdBu_r", vmin=-largest, vmax=largest)
            name_ticks(ax.xaxis, self.names, rotation=90)
            name_ticks(ax.yaxis, self.names)
            ax.figure.colorbar(image, ax=ax, label="relevance")
        else:
            ax.bar(np.arange(len(self.values)) + 1, self.values)
            ax.xaxis.set_major_locator(MaxNLocator(integer=True))
            ax.set(xlabel="eigenvector", ylabel="eigenvalue")
        if self.left_out:
            ax.set_title(f"the {len(self.names)} largest of {len(self.names) + self.left_out}", fontsize="medium")
