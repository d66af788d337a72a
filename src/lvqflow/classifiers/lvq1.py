"""Kohonen's LVQ1."""

from typing import TYPE_CHECKING

from lvqflow.classifiers.online import LearningRate, OnlineClassifier

if TYPE_CHECKING:
    from lvqflow.learners.training import Training


class Lvq1(OnlineClassifier):
    preset = "lvq1"

    learning_rate: LearningRate = 0.002

    def training(self) -> "Training":
        from lvqflow.learners import rules
        from lvqflow.learners.training import Rule, Training

        return Training(Rule(rules.lvq1), self.epochs, self.learning_rate)
