"""The linear SVM that de Vries & Biehl compare with."""

from typing import Annotated

import numpy as np
from pydantic import Field

from lvqflow.classifiers.built_in import BuiltInClassifier
from lvqflow.core.bounds import Positive
from lvqflow.core.cost import Cost
from lvqflow.core.description import Description
from lvqflow.learners.gram import MOST_SAMPLES_FOR_GRAM
from lvqflow.learners.svm import SvmModel, fit_svm, fit_svm_on_gram


class Svm(BuiltInClassifier):
    preset = "svm"
    described_as = Description(
        "SVM", "a linear support vector machine, one class against one", ("vapnik1998", "pedregosa2011")
    )
    tuning_grid = {"C": [0.3, 1, 3, 10, 30, 100]}
    stored_model = SvmModel
    rival_in_verdicts = True

    C: Annotated[Positive, Field(description="the penalty on errors, for features of total variance 1")] = 10.0

    def fit_weighted(self, X: np.ndarray, y: np.ndarray, weights: np.ndarray, seed: int) -> SvmModel:
        return fit_svm(X, y, self.C, weights, self.standardises())

    def fit_on_gram(self, gram: np.ndarray, y: np.ndarray, seed: int) -> SvmModel:
        return fit_svm_on_gram(gram, y, self.C)

    def fit_cost(self, rows: int, features: int) -> Cost:
        """The Gram matrix. Past its limit, also copies of the features in float64, and ten times the time."""
        gram_bytes, products = 10 * min(rows, MOST_SAMPLES_FOR_GRAM) ** 2, rows**2 * features
        if rows <= MOST_SAMPLES_FOR_GRAM:
            return Cost(gram_bytes / 1e6, products / 1e11)
        return Cost((gram_bytes + 16 * rows * features) / 1e6, products / 1e10)

    def size_warning(self, rows: int) -> str:
        if rows <= MOST_SAMPLES_FOR_GRAM:
            return ""
        return (
            f"Warning: {self.name} may take hours on more than {MOST_SAMPLES_FOR_GRAM:,} training rows. A quick linear "
            "SVM is {sklearn: sklearn.svm.LinearSVC, scale: true, reduce: 400}."
        )

    def remark(self) -> str:
        first = "standardised" if self.scale else "centred"
        return f"For {self.name}, the features were {first}, and scaled by one factor to a total variance of 1."
