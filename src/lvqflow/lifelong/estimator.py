"""scikit-learn's interface over the life-long learners."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import NotFittedError
from sklearn.utils import check_array, check_consistent_length
from sklearn.utils.validation import validate_data

from lvqflow.classifiers.estimators import estimator_class
from lvqflow.classifiers.estimators.base import DeclaredEstimator, Parameter, RandomState, seed_from
from lvqflow.core.component import Component
from lvqflow.core.measures import mean_of_scored
from lvqflow.lifelong.base import Learner, StreamSettings
from lvqflow.lifelong.categoriser import Categoriser
from lvqflow.lifelong.clvq import CLVQ, CLVQState
from lvqflow.lifelong.clvq_plus import CLVQPlus
from lvqflow.lifelong.linear import StreamingLDA
from lvqflow.lifelong.state import Stream, category_accuracies

_ZERO_IS_UNKNOWN = "0 means unknown, not no. For targets of 1 and 0, give 2 * T - 1."


class LifelongEstimator(DeclaredEstimator):
    """A life-long learner that has begun. `load` returns one for a learner that is no estimator by itself."""

    _model: Categoriser

    def partial_fit(self, X: ArrayLike, T: ArrayLike) -> Self:
        """Learn one new object's views. T is (views, categories) in -1, 0 and +1; new categories go on its right."""
        self._learn(X, T, [slice(None)])
        return self

    def _learn(self, X: ArrayLike, T: ArrayLike, objects: Sequence[np.ndarray | slice]) -> None:
        """`objects` has the rows of each."""
        views, targets = self._views(X), _targets(X, T)
        state, known, names = self._model.state, self._model.categories, _names(T)
        if names and known and names[: len(known)] != known:
            raise ValueError(f"T's columns must begin with {known}, in this order.")
        if targets.shape[1] < len(state.introduced):
            raise ValueError(
                f"T needs a column for each of the {len(state.introduced)} categories so far; 0 is unknown."
            )
        if targets.shape[1] > len(state.introduced) and known and not names:
            raise ValueError("This model's categories have names. Name the new ones too, by giving T as a DataFrame.")
        state.insert_categories([len(state.introduced)] * (targets.shape[1] - len(state.introduced)))
        prepared = self._model.prepared(views)
        state.learn_all([(prepared[own], targets[own]) for own in objects])
        # Without a checkpoint, for undoing an earlier lesson would lose this object.
        self._model = replace(self._model, categories=names or known, checkpoint=None)

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Shape (views, categories), positive for yes. A category without a positive example so far gets -1."""
        views = self._views(X)
        return self._model.scores(views)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Shape (views, categories) in -1 and +1. A category without a positive example so far gets -1."""
        views = self._views(X)
        return np.where(self._model.scores(views) > 0, 1, -1)

    def score(self, X: ArrayLike, T: ArrayLike) -> float:
        """The mean balanced accuracy of the categories that have both positive and negative views in T.

        Where both the model and T have names, T's columns are matched by them, and may be any of the categories.
        """
        targets, yes = _targets(X, T), self.predict(X) > 0
        names, known = _names(T), self._model.categories
        if names and known:
            if unknown := [name for name in names if name not in known]:
                raise ValueError(f"T has the columns {unknown}, but the model's categories are {known}.")
            yes = yes[:, [known.index(name) for name in names]]
        if targets.shape != yes.shape:
            raise ValueError(f"T needs a column for each of the {yes.shape[1]} categories, not {targets.shape[1]}.")
        if not (targets < 0).any():
            warnings.warn(f"T has no -1, so nothing can be scored. {_ZERO_IS_UNKNOWN}", stacklevel=2)
        return float(mean_of_scored(category_accuracies(targets, yes)))

    @property
    def categories_(self) -> list[str]:
        """list of str: the names of T's columns, if they have any."""
        return list(self._fitted().categories)

    @property
    def selected_features_(self) -> list[np.ndarray]:
        """list of arrays: per category, the features that decide it."""
        state = self._fitted().state
        return [state.features_of(c) for c in range(len(state.introduced))]

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def _fitted(self) -> Categoriser:
        if not self.__sklearn_is_fitted__():
            remedy = "Call fit or partial_fit first." if hasattr(self, "fit") else "Only `load` gives one that is."
            raise NotFittedError(f"This {type(self).__name__} is not fitted. {remedy}")
        return self._model

    def _views(self, X: ArrayLike) -> np.ndarray:
        self._fitted()
        return validate_data(self, X, reset=False, dtype=np.float32)


class StartingEstimator(LifelongEstimator):
    """One that can also begin. It takes the features as they are given, unless it comes from a study's file."""

    _declaration: ClassVar[type[Learner]]
    _awaits_a_no = False  # no -1 has come since the stream began

    @classmethod
    def _parameters_of(cls, declaration: type[Component]) -> list[Parameter]:
        return [Parameter.declared(declaration, name) for name in _own_settings(declaration)]

    def fit(self, X: ArrayLike, T: ArrayLike, objects: ArrayLike | None = None) -> Self:
        """Start afresh, and learn the objects in their order of appearance. Without `objects`, all views are one."""
        owners = np.zeros(np.shape(X)[0]) if objects is None else np.asarray(objects)
        check_consistent_length(X, T, owners)
        labels = _targets(X, T)
        if set(np.unique(labels)) == {0, 1}:
            raise ValueError(f"T has no -1, so the model would say yes to everything. {_ZERO_IS_UNKNOWN}")
        if self.__sklearn_is_fitted__():
            del self._model
        _warn_if_never_denied(labels, _names(T))
        self._awaits_a_no = False
        firsts = np.sort(np.unique(owners, return_index=True)[1])
        self._learn(X, T, [np.flatnonzero(owners == owners[first]) for first in firsts])
        return self

    def partial_fit(self, X: ArrayLike, T: ArrayLike) -> Self:
        """Learn one new object's views. T is (views, categories) in -1, 0 and +1; new categories go on its right."""
        first, targets = not self.__sklearn_is_fitted__(), _targets(X, T)
        super().partial_fit(X, T)
        self._awaits_a_no = (first or self._awaits_a_no) and not (targets < 0).any()
        if self._awaits_a_no:
            _warn_if_never_denied(targets, _names(T))
        return self

    def _learn(self, X: ArrayLike, T: ArrayLike, objects: Sequence[np.ndarray | slice]) -> None:
        """The parameters may have been set anew since the last object."""
        kind = self._declaration
        settings = {name: kind.check_argument(name, getattr(self, name)) for name in _own_settings(kind)}
        if not self.__sklearn_is_fitted__():
            first = kind.model_validate(settings | {"transform": "raw", "scale_blocks": False})
            stream = self._stream(validate_data(self, X).shape[1], _targets(X, T).shape[1])
            self._model = Categoriser(first, first.begin(stream), [])
        self._model.learner = self._model.learner.changed(**settings)
        self._follow_settings()
        super()._learn(X, T, objects)

    def _stream(self, n_features: int, n_categories: int) -> Stream:
        return Stream(n_features, n_categories, window=1, seed=0)

    def _follow_settings(self) -> None:
        learner, state = self._model.learner, self._model.state
        for name in _own_settings(self._declaration):
            setattr(state, name, getattr(learner, name))


class CLVQEstimator(StartingEstimator):
    window: int
    random_state: RandomState

    @classmethod
    def _parameters_of(cls, declaration: type[Component]) -> list[Parameter]:
        order = Parameter(
            "random_state", RandomState, None, "int or RandomState", "for the order of the window's views"
        )
        return [Parameter.declared(StreamSettings, "window"), *super()._parameters_of(declaration), order]

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Shape (views, categories): (d_no - d_yes) / (d_no + d_yes) for the nearest nodes. It is positive for yes."""
        views = self._views(X)
        scores, margins = self._model.answer(views)
        return np.where(scores > 0, np.maximum(margins, np.finfo(float).tiny), np.minimum(margins, 0))  # in a tie too

    def _stream(self, n_features: int, n_categories: int) -> Stream:
        window = StreamSettings.check_argument("window", self.window)
        return Stream(n_features, n_categories, window, seed_from(self.random_state))

    def _follow_settings(self) -> None:
        self._model.state.window = StreamSettings.check_argument("window", self.window)
        super()._follow_settings()

    @property
    def prototypes_(self) -> np.ndarray:
        """shape (nodes, features): the nodes of all categories."""
        return self._state().nodes

    @property
    def prototype_labels_(self) -> np.ndarray:
        """shape (nodes, categories): +1, -1, or 0 where a node has no part in a category."""
        return self._state().node_labels.T

    def _state(self) -> CLVQState:
        state = self._fitted().state
        assert isinstance(state, CLVQState)
        return state


def _targets(X: ArrayLike, T: ArrayLike) -> np.ndarray:
    targets = check_array(T, input_name="T")
    check_consistent_length(X, targets)
    if targets.dtype == bool or not np.isin(targets, (-1, 0, 1)).all():
        raise ValueError("T must hold +1 for yes, -1 for no and 0 for unknown.")
    return targets


def _warn_if_never_denied(targets: np.ndarray, names: list[str]) -> None:
    """A category that has yes and unknown, but never no, is granted to every view."""
    columns = np.flatnonzero((targets > 0).any(axis=0) & ~(targets < 0).any(axis=0)).tolist()
    if columns and (targets == 0).any():
        shown = [names[column] for column in columns] if names else columns
        message = f"T has no -1 in the columns {shown}, so the model will say yes to everything there."
        warnings.warn(f"{message} {_ZERO_IS_UNKNOWN}", stacklevel=3)


def _names(T: ArrayLike) -> list[str]:
    return [str(column) for column in getattr(T, "columns", ())]


def _own_settings(declaration: type[Component]) -> list[str]:
    """Without the workflow's preparation of the features."""
    return [name for name in declaration.model_fields if name not in Learner.model_fields]


def lifelong_estimator(declaration: type[Learner]) -> type[LifelongEstimator]:
    base = {CLVQ: CLVQEstimator, CLVQPlus: StartingEstimator, StreamingLDA: StartingEstimator}.get(declaration)
    return estimator_class(declaration, base) if base else LifelongEstimator
