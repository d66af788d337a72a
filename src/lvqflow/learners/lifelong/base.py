"""What the life-long learners share: the window of recent objects, and the categories met so far."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

LabelledViews = tuple[np.ndarray, np.ndarray]  # features and targets


class Stream(NamedTuple):
    """What any learner has to know before its first object."""

    n_features: int
    n_categories: int
    window: int  # the number of objects that it sees at a time
    seed: int


class StreamLearner:
    """Targets have shape (views, categories): +1, -1, or 0 for unknown.

    In the arrays that `by_category` names, the first axis is the category, and a row of zeros stands for a category
    about which nothing is known.
    """

    by_category: tuple[str, ...] = ()

    def __init__(self, stream: Stream) -> None:
        self.n_features, self.window, self.seed = stream.n_features, stream.window, stream.seed
        self.epoch = 0
        self.window_views = np.empty((0, stream.n_features), np.float32)
        self.window_targets = np.empty((stream.n_categories, 0), np.int8)
        self.window_epochs = np.empty(0, np.int64)
        self.introduced = np.zeros(stream.n_categories, bool)  # has had a positive view

    def follow(self, objects: Sequence[LabelledViews]) -> Iterator[int]:
        """Learn the objects. Whenever it can be tested, yield the number that it has seen."""
        for seen, (X, T) in enumerate(objects, 1):
            self.learn(X, T)
            yield seen

    def learn(self, X: np.ndarray, T: np.ndarray) -> None:
        """One epoch, for one new object's views."""
        views, targets = self._admit(X, T)
        self._train(views, targets, np.random.default_rng([self.seed, self.epoch]))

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
        """Shape (views, categories), positive for "yes". A category not yet learned scores -1."""
        return np.where(self.introduced, self._scores(np.asarray(X, np.float32)), -1.0)

    def scores_and_margins(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A margin is a score that is graded from -1 to 1."""
        scores = self.scores(X)
        return scores, np.where(self.introduced, self._margins(np.asarray(X, np.float32), scores), -1.0)

    def can_deny(self) -> np.ndarray:
        """Per category, whether it has learned from a negative view."""
        raise NotImplementedError

    def insert_category(self, position: int) -> None:
        for name in ("window_targets", "introduced", *self.by_category):
            setattr(self, name, np.insert(getattr(self, name), position, 0, axis=0))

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

    def _train(self, new_views: np.ndarray, new_targets: np.ndarray, rng: np.random.Generator) -> None:
        raise NotImplementedError

    def _scores(self, X: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _margins(self, X: np.ndarray, scores: np.ndarray) -> np.ndarray:
        raise NotImplementedError


def relative_margin(to_no: np.ndarray, to_yes: np.ndarray) -> np.ndarray:
    """(d_no - d_yes) / (d_no + d_yes)."""
    return (to_no - to_yes) / np.maximum(to_no + to_yes, 1e-300)
