"""The single layer perceptron that Kirstein et al. compare with (section 3.2)."""

from typing import Annotated

from pydantic import Field

from lvqflow.core.bounds import Count
from lvqflow.core.description import Description
from lvqflow.learners.lifelong.base import Stream, StreamLearner
from lvqflow.lifelong.base import LearningRate, PaperLearner


class Slp(PaperLearner):
    preset = "slp"
    described_as = Description(
        "SLP", "a single layer perceptron, with one linear unit for each category", ("kirstein2009",)
    )

    learning_rate: LearningRate = 0.1
    epochs: Annotated[Count, Field(description="passes over the window, for each object")] = 10

    def begin(self, stream: Stream) -> StreamLearner:
        from lvqflow.learners.lifelong.linear import Perceptron

        return Perceptron(stream, self.learning_rate, self.epochs)
