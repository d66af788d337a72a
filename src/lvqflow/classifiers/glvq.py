"""Generalised LVQ (Sato & Yamada)."""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from lvqflow.classifiers.online import Epochs, LearningRate, OnlineClassifier
from lvqflow.core.bounds import Positive

if TYPE_CHECKING:
    from lvqflow.learners.training import Training


class Glvq(OnlineClassifier):
    preset = "glvq"
    tuning_grid = {"steepness": [5, 15, 40], "learning_rate": [0.01, 0.05]}

    epochs: Epochs = 15
    learning_rate: LearningRate = 0.05
    steepness: Annotated[Positive, Field(description="the higher, the more learning keeps to the border")] = 15.0

    def training(self) -> "Training":
        from lvqflow.learners import rules
        from lvqflow.learners.training import Rule, Training

        return Training(Rule(rules.glvq, self.steepness), self.epochs, self.learning_rate)
