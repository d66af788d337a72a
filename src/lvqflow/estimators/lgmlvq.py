"""The LGMLVQ estimator."""

from dataclasses import dataclass

from lvqflow.classifiers.lgmlvq import Lgmlvq
from lvqflow.estimators.docstrings import documented
from lvqflow.estimators.with_cost import GlvqFamily
from lvqflow.estimators.with_metric import LocalClassifier

_DEFAULTS = Lgmlvq()


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class LGMLVQ(LocalClassifier, GlvqFamily):
    """Localised GMLVQ (Schneider, Biehl & Hammer).

    GLVQ's cost, with a learned linear map for each class or prototype. So the borders can be curved.

    Examples
    --------
    >>> from lvqflow import LGMLVQ
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> model = LGMLVQ(random_state=0).fit(X, y)
    >>> X.columns[model.feature_importances_.argmax()].startswith("petal")
    True
    >>> model.local_relevance_matrices_.shape
    (3, 4, 4)
    """

    _method = Lgmlvq

    steepness: float = _DEFAULTS.steepness
    penalty: float = _DEFAULTS.penalty
