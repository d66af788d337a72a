"""cLVQ, and cLVQ* that selects no features (Kirstein et al., sections 2.2 and 3.2)."""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from lvqflow.core.bounds import Positive
from lvqflow.core.description import Description
from lvqflow.learners.lifelong.base import Stream
from lvqflow.lifelong.base import LearningRate, PaperLearner

if TYPE_CHECKING:
    from lvqflow.learners.lifelong.clvq import CategoryLVQ

Epsilon = Annotated[float, Field(ge=0, lt=1, description="a change must put right more than this share of the window")]


class Clvq(PaperLearner):
    preset = "clvq"
    described_as = Description(
        "cLVQ", "category LVQ, which adds nodes and selects a few features for each category", ("kirstein2009",)
    )
    has_nodes = True
    selects_features = True
    weight_means = "the share of the category's views among those in which the feature was active"

    epsilon: Epsilon = 0.01
    learning_rate: LearningRate = 0.01
    rate_halved_after: Annotated[Positive, Field(description="the number of wins that halve a node's rate")] = 200.0

    def begin(self, stream: Stream) -> "CategoryLVQ":
        from lvqflow.learners.lifelong.clvq import CategoryLVQ

        return CategoryLVQ(stream, self.epsilon, self.learning_rate, self.rate_halved_after)


class ClvqStar(Clvq):
    preset = "clvq_star"
    described_as = Description(
        "cLVQ*", "category LVQ on all features, without selecting or weighing them", ("kirstein2009",)
    )
    selects_features = False

    epsilon: Epsilon = 0.0

    def begin(self, stream: Stream) -> "CategoryLVQ":
        from lvqflow.learners.lifelong.clvq import CategoryLVQStar

        return CategoryLVQStar(stream, self.epsilon, self.learning_rate, self.rate_halved_after)
