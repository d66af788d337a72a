"""The LVQ21 estimator."""

from numpy.typing import ArrayLike

from lvqflow.classifiers.lvq21 import Lvq21
from lvqflow.estimators.base import PrototypeClassifier
from lvqflow.estimators.parameters import ClassWeight, PrototypeCounts, RandomState

_DEFAULTS = Lvq21()


class LVQ21(PrototypeClassifier):
    """Kohonen's LVQ2.1.

    For a sample near the border, the nearest right prototype is attracted and the nearest wrong one repelled.
    It can diverge. Training then stops, with a warning and `diverged_` set.

    Parameters
    ----------
    prototypes_per_class : int, list or dict
        A count, a list in the order of `classes_`, or a dict by label.
    epochs : int
        The number of shuffled passes.
    learning_rate : float
        The first pass's step, as a share of x - w. It falls linearly.
    window : float
        A sample counts if its two distances have a ratio of at least (1 - window) / (1 + window). 1 is no window.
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

    Examples
    --------
    >>> from lvqflow import LVQ21
    >>> model = LVQ21(random_state=0).fit([[0], [1], [4], [5]], ["low", "low", "high", "high"])
    >>> model.predict([[0.2], [4.8]]).tolist()
    ['low', 'high']
    """

    _method = Lvq21

    def __init__(
        self,
        *,
        prototypes_per_class: PrototypeCounts = _DEFAULTS.prototypes_per_class,
        epochs: int = _DEFAULTS.epochs,
        learning_rate: float = _DEFAULTS.learning_rate,
        window: float = _DEFAULTS.window,
        initial_prototypes: ArrayLike | None = None,
        class_weight: ClassWeight = None,
        random_state: RandomState = None,
    ) -> None:
        self.prototypes_per_class = prototypes_per_class
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.window = window
        self.initial_prototypes = initial_prototypes
        self.class_weight = class_weight
        self.random_state = random_state
