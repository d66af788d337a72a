"""The classifiers that a config can name."""

from typing import Annotated

from lvqflow.classifiers.base import Classifier
from lvqflow.core.registry import Registry

_INCREMENTAL = ["incremental.subspace", "incremental.gaussians", "incremental.ranpac"]
_LVQ = ["rslvq", "heuristic", "glvq", "auto", "deep.classifier"]
CLASSIFIERS = Registry(Classifier, __name__, [*_LVQ, *_INCREMENTAL, "svm", "logistic", "scikit_learn"])
AnyClassifier = Annotated[Classifier, CLASSIFIERS]
