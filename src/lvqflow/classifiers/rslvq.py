"""Robust soft LVQ (Seo & Obermayer; eqs. 2 and 3 in de Vries & Biehl)."""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from lvqflow.classifiers.online import LearningRate, Patience
from lvqflow.classifiers.with_cost import CostClassifier
from lvqflow.core.bounds import Positive
from lvqflow.core.description import Description

if TYPE_CHECKING:
    from lvqflow.learners.method import Rule

Softness = Annotated[Positive, Field(description="the Gaussians' variance, as a share of the data's total variance")]


class Rslvq(CostClassifier):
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

    def rule(self) -> "Rule":
        from lvqflow.learners import costs, rules
        from lvqflow.learners.method import SoftRule

        return SoftRule(rules.rslvq, self.softness, costs.rslvq)
