"""Our cLVQ+: two nodes and a sparse metric per category, from running sums."""

from typing import Annotated

from pydantic import Field

from lvqflow.core.bounds import NotNegative, Share
from lvqflow.learners.lifelong.base import Stream, StreamLearner
from lvqflow.lifelong.base import Learner, Shrinkage


class ClvqPlus(Learner):
    preset = "clvq_plus"
    has_nodes = True
    selects_features = True

    feature_share: Annotated[Share, Field(description="the share of the features that each category uses")] = 0.05
    shrinkage: Shrinkage = 0.5
    caution: Annotated[NotNegative, Field(description="the positive objects after which it half trusts their mean")] = (
        4.0
    )

    def begin(self, stream: Stream) -> StreamLearner:
        from lvqflow.learners.lifelong.plus import CategoryLVQPlus

        return CategoryLVQPlus(stream, self.feature_share, self.shrinkage, self.caution)
