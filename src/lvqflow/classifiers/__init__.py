"""The classifiers that a config can name."""

from typing import Annotated

from lvqflow.classifiers.base import Classifier
from lvqflow.core.registry import Registry

_INCREMENTAL = ["incremental.subspace", "incremental.gaussians", "incremental.ranpac"]
CLASSIFIERS = Registry(
    Classifier, __name__, ["rslvq", "heuristic", "glvq", "auto", *_INCREMENTAL, "svm", "logistic", "scikit_learn"]
)
AnyClassifier = Annotated[Classifier, CLASSIFIERS]
