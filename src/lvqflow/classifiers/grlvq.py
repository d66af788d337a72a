"""Generalised relevance LVQ (Hammer & Villmann): GLVQ with a learned weight for each feature."""

from lvqflow.classifiers.glvq import GlvqFamily
from lvqflow.classifiers.with_metric import MetricLearner
from lvqflow.core.description import Description
from lvqflow.learners.metrics import Diagonal, MetricStart


class Grlvq(MetricLearner, GlvqFamily):
    preset = "grlvq"
    described_as = Description("GRLVQ", "generalised LVQ with a learned weight for each feature", ("hammer2002",))
    tuning_grid = {"steepness": [5, 15, 40], "penalty": [1.5, 15]}

    def start_metric(self) -> MetricStart:
        return Diagonal.start
