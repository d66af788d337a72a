"""The GLVQ estimator."""

from typing import Any

from numpy.typing import ArrayLike

from lvqflow.estimators.base import PrototypeClassifier


class GLVQ(PrototypeClassifier):
    """Generalised LVQ (Sato & Yamada).

    Learning descends sigmoid(steepness * (d+ - d-) / (d+ + d-)), where d+ and d- are the squared distances to the
    nearest right and the nearest wrong prototype.

    Parameters
    ----------
    steepness : the higher, the more learning keeps to samples near the border
    prototypes_per_class : a count, a list in the order of `classes_`, or a dict by label
    epochs, learning_rate : the number of passes, and the first one's step as a share of x - w
    initial_prototypes : shape (prototypes, features), class by class; by default k-means within each class
    class_weight, random_state : as in scikit-learn
    """

    _method = "glvq"

    def __init__(
        self,
        *,
        prototypes_per_class: Any = 1,
        epochs: int = 15,
        learning_rate: float = 0.05,
        steepness: float = 15.0,
        initial_prototypes: ArrayLike | None = None,
        class_weight: Any = None,
        random_state: Any = None,
    ) -> None:
        self.prototypes_per_class = prototypes_per_class
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.steepness = steepness
        self.initial_prototypes = initial_prototypes
        self.class_weight = class_weight
        self.random_state = random_state
