"""Generalised LVQ (Sato & Yamada)."""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from lvqflow.classifiers.online import Epochs, LearningRate
from lvqflow.classifiers.with_cost import CostClassifier
from lvqflow.core.bounds import Positive
from lvqflow.core.description import Description

if TYPE_CHECKING:
    from lvqflow.learners.method import Rule

Steepness = Annotated[Positive, Field(description="the higher, the more learning keeps to the border")]


class GlvqFamily(CostClassifier):
    steepness: Steepness = 15.0

    def rule(self) -> "Rule":
        from lvqflow.learners import costs, rules
        from lvqflow.learners.method import Rule

        strengths = rules.glvq_tracking if self.schedule == "constant" else rules.glvq
        return Rule(strengths, self.steepness, costs.glvq)


class Glvq(GlvqFamily):
    preset = "glvq"
    described_as = Description(
        "GLVQ", "generalised LVQ, which widens the margin between right and wrong prototypes", ("sato1995",)
    )
    tuning_grid = {"steepness": [5, 15, 40], "learning_rate": [0.01, 0.05]}

    epochs: Epochs = 15
    learning_rate: LearningRate = 0.05
