"""The LVQ1 estimator."""

from typing import Any

from numpy.typing import ArrayLike

from lvqflow.estimators.base import PrototypeClassifier


class LVQ1(PrototypeClassifier):
    """Kohonen's LVQ1.

    The nearest prototype is attracted if its label is right, and else repelled.

    Parameters
    ----------
    prototypes_per_class : a count, a list in the order of `classes_`, or a dict by label
    epochs, learning_rate : the number of passes, and the first one's step as a share of x - w
    initial_prototypes : shape (prototypes, features), class by class; by default k-means within each class
    class_weight, random_state : as in scikit-learn
    """

    _method = "lvq1"

    def __init__(
        self,
        *,
        prototypes_per_class: Any = 1,
        epochs: int = 40,
        learning_rate: float = 0.002,
        initial_prototypes: ArrayLike | None = None,
        class_weight: Any = None,
        random_state: Any = None,
    ) -> None:
        self.prototypes_per_class = prototypes_per_class
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.initial_prototypes = initial_prototypes
        self.class_weight = class_weight
        self.random_state = random_state
