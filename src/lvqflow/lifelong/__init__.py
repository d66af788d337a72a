"""The life-long learners that a config can name."""

from typing import Annotated

from lvqflow.core.registry import Registry
from lvqflow.lifelong.base import Learner

LEARNERS = Registry(
    Learner,
    [
        "lvqflow.lifelong.clvq:Clvq",
        "lvqflow.lifelong.clvq:ClvqStar",
        "lvqflow.lifelong.clvq_plus:ClvqPlus",
        "lvqflow.lifelong.slp:Slp",
        "lvqflow.lifelong.streaming_lda:StreamingLda",
        "lvqflow.lifelong.offline:Offline",
    ],
)
AnyLearner = Annotated[Learner, LEARNERS]
