"""The classifiers that a config can name."""

from typing import Annotated

from lvqflow.classifiers.base import Classifier
from lvqflow.core.registry import Registry

CLASSIFIERS = Registry(Classifier, __name__, ["rslvq", "heuristic", "glvq", "auto", "svm", "logistic", "scikit_learn"])
AnyClassifier = Annotated[Classifier, CLASSIFIERS]
