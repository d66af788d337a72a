"""Generalised matrix LVQ (Schneider, Biehl & Hammer): GLVQ with a learned linear map."""

from lvqflow.classifiers.glvq import GlvqFamily
from lvqflow.classifiers.with_metric import MatrixLearner


class Gmlvq(MatrixLearner, GlvqFamily):
    preset = "gmlvq"
    tuning_grid = {"steepness": [5, 15, 40], "penalty": [1.5, 15]}
