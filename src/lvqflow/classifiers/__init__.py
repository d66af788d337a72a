"""The classifiers that a config can name."""

from typing import Annotated

from lvqflow.classifiers.base import Classifier
from lvqflow.core.registry import Registry

CLASSIFIERS = Registry(
    Classifier,
    [
        "lvqflow.classifiers.rslvq:Rslvq",
        "lvqflow.classifiers.lvq21:Lvq21",
        "lvqflow.classifiers.lvq1:Lvq1",
        "lvqflow.classifiers.lfm:Lfm",
        "lvqflow.classifiers.glvq:Glvq",
        "lvqflow.classifiers.grlvq:Grlvq",
        "lvqflow.classifiers.gmlvq:Gmlvq",
        "lvqflow.classifiers.lgmlvq:Lgmlvq",
        "lvqflow.classifiers.mrslvq:Mrslvq",
        "lvqflow.classifiers.lmrslvq:Lmrslvq",
        "lvqflow.classifiers.svm:Svm",
        "lvqflow.classifiers.scikit_learn:ScikitLearn",
    ],
)
AnyClassifier = Annotated[Classifier, CLASSIFIERS]
