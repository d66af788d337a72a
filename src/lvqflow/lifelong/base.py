"""What every life-long learner of the workflow has."""

from abc import abstractmethod
from typing import Annotated, ClassVar, Self

import numpy as np
from pydantic import Field

from lvqflow.core.bounds import Count, Fraction, NotNegative, Share, one_of
from lvqflow.core.component import NamedComponent
from lvqflow.core.cost import Cost
from lvqflow.core.settings import Settings
from lvqflow.features.transforms import TRANSFORMS, scaled_alike
from lvqflow.learners.lifelong.base import Stream, StreamLearner

Transform = Annotated[str, one_of(TRANSFORMS), Field(description="how it sees the stored features")]
ScaleBlocks = Annotated[bool, Field(description="gives a view's colours length 1, and its other features too")]
LearningRate = Annotated[Fraction, Field(description="a new node's rate in eq. 2, or the perceptron's step")]
Shrinkage = Annotated[Share, Field(description="how far the covariance is drawn towards independent features")]
Caution = Annotated[NotNegative, Field(description="the positive objects after which it half trusts their mean")]


class Learner(NamedComponent):
    has_nodes: ClassVar[bool] = False
    selects_features: ClassVar[bool] = False
    weight_means: ClassVar[str] = ""  # what a selected feature's weight is, in the report's words
    incremental: ClassVar[bool] = True  # else it is tested once, after all objects

    transform: Transform = "dense"
    scale_blocks: ScaleBlocks = False

    @abstractmethod
    def begin(self, stream: Stream) -> StreamLearner:
        """A learner that has seen nothing."""

    def prepared(self, X: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
        """The stored features as it sees them."""
        X = TRANSFORMS[self.transform](X, thresholds)
        return scaled_alike(X, thresholds) if self.scale_blocks else X

    def for_few_objects(self) -> Self:
        """With the defaults that suit a model which starts empty."""
        return self

    def cost(self, views: int, features: int) -> Cost:
        """Of one stream. A learner that keeps a covariance has several copies of it."""
        return Cost(megabytes=(12 * 4 * views + 6 * 8 * features) * features / 1e6, minutes=views / 500)


class PaperLearner(Learner):
    """The three that Kirstein et al. compare see the same features. Unscaled, the parts would drown the colours."""

    transform: Transform = "sparse"
    scale_blocks: ScaleBlocks = True


class Schedule(Settings):
    """How the learners meet the training objects."""

    window: Annotated[Count, Field(description="the number of objects that a learner sees at a time")] = 3
    runs: Annotated[Count, Field(description="the number of orders of the objects")] = 5
