"""Learning from mistakes."""

from typing import TYPE_CHECKING

from lvqflow.classifiers.online import LearningRate, OnlineClassifier

if TYPE_CHECKING:
    from lvqflow.learners.training import Training


class Lfm(OnlineClassifier):
    preset = "lfm"

    learning_rate: LearningRate = 0.02

    def training(self) -> "Training":
        from lvqflow.learners import rules
        from lvqflow.learners.training import Rule, Training

        return Training(Rule(rules.lfm), self.epochs, self.learning_rate)
