"""The two families whose rule descends a cost. They have the batch solver, and give probabilities."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lvqflow.classifiers.glvq import Glvq
from lvqflow.estimators.lvq import PrototypeClassifier
from lvqflow.learners.probabilities import probabilities

_DEFAULTS = Glvq()


@dataclass(kw_only=True, eq=False, repr=False)
class CostClassifier(PrototypeClassifier):
    solver: str = _DEFAULTS.solver
    max_iter: int = _DEFAULTS.max_iter
    tol: float = _DEFAULTS.tol


@dataclass(kw_only=True, eq=False, repr=False)
class GlvqFamily(CostClassifier):
    steepness: float = _DEFAULTS.steepness

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """The softmax of the margins, times a factor that `fit` chose on the training data.

        Without one, as after `partial_fit` alone, two classes get the sigmoid of the cost itself.
        """
        samples = self._samples(X)
        sharpness = self._model.sharpness or self.steepness / 2
        return probabilities(self._scores(samples), sharpness)


class RslvqFamily(CostClassifier):
    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Eq. 3, summed over each class's prototypes. These probabilities are not calibrated."""
        return np.exp(self._scores(self._samples(X)))
