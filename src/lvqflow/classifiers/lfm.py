"""Learning from mistakes."""

from typing import TYPE_CHECKING

from lvqflow.classifiers.online import LearningRate, OnlineClassifier

if TYPE_CHECKING:
    from lvqflow.learners.method import Rule


class Lfm(OnlineClassifier):
    preset = "lfm"

    learning_rate: LearningRate = 0.02

    def rule(self) -> "Rule":
        from lvqflow.learners import rules
        from lvqflow.learners.method import Rule

        return Rule(rules.lfm)
