"""Local matrix RSLVQ (Schneider, Biehl & Hammer): RSLVQ with a linear map for each class or prototype."""

from lvqflow.classifiers.mrslvq import Mrslvq
from lvqflow.classifiers.with_metric import LocalLearner
from lvqflow.core.description import Description


class Lmrslvq(Mrslvq, LocalLearner):
    preset = "lmrslvq"
    described_as = Description(
        "LMRSLVQ", "robust soft LVQ with a learned matrix for each class or prototype", ("schneider2009b",)
    )
