"""The LFM estimator."""

from dataclasses import dataclass

from lvqflow.classifiers.lfm import Lfm
from lvqflow.estimators.docstrings import documented
from lvqflow.estimators.lvq import PrototypeClassifier

_DEFAULTS = Lfm()


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class LFM(PrototypeClassifier):
    """Learning from mistakes.

    For a misclassified sample, the nearest right prototype is attracted and the nearest wrong one repelled.

    Examples
    --------
    >>> from lvqflow import LFM
    >>> model = LFM(random_state=0).fit([[0], [1], [4], [5]], ["low", "low", "high", "high"])
    >>> model.predict([[0.2], [4.8]]).tolist()
    ['low', 'high']
    """

    _method = Lfm

    learning_rate: float = _DEFAULTS.learning_rate
