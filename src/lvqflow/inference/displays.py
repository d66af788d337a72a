"""Pictures of fitted classifiers, in the style of scikit-learn's displays."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike
from sklearn.pipeline import Pipeline
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.multiclass import unique_labels

from lvqflow.classifiers.estimators.base import PrototypeEstimator
from lvqflow.classifiers.estimators.lvq import MetricEstimator
from lvqflow.core.blocks import whole
from lvqflow.evaluation.scores import accuracy_rejection_curve
from lvqflow.lvq.distances import Block
from lvqflow.lvq.metrics import LearnedMetric
from lvqflow.lvq.projection import MainAxes
from lvqflow.lvq.prototypes import LabelledPrototypes, PrototypeModel
from lvqflow.lvq.relevances import Relevances
from lvqflow.lvq.scaling import deviations

MOST_NAMED_FEATURES = 40
_LEGEND_ROWS = 16
_KINDS = ("features", "matrix", "eigenvalues")
Shown: TypeAlias = PrototypeEstimator | Pipeline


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


def last_step(estimator: Shown) -> PrototypeEstimator:
    last = estimator[-1] if isinstance(estimator, Pipeline) else estimator
    if not isinstance(last, PrototypeEstimator):
        raise TypeError(
            f"This display takes one of lvqflow's LVQ classifiers, not a {type(last).__name__}, or a Pipeline that "
            "ends with one. Of a search, give the best_estimator_."
        )
    return last


def model_of(estimator: Shown) -> LabelledPrototypes:
    return last_step(estimator)._fitted()


def as_last_step_takes(estimator: Shown, X: ArrayLike) -> ArrayLike:
    return estimator[:-1].transform(X) if isinstance(estimator, Pipeline) and len(estimator) > 1 else X


def feature_names(estimator: Shown) -> list[str]:
    """In a Pipeline, those that the steps before it give."""
    last = last_step(estimator)
    if hasattr(last, "feature_names_in_"):
        return last.feature_names_in_.tolist()
    if isinstance(estimator, Pipeline) and len(estimator) > 1:
        with suppress(AttributeError):  # a step may give none
            return estimator[:-1].get_feature_names_out().tolist()
    return [f"x{number}" for number in range(last.n_features_in_)]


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
    def from_estimator(cls, estimator: Shown, *, standardised: bool = True, ax: Axes | None = None) -> Self:
        model = model_of(estimator)
        profiles = model.prototypes
        if standardised:
            profiles = (profiles - model.mean) / deviations(model.mean, model.variances)
        return cls(profiles, last_step(estimator).prototype_labels_, feature_names(estimator), standardised).plot(ax)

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
        estimator: MetricEstimator | Pipeline,
        *,
        kind: str = "features",
        max_features: int = MOST_NAMED_FEATURES // 2,
        ax: Axes | None = None,
    ) -> Self:
        last = last_step(estimator)
        if not isinstance(last, MetricEstimator):
            raise TypeError(f"{type(last).__name__} learns no relevances. Use a classifier such as GMLVQ.")
        if kind not in _KINDS:
            raise ValueError(f"kind must be one of {', '.join(_KINDS)}, not {kind!r}.")
        if max_features < 1:
            raise ValueError(f"max_features must be 1 or more, not {max_features!r}.")
        importances, names = last.feature_importances_, feature_names(estimator)
        shown = np.argsort(-importances, kind="stable")[:max_features]
        if kind == "features":
            values = importances[shown]
        elif kind == "matrix":
            values = last._relevances().matrix(shown)
        else:
            values = last.eigenvalues_[:max_features]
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
        cls, estimator: Shown, X: ArrayLike, y: ArrayLike | None = None, *, ax: Axes | None = None
    ) -> Self:
        """The samples are coloured by y, or else by their predicted class."""
        model, samples = model_of(estimator), whole(last_step(estimator)._samples(as_last_step_takes(estimator, X)))
        labels = estimator.predict(X) if y is None else column_or_1d(y)
        check_consistent_length(samples, labels)
        both = np.vstack([samples, model.prototypes])
        places, names = _on_eigenvectors(model, both) or _on_prototype_axes(model, both)
        if len(names) == 1:  # there is one feature, or the rank is 1
            places, names = np.column_stack([places, np.zeros(len(places))]), [*names, ""]
        points, prototypes = np.split(places, [len(samples)])
        return cls(points, labels, prototypes, last_step(estimator).prototype_labels_, names).plot(ax)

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


def _on_eigenvectors(model: LabelledPrototypes, X: np.ndarray) -> tuple[np.ndarray, list[str]] | None:
    if not isinstance(model, PrototypeModel) or not isinstance(model.metric, LearnedMetric):
        return None
    relevances = Relevances(model.metric, model.variances)
    shares = relevances.eigenvalues()[: min(2, relevances.axis_count())]
    names = [f"eigenvector {number} ({share:.0%} of the relevance)" for number, share in enumerate(shares, 1)]
    return relevances.project(X - model.mean, len(names)), names


def _on_prototype_axes(model: LabelledPrototypes, X: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Two prototypes span only a line. The second axis is then the samples' main one across it."""
    Z = Block.taking(model.standardised(X)).X
    axes = MainAxes(Z - Z.mean(axis=0), np.ones(len(Z)), np.random.default_rng(0))
    rows = axes.projection(model.standardised(model.prototypes), 2)
    return Z @ rows.T, ["first axis", "second axis"][: len(rows)]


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
    def from_estimator(cls, estimator: Shown, *, ax: Axes | None = None) -> Self:
        if not isinstance(model := model_of(estimator), PrototypeModel):
            raise TypeError("SubspaceLVQ learns in one pass, so it has no training curve.")
        return cls(np.array(model.learning_curve)).plot(ax)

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
    def from_estimator(cls, estimator: Shown, X: ArrayLike, y: ArrayLike, *, ax: Axes | None = None) -> Self:
        return cls(
            *accuracy_rejection_curve(
                y, estimator.predict(X), last_step(estimator).confidence(as_last_step_takes(estimator, X))
            )
        ).plot(ax)

    def _draw(self, ax: Axes) -> None:
        ax.plot(self.rejected, self.accuracy)
        ax.set(xlabel="share rejected", ylabel="accuracy of the rest", xlim=(0, 1))
