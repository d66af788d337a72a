"""The RSLVQ estimator."""

from dataclasses import dataclass

from lvqflow.classifiers.rslvq import Rslvq
from lvqflow.estimators.docstrings import documented
from lvqflow.estimators.with_cost import CostClassifier
from lvqflow.learners.decisions import Mixture

_DEFAULTS = Rslvq()


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class RSLVQ(CostClassifier):
    """Robust soft LVQ (Seo & Obermayer).

    Each prototype is the centre of a Gaussian, and learning ascends log P(label | x).

    References
    ----------
    de Vries and Biehl, Analysis of Robust Soft Learning Vector Quantization and an application to Facial
    Expression Recognition, eqs. 2 and 3.

    Examples
    --------
    >>> from lvqflow import RSLVQ
    >>> model = RSLVQ(random_state=0).fit([[0], [1], [4], [5]], ["low", "low", "high", "high"])
    >>> model.predict([[0.2], [4.8]]).tolist()
    ['low', 'high']
    >>> model.predict_proba([[0.2], [4.8]]).round(2)
    array([[0., 1.],
           [1., 0.]])
    """

    _method = Rslvq

    learning_rate: float = _DEFAULTS.learning_rate
    patience: int | None = _DEFAULTS.patience
    softness: float = _DEFAULTS.softness

    @property
    def softness_(self) -> float:
        decision = self._fitted().decision
        assert isinstance(decision, Mixture)
        return decision.variance
