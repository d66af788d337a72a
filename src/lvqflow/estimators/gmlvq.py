"""The GMLVQ estimator."""

from dataclasses import dataclass

from lvqflow.classifiers.gmlvq import Gmlvq
from lvqflow.estimators.docstrings import documented
from lvqflow.estimators.with_cost import GlvqFamily
from lvqflow.estimators.with_metric import MatrixClassifier


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class GMLVQ(MatrixClassifier, GlvqFamily):
    """Generalised matrix LVQ (Schneider, Biehl & Hammer).

    GLVQ's cost, with a learned linear map: d = |omega_ (x - w)|^2.

    Examples
    --------
    >>> from lvqflow import GMLVQ
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> model = GMLVQ(random_state=0).fit(X, y)
    >>> X.columns[model.feature_importances_.argmax()].startswith("petal")
    True
    >>> model.project(X, 2).shape
    (150, 2)
    """

    _method = Gmlvq
