"""Linear discriminants from running sums."""

from lvqflow.learners.lifelong.base import Stream, StreamLearner
from lvqflow.lifelong.base import Caution, Learner, Shrinkage


class StreamingLda(Learner):
    preset = "streaming_lda"

    shrinkage: Shrinkage = 0.5
    caution: Caution = 0.0

    def begin(self, stream: Stream) -> StreamLearner:
        from lvqflow.learners.lifelong.linear import StreamingLDA

        return StreamingLDA(stream, self.shrinkage, self.caution)
