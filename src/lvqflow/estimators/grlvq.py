"""The GRLVQ estimator."""

from typing import Any

from numpy.typing import ArrayLike

from lvqflow.estimators.base import MetricClassifier


class GRLVQ(MetricClassifier):
    """Generalised relevance LVQ (Hammer & Villmann).

    GLVQ's cost, with a learned weight for each feature: d = sum of relevances_ * (x - w)^2.

    Parameters
    ----------
    steepness : the higher, the more learning keeps to samples near the border
    metric_learning_rate : the first step size of the metric
    prototypes_per_class : a count, a list in the order of `classes_`, or a dict by label
    epochs, learning_rate : the number of passes, and the first one's step as a share of x - w
    initial_prototypes : shape (prototypes, features), class by class; by default k-means within each class
    class_weight, random_state : as in scikit-learn
    """

    _method = "grlvq"

    def __init__(
        self,
        *,
        prototypes_per_class: Any = 1,
        epochs: int = 20,
        learning_rate: float = 0.02,
        steepness: float = 15.0,
        metric_learning_rate: float = 0.2,
        initial_prototypes: ArrayLike | None = None,
        class_weight: Any = None,
        random_state: Any = None,
    ) -> None:
        self.prototypes_per_class = prototypes_per_class
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.steepness = steepness
        self.metric_learning_rate = metric_learning_rate
        self.initial_prototypes = initial_prototypes
        self.class_weight = class_weight
        self.random_state = random_state
