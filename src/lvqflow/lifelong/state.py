"""What every life-long learner's state has, and how its yes-or-no answers are scored."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lvqflow.core.errors import InputError

LabelledViews = tuple[np.ndarray, np.ndarray]  # features and targets


class Stream(NamedTuple):
    """What any learner has to know before its first object.

    Examples
    --------
    >>> Stream(n_features=716, n_categories=15, window=3, seed=0).n_categories
    15
    """

    n_features: int
    n_categories: int
    window: int  # the number of objects that it sees at a time
    seed: int


class LearnerState:
    """All that a life-long learner has learned. A subclass defines `update` and `decision_function`.

    It keeps what it learns in NumPy arrays, and names them. A model file then holds them under those names.

    Attributes
    ----------
    by_category : tuple of str
        The arrays whose first axis is the category. A category that comes later gets a row of zeros in each.
    shared : tuple of str
        Its other arrays.

    Examples
    --------
    >>> import numpy as np
    >>> from lvqflow.components import LearnerState, Stream
    >>> class Sums(LearnerState):
    ...     by_category = ("sums",)
    ...     def __init__(self, stream):
    ...         super().__init__(stream)
    ...         self.sums = np.zeros((stream.n_categories, stream.n_features))
    ...     def update(self, X, T, rng):
    ...         self.sums += T.T @ X
    ...     def decision_function(self, X):
    ...         return X @ self.sums.T
    >>> state = Sums(Stream(n_features=2, n_categories=1, window=3, seed=0))
    >>> state.learn(np.eye(2), np.array([[+1], [-1]]))
    >>> state.scores(np.array([[3.0, 1.0]]))
    array([[2.]])
    """

    by_category: tuple[str, ...] = ("window_targets", "introduced")
    shared: tuple[str, ...] = ("window_views", "window_epochs")

    def __init__(self, stream: Stream) -> None:
        self.n_features, self.window, self.seed = stream.n_features, stream.window, stream.seed
        self.epoch = 0
        self.window_views = np.empty((0, stream.n_features), np.float32)
        self.window_targets = np.empty((stream.n_categories, 0), np.int8)
        self.window_epochs = np.empty(0, np.int64)
        self.introduced = np.zeros(stream.n_categories, bool)  # has had a positive view

    def update(self, X: np.ndarray, T: np.ndarray, rng: np.random.Generator) -> None:
        """Learn a new object's views. T has shape (views, categories): +1, -1, or 0 for unknown."""
        raise InputError(f"{type(self).__name__} lacks the method update(X, T, rng). Define it.")

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        """Shape (views, categories), positive for "yes"."""
        raise InputError(f"{type(self).__name__} lacks the method decision_function(X). Define it.")

    def array_names(self, *groups: str) -> list[str]:
        """Those that its class and its base classes list in "by_category", in "shared", or in both."""
        lists = [vars(owner).get(group, ()) for owner in type(self).__mro__ for group in groups]
        return sorted({name for names in lists for name in ([names] if isinstance(names, str) else names)})

    def follow(self, objects: Sequence[LabelledViews]) -> Iterator[int]:
        """Learn the objects. Whenever it can be tested, yield the number that it has seen."""
        for seen, (X, T) in enumerate(objects, 1):
            self.learn(X, T)
            yield seen

    def learn(self, X: np.ndarray, T: np.ndarray) -> None:
        """One epoch, for one new object's views."""
        views, targets = self._admit(X, T)
        self.update(views, targets, np.random.default_rng([self.seed, self.epoch]))

    def _admit(self, X: np.ndarray, T: np.ndarray) -> LabelledViews:
        """Step 0: the views enter the window, and the oldest object leaves."""
        self.epoch += 1
        X, T = X.astype(np.float32), T.astype(np.int8)
        stays = self.window_epochs > self.epoch - self.window
        self.window_views = np.vstack([self.window_views[stays], X])
        self.window_targets = np.hstack([self.window_targets[:, stays], T.T])
        self.window_epochs = np.append(self.window_epochs[stays], np.full(len(X), self.epoch))
        self.introduced |= (T > 0).any(axis=0)
        return X.astype(float), T

    def learn_all(self, objects: Sequence[LabelledViews]) -> None:
        """As `learn` for each in turn, where only the end matters."""
        for X, T in objects:
            self.learn(X, T)

    def scores(self, X: np.ndarray) -> np.ndarray:
        """`decision_function`, checked. A category not yet learned scores -1."""
        views, expected = np.asarray(X, np.float32).view(), (len(X), len(self.introduced))
        views.flags.writeable = False  # the test views serve every test
        scores = np.asarray(self.decision_function(views))
        if scores.shape != expected or np.isnan(scores[:, self.introduced]).any():
            fault = "NaN" if scores.shape == expected else f"the shape {scores.shape}, not {expected}"
            raise InputError(
                f"{type(self).__name__}.decision_function gave {fault}. Let it score each view and category."
            )
        return np.where(self.introduced, scores, -1.0)

    def scores_and_margins(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A margin is a score that is graded from -1 to 1."""
        scores = self.scores(X)
        return scores, np.where(self.introduced, self._margins(np.asarray(X, np.float32), scores), -1.0)

    def can_deny(self) -> np.ndarray:
        """Per category, whether it has learned from a negative view. One that does not tell is taken to have."""
        return np.ones(len(self.introduced), bool)

    def insert_categories(self, positions: Sequence[int]) -> None:
        """Each goes before the category that is at its position now."""
        for name in self.array_names("by_category") if positions else ():
            setattr(self, name, np.insert(getattr(self, name), positions, 0, axis=0))

    def node_count(self) -> int:
        return 0

    def features_of(self, category: int) -> np.ndarray:
        """The features that decide a category."""
        if not self.introduced[category]:
            return np.empty(0, np.int64)
        return np.arange(self.n_features)

    def feature_weights(self, category: int) -> np.ndarray:
        """Of `features_of`, from 0 to 1."""
        return np.ones(len(self.features_of(category)))

    def _margins(self, X: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """2 p - 1, if the score is taken for the log of the odds."""
        return np.tanh(scores / 2)


def relative_margin(to_no: np.ndarray, to_yes: np.ndarray) -> np.ndarray:
    """(d_no - d_yes) / (d_no + d_yes)."""
    return (to_no - to_yes) / np.maximum(to_no + to_yes, 1e-300)


def category_accuracies(T: np.ndarray, yes: np.ndarray) -> np.ndarray:
    """Balanced accuracy per column. Unknown targets are left out. NaN without both positive and negative views."""
    with np.errstate(invalid="ignore"):
        sensitivity = (yes & (T > 0)).sum(axis=0) / (T > 0).sum(axis=0)
        specificity = (~yes & (T < 0)).sum(axis=0) / (T < 0).sum(axis=0)
    return (sensitivity + specificity) / 2
