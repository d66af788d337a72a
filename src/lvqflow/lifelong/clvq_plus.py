"""Our cLVQ+: two nodes and a sparse metric per category, from running sums."""

from typing import Annotated, Self

from pydantic import Field

from lvqflow.core.bounds import Share
from lvqflow.core.description import Description
from lvqflow.learners.lifelong.base import Stream, StreamLearner
from lvqflow.lifelong.base import Caution, Learner, Shrinkage


class ClvqPlus(Learner):
    preset = "clvq_plus"
    described_as = Description(
        "cLVQ+", "lvqflow's variant of category LVQ, with two nodes per category, from sums over all views"
    )
    has_nodes = True
    selects_features = True
    weight_means = "the feature's share in the distance between the category's two nodes"

    feature_share: Annotated[Share, Field(description="the share of the features that each category uses")] = 0.05
    shrinkage: Shrinkage = 0.5
    caution: Caution = 4.0

    def for_few_objects(self) -> Self:
        """They tell little of correlations or of which few features are best, and give few counter-examples."""
        return self._with_defaults(feature_share=0.25, shrinkage=0.9, caution=0.5)

    def begin(self, stream: Stream) -> StreamLearner:
        from lvqflow.learners.lifelong.plus import CategoryLVQPlus

        return CategoryLVQPlus(stream, self.feature_share, self.shrinkage, self.caution)
