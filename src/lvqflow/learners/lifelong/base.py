"""What the life-long learners share: the window, and a state that is nothing but named arrays."""

from collections.abc import Mapping
from typing import Any

import numpy as np


class StreamLearner:
    """Targets have shape (views, categories): +1, -1, or 0 for unknown.

    Every attribute but `settings` is an array, and is saved under its name. In `by_category` arrays the first axis
    is the category, and a row of zeros stands for a category about which nothing is known.
    """

    by_category: tuple[str, ...] = ()

    def __init__(self, settings: Mapping[str, Any], n_features: int, n_categories: int, seed: int) -> None:
        self.settings = settings
        self.seed, self.epoch = np.array([seed]), np.array([0])
        self.window_views = np.empty((0, n_features), np.float32)
        self.window_targets = np.empty((n_categories, 0), np.int8)
        self.window_epochs = np.empty(0, np.int64)
        self.introduced = np.zeros(n_categories, bool)  # has had a positive view

    def learn(self, X: np.ndarray, T: np.ndarray) -> None:
        """One epoch, for one new object's views. Step 0: they enter the window, and the oldest object leaves."""
        self.epoch = self.epoch + 1
        X, T = X.astype(np.float32), T.astype(np.int8)
        stays = self.window_epochs > self.epoch - self.settings["window"]
        self.window_views = np.vstack([self.window_views[stays], X])
        self.window_targets = np.hstack([self.window_targets[:, stays], T.T])
        self.window_epochs = np.append(self.window_epochs[stays], self.epoch.repeat(len(X)))
        self.introduced |= (T > 0).any(axis=0)
        self._train(X.astype(float), T, np.random.default_rng([*self.seed, *self.epoch]))

    def scores(self, X: np.ndarray) -> np.ndarray:
        """Shape (views, categories), positive for "yes". A category not yet learned scores -1."""
        return np.where(self.introduced, self._scores(np.asarray(X, np.float32)), -1.0)

    def insert_category(self, position: int) -> None:
        for name in ("window_targets", "introduced", *self.by_category):
            setattr(self, name, np.insert(getattr(self, name), position, 0, axis=0))

    def state(self) -> dict[str, np.ndarray]:
        return {name: value for name, value in vars(self).items() if name != "settings"}

    def node_count(self) -> int:
        return 0

    def features_of(self, category: int) -> np.ndarray:
        """The features that decide a category."""
        return np.arange(self.window_views.shape[1] * self.introduced[category])

    def _train(self, new_views: np.ndarray, new_targets: np.ndarray, rng: np.random.Generator) -> None:
        raise NotImplementedError

    def _scores(self, X: np.ndarray) -> np.ndarray:
        raise NotImplementedError
