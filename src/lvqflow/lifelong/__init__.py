"""The life-long learners that a config can name."""

from typing import Annotated

from lvqflow.core.registry import Registry
from lvqflow.lifelong.base import Learner

LEARNERS = Registry(Learner, __name__, ["clvq", "clvq_plus", "linear"])
AnyLearner = Annotated[Learner, LEARNERS]
