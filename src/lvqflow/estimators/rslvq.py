"""The RSLVQ estimator."""

import numpy as np
from numpy.typing import ArrayLike

from lvqflow.classifiers.rslvq import Rslvq
from lvqflow.estimators.base import PrototypeClassifier
from lvqflow.estimators.parameters import ClassWeight, PrototypeCounts, RandomState
from lvqflow.learners.decisions import Mixture

_DEFAULTS = Rslvq()


class RSLVQ(PrototypeClassifier):
    """Robust soft LVQ (Seo & Obermayer).

    Each prototype is the centre of a Gaussian, and learning ascends log P(label | x).

    Parameters
    ----------
    prototypes_per_class : int, list or dict
        A count, a list in the order of `classes_`, or a dict by label.
    epochs : int
        The number of shuffled passes.
    learning_rate : float
        The first pass's step, as a share of x - w. It falls linearly.
    softness : float
        The Gaussians' variance, as a share of the training data's total variance.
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
    softness_ : float
        The Gaussians' variance in the data's own units: the paper's v_soft.

    References
    ----------
    de Vries and Biehl, Analysis of Robust Soft Learning Vector Quantization and an application to Facial
    Expression Recognition, eqs. 2 and 3.

    Examples
    --------
    >>> from lvqflow import RSLVQ
    >>> model = RSLVQ(random_state=0).fit([[0], [1], [4], [5]], ["low", "low", "high", "high"])
    >>> model.predict([[0.2], [4.8]]).tolist()
    ['low', 'high']
    >>> model.predict_proba([[0.2], [4.8]]).round(2)
    array([[0., 1.],
           [1., 0.]])
    """

    _method = Rslvq

    def __init__(
        self,
        *,
        prototypes_per_class: PrototypeCounts = _DEFAULTS.prototypes_per_class,
        epochs: int = _DEFAULTS.epochs,
        learning_rate: float = _DEFAULTS.learning_rate,
        softness: float = _DEFAULTS.softness,
        initial_prototypes: ArrayLike | None = None,
        class_weight: ClassWeight = None,
        random_state: RandomState = None,
    ) -> None:
        self.prototypes_per_class = prototypes_per_class
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.softness = softness
        self.initial_prototypes = initial_prototypes
        self.class_weight = class_weight
        self.random_state = random_state

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Eq. 3, summed over each class's prototypes. These probabilities are not calibrated."""
        return np.exp(self._scores(X))

    @property
    def softness_(self) -> float:
        decision = self._fitted().decision
        assert isinstance(decision, Mixture)
        return decision.variance
