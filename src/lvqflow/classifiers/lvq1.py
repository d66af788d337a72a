"""Kohonen's LVQ1."""

from typing import TYPE_CHECKING

from lvqflow.classifiers.online import LearningRate, OnlineClassifier
from lvqflow.core.description import Description

if TYPE_CHECKING:
    from lvqflow.learners.method import Rule


class Lvq1(OnlineClassifier):
    preset = "lvq1"
    described_as = Description(
        "LVQ1", "the first form of LVQ, which moves the nearest prototype alone", ("kohonen1990",)
    )

    learning_rate: LearningRate = 0.002

    def rule(self) -> "Rule":
        from lvqflow.learners import rules
        from lvqflow.learners.method import Rule

        return Rule(rules.lvq1)
