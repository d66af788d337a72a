"""Robust soft LVQ, with Euclidean distances, with a learned matrix, or with local matrices."""

from typing import Annotated

from pydantic import Field

from lvqflow.classifiers.learned_metric import LocalMatrixLVQ, MatrixLVQ, Penalty
from lvqflow.classifiers.lvq import CostLVQ, LearningRate, Patience
from lvqflow.core.bounds import Positive
from lvqflow.core.component import Description
from lvqflow.lvq import rules
from lvqflow.lvq.variant import GaussianRule, Rule, SoftRule

Softness = Annotated[Positive, Field(description="the Gaussians' variance, as a share of the data's total variance")]
_VARIANCE = 1.0  # no setting, since a matrix learns its own size


class RSLVQ(CostLVQ):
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

    preset = "rslvq"
    described_as = Description(
        "RSLVQ", "robust soft LVQ, which moves all prototypes so that the right class gains probability", ("seo2003",)
    )
    tuning_grid = {"softness": [0.01, 0.05, 0.25], "learning_rate": [0.03, 0.15]}
    swept = True
    prominence = 2

    learning_rate: LearningRate = 0.05
    patience: Patience = None  # as in the paper
    softness: Softness = 0.05

    def remark(self) -> str:
        if all(candidate.prototypes_per_class == 1 for candidate in self.candidates()):
            return super().remark()
        decision = f"{self.name} answered with the class whose prototypes had the largest summed probability."
        return f"{decision} {super().remark()}".strip()

    def rule(self) -> Rule:
        return SoftRule(rules.rslvq, self.softness, rules.rslvq_cost)


class MRSLVQ(MatrixLVQ):
    """Matrix RSLVQ (Schneider, Biehl & Hammer).

    RSLVQ's cost, with a learned linear map. The map's size takes the place of `softness`.
    """

    preset = "mrslvq"
    described_as = Description("MRSLVQ", "robust soft LVQ with a learned matrix in its distance", ("schneider2009b",))

    penalty: Penalty = 5.0

    def rule(self) -> Rule:
        return GaussianRule(rules.rslvq, _VARIANCE, rules.rslvq_cost)


class LMRSLVQ(MRSLVQ, LocalMatrixLVQ):
    """Local matrix RSLVQ (Schneider, Biehl & Hammer).

    RSLVQ's cost, with a learned linear map for each class or prototype. So the borders can be curved. The maps' sizes
    take the place of `softness`.
    """

    preset = "lmrslvq"
    described_as = Description(
        "LMRSLVQ", "robust soft LVQ with a learned matrix for each class or prototype", ("schneider2009b",)
    )
