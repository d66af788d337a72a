"""Local matrix RSLVQ (Schneider, Biehl & Hammer): RSLVQ with a linear map for each class or prototype."""

from lvqflow.classifiers.mrslvq import Mrslvq
from lvqflow.classifiers.with_metric import LocalLearner


class Lmrslvq(Mrslvq, LocalLearner):
    preset = "lmrslvq"
