"""What lvqflow's own classifiers share: scaling, class weights, and training on the Gram matrix."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, PlainSerializer

from lvqflow.classifiers.base import Classifier
from lvqflow.core.bounds import Positive
from lvqflow.core.model import Model
from lvqflow.core.wording import in_words


def _with_labels_as_text(given: object) -> object:
    """YAML reads the label 3 as a number."""
    if isinstance(given, dict):
        return {str(label) if type(label) is int else label: weight for label, weight in given.items()}
    return given


Scale = Annotated[
    bool | None,
    Field(description="standardise each feature by the training rows; null does so for a table's columns alone"),
]
ClassWeight = Annotated[
    Literal["balanced"] | dict[str, Positive] | None,
    BeforeValidator(_with_labels_as_text),
    PlainSerializer(lambda weights: weights),  # the union's own would warn of a weight that was typed as 2
    in_words("null, balanced, or numbers above 0 by label, such as {fear: 3}"),
    Field(description="how much a sample of each class counts; balanced gives all classes the same total"),
]


class BuiltInClassifier(Classifier):
    needs_vectors_if_tuned: ClassVar[frozenset[str]] = frozenset({"scale", "class_weight", "solver", "reduce"})
    confidence = "probability"

    scale: Scale = None
    class_weight: ClassWeight = None

    @abstractmethod
    def fit_weighted(self, X: np.ndarray, y: np.ndarray, weights: np.ndarray, seed: int) -> Model:
        """As `fit`, with a weight for each row."""

    @abstractmethod
    def fit_on_gram(self, gram: np.ndarray, y: np.ndarray, seed: int) -> Model:
        """As `fit`, on a centred Gram matrix. The model takes samples as `learners.gram.centred_on` gives them."""

    def fit(self, X: np.ndarray, y: np.ndarray, seed: int) -> Model:
        return self.fit_weighted(X, y, self.weights(y), seed)

    def fit_labelled(self, X: np.ndarray, labels: np.ndarray, seed: int) -> Model:
        return self.fit_weighted(X, np.unique(labels, return_inverse=True)[1], self.weights(labels), seed)

    def for_features(self, in_own_units: bool) -> Self:
        if self.scale is not None or "scale" in self.grid:
            return self
        return self.changed(scale=in_own_units)

    def standardises(self) -> bool:
        return bool(self.scale)

    def uses_gram(self) -> bool:
        """The shared matrix is of all features, unscaled, and each split centres it without weights."""
        plain = not self.scale and not self.reduce and self.class_weight is None
        return plain and self.needs_vectors_if_tuned.isdisjoint(self.grid)

    def weights(self, labels: np.ndarray) -> np.ndarray:
        classes, y, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        if self.class_weight is None:
            return np.ones(len(labels))
        if isinstance(self.class_weight, Mapping):
            return np.array([self.class_weight.get(str(label), 1) for label in classes], float)[y]
        return len(labels) / (len(classes) * sizes[y])

    def weighted_labels(self) -> set[str]:
        """Those that `class_weight` names, in the tuning grid too."""
        choices = [self.class_weight, *self.grid.get("class_weight", [])]
        return {label for choice in choices if isinstance(choice, Mapping) for label in choice}
