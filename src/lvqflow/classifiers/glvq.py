"""Generalised LVQ, with Euclidean distances, with relevances, with a learned matrix, or with local matrices."""

from typing import Annotated

from pydantic import Field

from lvqflow.classifiers.learned_metric import LocalMatrixLVQ, MatrixLVQ, MetricLVQ, Penalty
from lvqflow.classifiers.lvq import CostLVQ, Epochs, LearningRate
from lvqflow.core.bounds import Positive
from lvqflow.core.component import Description
from lvqflow.lvq import rules
from lvqflow.lvq.metrics import Diagonal, MetricStart
from lvqflow.lvq.variant import Rule, SigmoidRule

Steepness = Annotated[Positive, Field(description="the higher, the more learning keeps to the border")]


class GLVQFamily(CostLVQ):
    steepness: Steepness = 15.0

    def rule(self) -> Rule:
        strengths = rules.glvq_tracking if self.schedule == "constant" else rules.glvq
        return SigmoidRule(strengths, self.steepness, rules.glvq_cost)


class GLVQ(GLVQFamily):
    """Generalised LVQ (Sato & Yamada).

    Learning descends sigmoid(steepness * (d+ - d-) / (d+ + d-)), where d+ and d- are the squared distances to the
    nearest right and the nearest wrong prototype.
    """

    preset = "glvq"
    described_as = Description(
        "GLVQ", "generalised LVQ, which widens the margin between right and wrong prototypes", ("sato1995",)
    )
    tuning_grid = {"steepness": [5, 15, 40], "learning_rate": [0.01, 0.05]}

    epochs: Epochs = 15
    learning_rate: LearningRate = 0.05


class GRLVQ(MetricLVQ, GLVQFamily):
    """Generalised relevance LVQ (Hammer & Villmann).

    GLVQ's cost, with a learned weight for each feature: d = sum of relevances_ * (x - w)^2.
    """

    preset = "grlvq"
    described_as = Description("GRLVQ", "generalised LVQ with a learned weight for each feature", ("hammer2002",))
    tuning_grid = {"steepness": [5, 15, 40], "penalty": [1.5, 15]}

    def start_metric(self) -> MetricStart:
        return Diagonal.start


class GMLVQ(MatrixLVQ, GLVQFamily):
    """Generalised matrix LVQ (Schneider, Biehl & Hammer).

    GLVQ's cost, with a learned linear map: d = |omega_ (x - w)|^2.

    Examples
    --------
    >>> from lvqflow import GMLVQ
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> model = GMLVQ(random_state=0).fit(X, y)
    >>> X.columns[model.feature_importances_.argmax()].startswith("petal")
    True
    >>> model.project(X, 2).shape
    (150, 2)
    """

    preset = "gmlvq"
    described_as = Description("GMLVQ", "generalised LVQ with a learned matrix in its distance", ("schneider2009a",))
    tuning_grid = {"steepness": [5, 15, 40], "penalty": [1.5, 15]}


class LGMLVQ(LocalMatrixLVQ, GLVQFamily):
    """Localised GMLVQ (Schneider, Biehl & Hammer).

    GLVQ's cost, with a learned linear map for each class or prototype. So the borders can be curved.
    """

    preset = "lgmlvq"
    described_as = Description(
        "LGMLVQ", "generalised LVQ with a learned matrix for each class or prototype", ("schneider2009a",)
    )

    steepness: Steepness = 5.0
    penalty: Penalty = 5.0
