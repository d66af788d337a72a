"""The LVQ21 estimator."""

from dataclasses import dataclass

from lvqflow.classifiers.lvq21 import Lvq21
from lvqflow.estimators.docstrings import documented
from lvqflow.estimators.lvq import PrototypeClassifier

_DEFAULTS = Lvq21()


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class LVQ21(PrototypeClassifier):
    """Kohonen's LVQ2.1.

    For a sample near the border, the nearest right prototype is attracted and the nearest wrong one repelled.
    It can diverge. Training then stops, with a warning and `diverged_` set.

    Examples
    --------
    >>> from lvqflow import LVQ21
    >>> model = LVQ21(random_state=0).fit([[0], [1], [4], [5]], ["low", "low", "high", "high"])
    >>> model.predict([[0.2], [4.8]]).tolist()
    ['low', 'high']
    """

    _method = Lvq21

    learning_rate: float = _DEFAULTS.learning_rate
    patience: int | None = _DEFAULTS.patience
    window: float = _DEFAULTS.window
