"""Generalised relevance LVQ (Hammer & Villmann): GLVQ with a learned weight for each feature."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from lvqflow.classifiers.glvq import Glvq
from lvqflow.classifiers.online import Epochs, LearningRate
from lvqflow.core.bounds import Share
from lvqflow.learners.metrics import Diagonal

if TYPE_CHECKING:
    from lvqflow.learners.training import Training


class Grlvq(Glvq):
    preset = "grlvq"
    uses_gram = False  # its metric weighs the features

    epochs: Epochs = 20
    learning_rate: LearningRate = 0.02
    metric_learning_rate: Annotated[Share, Field(description="the metric's first step")] = 0.2

    def training(self) -> "Training":
        return replace(super().training(), start_metric=Diagonal.start, metric_learning_rate=self.metric_learning_rate)
