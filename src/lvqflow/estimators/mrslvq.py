"""The MRSLVQ estimator."""

from dataclasses import dataclass

from lvqflow.classifiers.mrslvq import Mrslvq
from lvqflow.estimators.docstrings import documented
from lvqflow.estimators.with_cost import CostClassifier
from lvqflow.estimators.with_metric import MatrixClassifier

_DEFAULTS = Mrslvq()


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class MRSLVQ(MatrixClassifier, CostClassifier):
    """Matrix RSLVQ (Schneider, Biehl & Hammer).

    RSLVQ's cost, with a learned linear map. The map's size takes the place of `softness`.

    Examples
    --------
    >>> from lvqflow import MRSLVQ
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> model = MRSLVQ(random_state=0).fit(X, y)
    >>> X.columns[model.feature_importances_.argmax()].startswith("petal")
    True
    >>> model.predict_proba(X[:1]).round(2).tolist()
    [[1.0, 0.0, 0.0]]
    """

    _method = Mrslvq

    penalty: float = _DEFAULTS.penalty
