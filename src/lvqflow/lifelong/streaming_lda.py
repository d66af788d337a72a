"""Linear discriminants from running sums."""

from typing import Self

from lvqflow.core.description import Description
from lvqflow.learners.lifelong.base import Stream, StreamLearner
from lvqflow.lifelong.base import Caution, Learner, Shrinkage


class StreamingLda(Learner):
    preset = "streaming_lda"
    described_as = Description("Streaming LDA", "linear discriminant analysis, from sums over all views so far")

    shrinkage: Shrinkage = 0.5
    caution: Caution = 4.0

    def for_few_objects(self) -> Self:
        """As for cLVQ+."""
        return self._with_defaults(shrinkage=0.9, caution=0.5)

    def begin(self, stream: Stream) -> StreamLearner:
        from lvqflow.learners.lifelong.linear import StreamingLDA

        return StreamingLDA(stream, self.shrinkage, self.caution)
