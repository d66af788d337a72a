"""The LVQ1 estimator."""

from dataclasses import dataclass

from lvqflow.classifiers.lvq1 import Lvq1
from lvqflow.estimators.docstrings import documented
from lvqflow.estimators.lvq import PrototypeClassifier

_DEFAULTS = Lvq1()


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class LVQ1(PrototypeClassifier):
    """Kohonen's LVQ1.

    The nearest prototype is attracted if its label is right, and else repelled.

    Examples
    --------
    >>> from lvqflow import LVQ1
    >>> model = LVQ1(random_state=0).fit([[0], [1], [4], [5]], ["low", "low", "high", "high"])
    >>> model.predict([[0.2], [4.8]]).tolist()
    ['low', 'high']
    """

    _method = Lvq1

    learning_rate: float = _DEFAULTS.learning_rate
