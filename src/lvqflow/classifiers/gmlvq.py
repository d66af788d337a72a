"""Generalised matrix LVQ (Schneider, Biehl & Hammer): GLVQ with a learned linear map."""

from lvqflow.classifiers.glvq import GlvqFamily
from lvqflow.classifiers.with_metric import MatrixLearner
from lvqflow.core.description import Description


class Gmlvq(MatrixLearner, GlvqFamily):
    preset = "gmlvq"
    described_as = Description("GMLVQ", "generalised LVQ with a learned matrix in its distance", ("schneider2009a",))
    tuning_grid = {"steepness": [5, 15, 40], "penalty": [1.5, 15]}
