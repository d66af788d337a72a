"""Learning from mistakes."""

from typing import TYPE_CHECKING

from lvqflow.classifiers.online import LearningRate, OnlineClassifier
from lvqflow.core.description import Description

if TYPE_CHECKING:
    from lvqflow.learners.method import Rule


class Lfm(OnlineClassifier):
    preset = "lfm"
    described_as = Description(
        "LFM", "learning from mistakes, which moves prototypes only after a wrong answer", ("biehl2007",)
    )

    learning_rate: LearningRate = 0.02

    def rule(self) -> "Rule":
        from lvqflow.learners import rules
        from lvqflow.learners.method import Rule

        return Rule(rules.lfm)
