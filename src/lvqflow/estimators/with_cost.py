"""The estimators whose rule descends a cost. They have the batch solver."""

from dataclasses import dataclass

from lvqflow.classifiers.glvq import Glvq
from lvqflow.estimators.lvq import PrototypeClassifier

_DEFAULTS = Glvq()


@dataclass(kw_only=True, eq=False, repr=False)
class CostClassifier(PrototypeClassifier):
    solver: str = _DEFAULTS.solver
    max_iter: int = _DEFAULTS.max_iter
    tol: float = _DEFAULTS.tol


@dataclass(kw_only=True, eq=False, repr=False)
class GlvqFamily(CostClassifier):
    steepness: float = _DEFAULTS.steepness
