"""The RSLVQ estimator."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lvqflow.estimators.base import PrototypeClassifier


class RSLVQ(PrototypeClassifier):
    """Robust soft LVQ (Seo & Obermayer; eqs. 2 and 3 in de Vries & Biehl).

    Each prototype is the centre of a Gaussian, and learning ascends log P(label | x).

    Parameters
    ----------
    softness : the Gaussians' variance, as a share of the training data's total variance
    prototypes_per_class : a count, a list in the order of `classes_`, or a dict by label
    epochs, learning_rate : the number of passes, and the first one's step as a share of x - w
    initial_prototypes : shape (prototypes, features), class by class; by default k-means within each class
    class_weight, random_state : as in scikit-learn
    """

    _method = "rslvq"

    def __init__(
        self,
        *,
        prototypes_per_class: Any = 1,
        epochs: int = 40,
        learning_rate: float = 0.05,
        softness: float = 0.05,
        initial_prototypes: ArrayLike | None = None,
        class_weight: Any = None,
        random_state: Any = None,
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
        """The Gaussians' variance in the data's own units: the paper's v_soft."""
        return self._fitted().softness
