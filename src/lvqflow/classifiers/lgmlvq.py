"""Localised GMLVQ (Schneider, Biehl & Hammer): GLVQ with a linear map for each class or prototype."""

from lvqflow.classifiers.glvq import GlvqFamily, Steepness
from lvqflow.classifiers.with_metric import LocalLearner, Penalty


class Lgmlvq(LocalLearner, GlvqFamily):
    preset = "lgmlvq"

    steepness: Steepness = 5.0
    penalty: Penalty = 5.0
