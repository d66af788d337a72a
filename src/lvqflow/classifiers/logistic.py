"""Logistic regression, the plain rival on tables."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field

from lvqflow.classifiers.base import Classifier
from lvqflow.core.blocks import Table, whole
from lvqflow.core.bounds import Positive, one_of
from lvqflow.core.component import Description
from lvqflow.core.model import Model

_MOST_ITERATIONS = 2000


class Logistic(Classifier):
    preset = "logistic_regression"
    described_as = Description(
        "Logistic regression", "scikit-learn's linear model of the log odds, with a ridge penalty", ("pedregosa2011",)
    )
    tuning_grid = {"C": [1, 0.1, 10, 0.01, 100, 0.001]}  # a tie goes to the first

    C: Annotated[Positive, Field(description="the lower, the smaller its coefficients are kept")] = 1.0
    scale: Annotated[bool, Field(description="standardise each feature by the training rows")] = True
    class_weight: Annotated[
        Annotated[str, one_of(["balanced"])] | None, Field(description="balanced gives all classes the same total")
    ] = None

    def fit(self, X: np.ndarray, y: np.ndarray, seed: int) -> Model:
        return self.fit_labelled(X, y, seed)

    def fit_labelled(self, X: Table, labels: np.ndarray, seed: int) -> Model:
        from sklearn.linear_model import LogisticRegression

        from lvqflow.classifiers.scikit_learn_model import fit_estimator

        estimator = LogisticRegression(C=self.C, class_weight=self.class_weight, max_iter=_MOST_ITERATIONS)
        return fit_estimator(self.name, estimator, self.scale, whole(X), labels)

    def for_unbalanced_classes(self) -> Self:
        """As AutoLVQ, whose rival it is."""
        return self if "class_weight" in self.grid else self.changed(class_weight="balanced")

    def choices_made(self, chosen: Classifier) -> dict[str, str]:
        weights = {"class_weight": "balanced"} if chosen.value_of("class_weight") else {}
        return super().choices_made(chosen) | (weights if self.grid else {})

    def standardises(self) -> bool:
        return self.scale
