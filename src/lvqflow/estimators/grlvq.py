"""The GRLVQ estimator."""

from dataclasses import dataclass

from lvqflow.classifiers.grlvq import Grlvq
from lvqflow.estimators.docstrings import documented
from lvqflow.estimators.with_cost import GlvqFamily
from lvqflow.estimators.with_metric import MetricClassifier


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class GRLVQ(MetricClassifier, GlvqFamily):
    """Generalised relevance LVQ (Hammer & Villmann).

    GLVQ's cost, with a learned weight for each feature: d = sum of relevances_ * (x - w)^2.

    Examples
    --------
    >>> from lvqflow import GRLVQ
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> model = GRLVQ(random_state=0).fit(X, y)
    >>> X.columns[model.feature_importances_.argmax()].startswith("petal")
    True
    >>> model.predict(X[:2]).tolist()
    [0, 0]
    """

    _method = Grlvq
