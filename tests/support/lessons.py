"""Object models that have learned nothing yet, on features that need no extra."""

from copy import copy
from functools import cache

from lvqflow import ImageModel

LEARNERS = ["clvq", "clvq_star", "clvq_plus", "slp", "streaming_lda"]


@cache
def _empty(learner, exclusive):
    return ImageModel.new("colour_and_parts", learner=learner, exclusive=exclusive)


def empty(learner=None, exclusive=False):
    return copy(_empty(learner, exclusive))
