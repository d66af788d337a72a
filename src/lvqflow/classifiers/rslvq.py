"""Robust soft LVQ (Seo & Obermayer; eqs. 2 and 3 in de Vries & Biehl)."""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from lvqflow.classifiers.online import LearningRate, OnlineClassifier
from lvqflow.core.bounds import Positive

if TYPE_CHECKING:
    from lvqflow.learners.training import Training

Softness = Annotated[Positive, Field(description="the Gaussians' variance, as a share of the data's total variance")]


class Rslvq(OnlineClassifier):
    preset = "rslvq"
    tuning_grid = {"softness": [0.01, 0.05, 0.25], "learning_rate": [0.03, 0.15]}
    confidence = "uncalibrated probability"
    swept = True
    prominence = 2

    learning_rate: LearningRate = 0.05
    softness: Softness = 0.05

    def training(self) -> "Training":
        from lvqflow.learners import rules
        from lvqflow.learners.training import SoftRule, Training

        return Training(SoftRule(rules.rslvq, self.softness), self.epochs, self.learning_rate)
