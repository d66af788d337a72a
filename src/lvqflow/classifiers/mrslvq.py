"""Matrix RSLVQ (Schneider, Biehl & Hammer): RSLVQ with a learned linear map."""

from typing import TYPE_CHECKING

from lvqflow.classifiers.with_metric import MatrixLearner, Penalty
from lvqflow.core.description import Description

if TYPE_CHECKING:
    from lvqflow.learners.method import Rule

_VARIANCE = 1.0  # no setting, since a matrix learns its own size


class Mrslvq(MatrixLearner):
    preset = "mrslvq"
    described_as = Description("MRSLVQ", "robust soft LVQ with a learned matrix in its distance", ("schneider2009b",))

    penalty: Penalty = 5.0

    def rule(self) -> "Rule":
        from lvqflow.learners import costs, rules
        from lvqflow.learners.method import GaussianRule

        return GaussianRule(rules.rslvq, _VARIANCE, costs.rslvq)
