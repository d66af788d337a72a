"""The LMRSLVQ estimator."""

from dataclasses import dataclass

from lvqflow.classifiers.lmrslvq import Lmrslvq
from lvqflow.estimators.docstrings import documented
from lvqflow.estimators.with_cost import CostClassifier
from lvqflow.estimators.with_metric import LocalClassifier

_DEFAULTS = Lmrslvq()


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class LMRSLVQ(LocalClassifier, CostClassifier):
    """Local matrix RSLVQ (Schneider, Biehl & Hammer).

    RSLVQ's cost, with a learned linear map for each class or prototype. So the borders can be curved. The maps' sizes
    take the place of `softness`.

    Examples
    --------
    >>> from lvqflow import LMRSLVQ
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> model = LMRSLVQ(random_state=0).fit(X, y)
    >>> X.columns[model.feature_importances_.argmax()].startswith("petal")
    True
    >>> model.local_relevance_matrices_.shape
    (3, 4, 4)
    """

    _method = Lmrslvq

    penalty: float = _DEFAULTS.penalty
