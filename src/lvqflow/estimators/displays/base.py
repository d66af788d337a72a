"""What the displays share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Self

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from lvqflow.estimators.lvq import PrototypeClassifier
from lvqflow.learners.prototypes import PrototypeModel

MOST_NAMED_FEATURES = 40
_LEGEND_ROWS = 16


class Display(ABC):
    def plot(self, ax: Axes | None = None) -> Self:
        """Draw on the given axes, or in a new figure. They are kept as `ax_` and `figure_`."""
        if ax is None:
            from matplotlib import pyplot  # which chooses a backend

            ax = pyplot.subplots(layout="constrained")[1]
        self.ax_, self.figure_ = ax, ax.figure
        self._draw(ax)
        return self

    @abstractmethod
    def _draw(self, ax: Axes) -> None: ...


def model_of(estimator: object) -> PrototypeModel:
    if not isinstance(estimator, PrototypeClassifier):
        raise TypeError(
            f"This display takes one of lvqflow's LVQ classifiers, not a {type(estimator).__name__}. "
            "Of a pipeline give the last step, and of a search the best_estimator_."
        )
    return estimator._fitted()


def feature_names(estimator: PrototypeClassifier) -> list[str]:
    if hasattr(estimator, "feature_names_in_"):
        return estimator.feature_names_in_.tolist()
    return [f"x{number}" for number in range(estimator.n_features_in_)]


def colours(count: int) -> np.ndarray:
    """One row of RGBA for each class."""
    if count <= 20:
        return colormaps["tab10" if count <= 10 else "tab20"](np.arange(count))
    return colormaps["turbo"](np.linspace(0, 1, count))


def name_ticks(axis: Axis, names: list[str], **style: object) -> None:
    """Names are shown as typed, also with a $ in them."""
    axis.set_ticks(range(len(names)), names, minor=False, parse_math=False, **style)


def add_legend(ax: Axes, handles: list[Artist], labels: Iterable[object]) -> None:
    """Beside the axes. The labels are set afterwards, since Matplotlib would hide one that begins with _."""
    columns = -(-len(handles) // _LEGEND_ROWS)
    legend = ax.legend(handles, ["?"] * len(handles), loc="upper left", bbox_to_anchor=(1, 1), ncols=columns)
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set(text=str(label), parse_math=False)
