"""The reference that sees all training views at once: logistic regression."""

from typing import Annotated

from pydantic import Field

from lvqflow.core.bounds import Positive
from lvqflow.core.description import Description
from lvqflow.learners.lifelong.base import Stream, StreamLearner
from lvqflow.lifelong.base import Caution, Learner


class Offline(Learner):
    preset = "offline"
    described_as = Description(
        "Offline", "logistic regression that sees all training objects at once, as a reference", ("pedregosa2011",)
    )
    incremental = False

    C: Annotated[Positive, Field(description="the inverse of the penalty on the weights")] = 300.0
    caution: Caution = 4.0

    def begin(self, stream: Stream) -> StreamLearner:
        from lvqflow.learners.lifelong.offline import OfflineRegression

        return OfflineRegression(stream, self.C, self.caution)
