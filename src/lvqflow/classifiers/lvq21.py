"""Kohonen's LVQ2.1."""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from lvqflow.classifiers.online import LearningRate, OnlineClassifier, Patience
from lvqflow.core.bounds import Share
from lvqflow.core.description import Description

if TYPE_CHECKING:
    from lvqflow.learners.method import Rule


class Lvq21(OnlineClassifier):
    preset = "lvq21"
    described_as = Description(
        "LVQ2.1", "LVQ that attracts the nearest right prototype and repels the nearest wrong one", ("kohonen1990",)
    )
    tuning_grid = {"window": [0.02, 0.05, 0.2], "learning_rate": [0.002, 0.02]}

    learning_rate: LearningRate = 0.01
    patience: Patience = None  # as in the paper
    window: Annotated[Share, Field(description="how near the border a sample must be to count; 1 is no window")] = 0.05

    def rule(self) -> "Rule":
        from lvqflow.learners import rules
        from lvqflow.learners.method import Rule

        return Rule(rules.lvq21, self.window)
