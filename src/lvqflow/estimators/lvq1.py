"""The LVQ1 estimator."""

from numpy.typing import ArrayLike

from lvqflow.classifiers.lvq1 import Lvq1
from lvqflow.estimators.base import PrototypeClassifier
from lvqflow.estimators.parameters import ClassWeight, PrototypeCounts, RandomState

_DEFAULTS = Lvq1()


class LVQ1(PrototypeClassifier):
    """Kohonen's LVQ1.

    The nearest prototype is attracted if its label is right, and else repelled.

    Parameters
    ----------
    prototypes_per_class : int, list or dict
        A count, a list in the order of `classes_`, or a dict by label.
    epochs : int
        The number of shuffled passes.
    learning_rate : float
        The first pass's step, as a share of x - w. It falls linearly.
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
    >>> from lvqflow import LVQ1
    >>> model = LVQ1(random_state=0).fit([[0], [1], [4], [5]], ["low", "low", "high", "high"])
    >>> model.predict([[0.2], [4.8]]).tolist()
    ['low', 'high']
    """

    _method = Lvq1

    def __init__(
        self,
        *,
        prototypes_per_class: PrototypeCounts = _DEFAULTS.prototypes_per_class,
        epochs: int = _DEFAULTS.epochs,
        learning_rate: float = _DEFAULTS.learning_rate,
        initial_prototypes: ArrayLike | None = None,
        class_weight: ClassWeight = None,
        random_state: RandomState = None,
    ) -> None:
        self.prototypes_per_class = prototypes_per_class
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.initial_prototypes = initial_prototypes
        self.class_weight = class_weight
        self.random_state = random_state
