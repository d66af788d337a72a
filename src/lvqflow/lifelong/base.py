"""What every life-long learner of the workflow has."""

from abc import abstractmethod
from typing import Annotated, ClassVar

from pydantic import Field

from lvqflow.core.bounds import Count, Fraction, Share, one_of
from lvqflow.core.component import NamedComponent
from lvqflow.core.cost import Cost
from lvqflow.core.settings import Settings
from lvqflow.features.transforms import TRANSFORMS
from lvqflow.learners.lifelong.base import Stream, StreamLearner

Transform = Annotated[str, one_of(TRANSFORMS), Field(description="how it sees the stored features")]
LearningRate = Annotated[Fraction, Field(description="a new node's rate in eq. 2, or the perceptron's step")]
Shrinkage = Annotated[Share, Field(description="how far the covariance is drawn towards independent features")]


class Learner(NamedComponent):
    has_nodes: ClassVar[bool] = False
    selects_features: ClassVar[bool] = False
    incremental: ClassVar[bool] = True  # else it is tested once, after all objects

    transform: Transform = "dense"

    @abstractmethod
    def begin(self, stream: Stream) -> StreamLearner:
        """A learner that has seen nothing."""

    def cost(self, views: int, features: int) -> Cost:
        """Of one stream."""
        return Cost(megabytes=12 * 4e-6 * views * features, minutes=views / 500)


class Schedule(Settings):
    """How the learners meet the training objects."""

    window: Annotated[Count, Field(description="the number of objects that a learner sees at a time")] = 3
    runs: Annotated[Count, Field(description="the number of orders of the objects")] = 5
