"""The CLVQ estimator."""

from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import check_array, check_consistent_length
from sklearn.utils.validation import check_is_fitted, validate_data

from lvqflow.estimators.parameters import COUNT, RANGES, check_ranges, seed_from
from lvqflow.evaluation.metrics import category_accuracies, mean_of_scored
from lvqflow.learners.lifelong.clvq import CategoryLVQ
from lvqflow.models.categoriser import Categoriser

_RANGES = RANGES | {"window": COUNT, "learning_rate": (Real, lambda rate: 0 <= rate <= 1, "a number from 0 to 1")}


class LifelongModel(BaseEstimator):
    """A life-long learner that has begun. `load` returns one for the workflow's learners other than cLVQ."""

    _model: Categoriser

    def partial_fit(self, X: ArrayLike, T: ArrayLike) -> Self:
        """Learn one new object's views. T is (views, categories) in -1, 0 and +1; new categories go on its right."""
        views, targets = self._views(X), _targets(X, T)
        learner, known, names = self._model.learner, self._model.categories, _names(T)
        if names and known and names[: len(known)] != known:
            raise ValueError(f"T's columns must begin with {known}, in this order.")
        if targets.shape[1] < len(learner.introduced):
            raise ValueError(
                f"T needs a column for each of the {len(learner.introduced)} categories so far; 0 is unknown."
            )
        if targets.shape[1] > len(learner.introduced) and known and not names:
            raise ValueError("This model's categories have names. Name the new ones too, by giving T as a DataFrame.")
        for position in range(len(learner.introduced), targets.shape[1]):
            learner.insert_category(position)
        learner.learn(self._model.prepared(views), targets)
        self._model.categories = names or known
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Shape (views, categories) in -1 and +1. A category without a positive example so far gets -1."""
        views = self._views(X)
        return np.where(self._model.scores(views) > 0, 1, -1)

    def score(self, X: ArrayLike, T: ArrayLike) -> float:
        """The mean balanced accuracy of the categories that have both positive and negative views in T."""
        return float(mean_of_scored(category_accuracies(_targets(X, T), self.predict(X) > 0)))

    @property
    def categories_(self) -> list[str]:
        """The columns' names, if they have any."""
        return list(self._fitted().categories)

    @property
    def selected_features_(self) -> list[np.ndarray]:
        """Per category, the features that decide it."""
        learner = self._fitted().learner
        return [learner.features_of(c) for c in range(len(learner.introduced))]

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def _fitted(self) -> Any:
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        return self._model

    def _views(self, X: ArrayLike) -> np.ndarray:
        self._fitted()
        return validate_data(self, X, reset=False, dtype=np.float32)


class CLVQ(LifelongModel):
    """Category LVQ (Kirstein et al.): learns several yes-or-no categories from one object after another.

    Features should be sparse and not negative, since cLVQ scores a feature by how often it is above zero.

    Parameters
    ----------
    window : the number of objects that the learner sees at a time
    epsilon : a feature or node is kept if it puts right more than this share of the window's labelled views
    learning_rate, rate_halved_after : a new node's rate in eq. 2, and the number of wins that halve it
    random_state : as in scikit-learn
    """

    def __init__(
        self,
        *,
        window: int = 3,
        epsilon: float = 0.01,
        learning_rate: float = 0.01,
        rate_halved_after: float = 200.0,
        random_state: Any = None,
    ) -> None:
        self.window = window
        self.epsilon = epsilon
        self.learning_rate = learning_rate
        self.rate_halved_after = rate_halved_after
        self.random_state = random_state

    def fit(self, X: ArrayLike, T: ArrayLike, objects: ArrayLike | None = None) -> Self:
        """Start afresh, and learn the objects in their order of appearance. Without `objects`, all views are one."""
        owners = np.zeros(np.shape(X)[0]) if objects is None else np.asarray(objects)
        check_consistent_length(X, T, owners)
        if self.__sklearn_is_fitted__():
            del self._model
        for first in np.sort(np.unique(owners, return_index=True)[1]):
            self.partial_fit(*(a[owners == owners[first]] for a in map(_indexable, (X, T))))
        return self

    def partial_fit(self, X: ArrayLike, T: ArrayLike) -> Self:
        settings = self.get_params()
        check_ranges(settings, _RANGES)
        random_state = settings.pop("random_state")
        if not self.__sklearn_is_fitted__():
            width = validate_data(self, X).shape[1]
            learner = CategoryLVQ({"transform": "raw"}, width, _targets(X, T).shape[1], seed_from(random_state))
            self._model = Categoriser("clvq", learner, [])
        self._model.learner.settings = {**self._model.learner.settings, **settings}
        return super().partial_fit(X, T)

    @property
    def prototypes_(self) -> np.ndarray:
        """The nodes, in rows."""
        return self._fitted().learner.nodes

    @property
    def prototype_labels_(self) -> np.ndarray:
        """Shape (nodes, categories) in -1, 0 and +1."""
        return self._fitted().learner.node_labels.T


def _targets(X: ArrayLike, T: ArrayLike) -> np.ndarray:
    targets = check_array(T, input_name="T")
    check_consistent_length(X, targets)
    if targets.dtype == bool or not np.isin(targets, (-1, 0, 1)).all():
        raise ValueError("T must hold +1 for yes, -1 for no and 0 for unknown.")
    return targets


def _names(T: ArrayLike) -> list[str]:
    return [str(column) for column in getattr(T, "columns", ())]


def _indexable(values: Any) -> Any:
    return values if hasattr(values, "columns") else np.asarray(values)
