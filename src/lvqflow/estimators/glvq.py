"""The GLVQ estimator."""

from dataclasses import dataclass

from lvqflow.classifiers.glvq import Glvq
from lvqflow.estimators.docstrings import documented
from lvqflow.estimators.with_cost import GlvqFamily

_DEFAULTS = Glvq()


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class GLVQ(GlvqFamily):
    """Generalised LVQ (Sato & Yamada).

    Learning descends sigmoid(steepness * (d+ - d-) / (d+ + d-)), where d+ and d- are the squared distances to the
    nearest right and the nearest wrong prototype.

    Examples
    --------
    >>> from lvqflow import GLVQ
    >>> model = GLVQ(random_state=0).fit([[0], [1], [4], [5]], ["low", "low", "high", "high"])
    >>> model.predict([[0.2], [4.8]]).tolist()
    ['low', 'high']
    """

    _method = Glvq

    epochs: int | None = _DEFAULTS.epochs
    learning_rate: float = _DEFAULTS.learning_rate
