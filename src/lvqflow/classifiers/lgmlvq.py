"""Localised GMLVQ (Schneider, Biehl & Hammer): GLVQ with a linear map for each class or prototype."""

from lvqflow.classifiers.glvq import GlvqFamily, Steepness
from lvqflow.classifiers.with_metric import LocalLearner, Penalty
from lvqflow.core.description import Description


class Lgmlvq(LocalLearner, GlvqFamily):
    preset = "lgmlvq"
    described_as = Description(
        "LGMLVQ", "generalised LVQ with a learned matrix for each class or prototype", ("schneider2009a",)
    )

    steepness: Steepness = 5.0
    penalty: Penalty = 5.0
