"""The GMLVQ estimator."""

import numpy as np
from numpy.typing import ArrayLike

from lvqflow.classifiers.gmlvq import Gmlvq
from lvqflow.estimators.base import MetricClassifier
from lvqflow.estimators.parameters import ClassWeight, PrototypeCounts, RandomState

_DEFAULTS = Gmlvq()


class GMLVQ(MetricClassifier):
    """Generalised matrix LVQ.

    GLVQ's cost, with a learned linear map: d = |omega_ (x - w)|^2.

    Parameters
    ----------
    prototypes_per_class : int, list or dict
        A count, a list in the order of `classes_`, or a dict by label.
    epochs : int
        The number of shuffled passes.
    learning_rate : float
        The first pass's step, as a share of x - w. It falls linearly.
    steepness : float
        The higher, the more learning keeps to samples near the border.
    metric_learning_rate : float
        The first step size of the metric.
    rank : int
        The number of rows of `omega_`, and at most the number of features.
    initial_prototypes : array-like of shape (prototypes, features), optional
        Class by class. By default they start at the class means, or by k-means within each class.
    class_weight : dict or "balanced", optional
        It multiplies the step, up to 1.
    random_state : int or RandomState, optional
        For the start, and for the order of the samples.

    Attributes
    ----------
    prototypes_ : ndarray of shape (prototypes, features)
    prototype_labels_ : ndarray of shape (prototypes,)
    classes_ : ndarray of shape (classes,)
    learning_curve_ : ndarray of shape (passes,)
        The share of samples whose nearest prototype was wrong just before their update.
    diverged_ : bool
        Whether training stopped early, at its last stable pass.
    relevances_ : ndarray of shape (features,)
        Each feature's weight, in its own units. They sum to 1.
    omega_ : ndarray of shape (rank, features)
        The map, with a sum of squares of 1.

    Examples
    --------
    >>> from lvqflow import GMLVQ
    >>> model = GMLVQ(random_state=0).fit([[0], [1], [4], [5]], ["low", "low", "high", "high"])
    >>> model.predict([[0.2], [4.8]]).tolist()
    ['low', 'high']
    >>> model.transform([[0.2], [4.8]]).shape
    (2, 1)
    """

    _method = Gmlvq

    def __init__(
        self,
        *,
        prototypes_per_class: PrototypeCounts = _DEFAULTS.prototypes_per_class,
        epochs: int = _DEFAULTS.epochs,
        learning_rate: float = _DEFAULTS.learning_rate,
        steepness: float = _DEFAULTS.steepness,
        metric_learning_rate: float = _DEFAULTS.metric_learning_rate,
        rank: int = _DEFAULTS.rank,
        initial_prototypes: ArrayLike | None = None,
        class_weight: ClassWeight = None,
        random_state: RandomState = None,
    ) -> None:
        self.prototypes_per_class = prototypes_per_class
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.steepness = steepness
        self.metric_learning_rate = metric_learning_rate
        self.rank = rank
        self.initial_prototypes = initial_prototypes
        self.class_weight = class_weight
        self.random_state = random_state

    @property
    def omega_(self) -> np.ndarray:
        return self._metric().unscaled_omega()
