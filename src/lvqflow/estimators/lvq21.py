"""The LVQ21 estimator."""

from typing import Any

from numpy.typing import ArrayLike

from lvqflow.estimators.base import PrototypeClassifier


class LVQ21(PrototypeClassifier):
    """Kohonen's LVQ2.1.

    For a sample near the border, the nearest right prototype is attracted and the nearest wrong one repelled.
    It can diverge. Training then stops, with a warning and `diverged_` set.

    Parameters
    ----------
    window : how near the border a sample must be: its two distances have a ratio of at least
        (1 - window) / (1 + window). 1 is no window.
    prototypes_per_class : a count, a list in the order of `classes_`, or a dict by label
    epochs, learning_rate : the number of passes, and the first one's step as a share of x - w
    initial_prototypes : shape (prototypes, features), class by class; by default k-means within each class
    class_weight, random_state : as in scikit-learn
    """

    _method = "lvq21"

    def __init__(
        self,
        *,
        prototypes_per_class: Any = 1,
        epochs: int = 40,
        learning_rate: float = 0.01,
        window: float = 0.05,
        initial_prototypes: ArrayLike | None = None,
        class_weight: Any = None,
        random_state: Any = None,
    ) -> None:
        self.prototypes_per_class = prototypes_per_class
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.window = window
        self.initial_prototypes = initial_prototypes
        self.class_weight = class_weight
        self.random_state = random_state
