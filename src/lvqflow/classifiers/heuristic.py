"""The LVQ rules that descend no cost: Kohonen's LVQ1 and LVQ2.1, and learning from mistakes."""

from typing import Annotated

from pydantic import Field

from lvqflow.classifiers.lvq import LVQ, LearningRate, Patience
from lvqflow.core.bounds import Share
from lvqflow.core.component import Description
from lvqflow.lvq import rules
from lvqflow.lvq.variant import Rule


class LVQ1(LVQ):
    """Kohonen's LVQ1.

    The nearest prototype is attracted if its label is right, and else repelled.
    """

    preset = "lvq1"
    described_as = Description(
        "LVQ1", "the first form of LVQ, which moves the nearest prototype alone", ("kohonen1990",)
    )

    learning_rate: LearningRate = 0.002

    def rule(self) -> Rule:
        return Rule(rules.lvq1)


class LVQ21(LVQ):
    """Kohonen's LVQ2.1.

    For a sample near the border, the nearest right prototype is attracted and the nearest wrong one repelled.
    Near means that its two distances have a ratio of at least (1 - window) / (1 + window).
    It can diverge. Training then stops, with a warning and `diverged_` set.
    """

    preset = "lvq21"
    described_as = Description(
        "LVQ2.1", "LVQ that attracts the nearest right prototype and repels the nearest wrong one", ("kohonen1990",)
    )
    tuning_grid = {"window": [0.02, 0.05, 0.2], "learning_rate": [0.002, 0.02]}

    learning_rate: LearningRate = 0.01
    patience: Patience = None  # as in the paper
    window: Annotated[Share, Field(description="how near the border a sample must be to count; 1 is no window")] = 0.05

    def rule(self) -> Rule:
        return Rule(rules.lvq21, self.window)


class LFM(LVQ):
    """Learning from mistakes.

    For a misclassified sample, the nearest right prototype is attracted and the nearest wrong one repelled.
    """

    preset = "lfm"
    described_as = Description(
        "LFM", "learning from mistakes, which moves prototypes only after a wrong answer", ("biehl2007",)
    )

    learning_rate: LearningRate = 0.02

    def rule(self) -> Rule:
        return Rule(rules.lfm)
