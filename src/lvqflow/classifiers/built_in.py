"""What lvqflow's own classifiers have beyond the others: scaling, class weights, and a model that is stored."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BeforeValidator, Field, PlainSerializer

from lvqflow.classifiers.base import Classifier
from lvqflow.core.blocks import Blocks, Table
from lvqflow.core.bounds import Positive, in_words
from lvqflow.core.model import Model, StorableModel

if TYPE_CHECKING:
    from lvqflow.storage.hdf5 import Metadata, Reader

Stored = tuple[dict[str, ArrayLike], dict[str, object]]  # a model's arrays and scalars, by their names in a file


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


class WeighingClassifier(Classifier):
    """What lvqflow's own classifiers share: scaling, class weights, probabilities, and a model that is stored."""

    confidence = "probability"
    storable = True

    scale: Scale = None
    class_weight: ClassWeight = None

    def for_features(self, in_own_units: bool) -> Self:
        return self.with_scale_settled(in_own_units)

    def standardises(self) -> bool:
        return bool(self.scale)

    def weights(self, labels: np.ndarray) -> np.ndarray:
        classes, y, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        return self.class_weights(classes, sizes)[y]

    def class_weights(self, classes: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        if self.class_weight is None:
            return np.ones(len(classes))
        if isinstance(self.class_weight, Mapping):
            return np.array([self.class_weight.get(str(label), 1) for label in classes], float)
        return sizes.sum() / (len(classes) * sizes)

    def weights_by_label(self, labels: np.ndarray) -> dict[str, float]:
        classes, sizes = np.unique(labels, return_counts=True)
        return dict(zip(classes.tolist(), self.class_weights(classes, sizes).tolist(), strict=True))

    def weighted_labels(self) -> set[str]:
        """Those that `class_weight` names, in the tuning grid too."""
        choices = [self.class_weight, *self.grid.get("class_weight", [])]
        return {label for choice in choices if isinstance(choice, Mapping) for label in choice}


class BuiltInClassifier(WeighingClassifier):
    """One of them that is a single method. It encodes its own models."""

    needs_vectors_if_tuned: ClassVar[frozenset[str]] = frozenset({"scale", "class_weight", "solver", "reduce"})

    @abstractmethod
    def fit_weighted(self, X: Blocks, y: np.ndarray, weights: np.ndarray, seed: int) -> Model:
        """As `fit`, with a weight for each row."""

    def fit_on_gram(self, gram: np.ndarray, y: np.ndarray, seed: int) -> Model:
        """As `fit` if it `uses_gram`, on a centred one. The model takes samples as `lvq.gram.centred_on` gives them."""
        raise NotImplementedError

    @classmethod
    @abstractmethod
    def encode(cls, model: Model) -> Stored:
        """Every stored name is spelled out, so that renaming an attribute cannot change a format."""

    @classmethod
    @abstractmethod
    def decode(cls, file: "Reader", scalars: "Metadata") -> StorableModel:
        """From a file of any version."""

    def fit(self, X: np.ndarray, y: np.ndarray, seed: int) -> Model:
        return self.fit_weighted(Blocks.of(X), y, self.weights(y), seed)

    def fit_labelled(self, X: Table, labels: np.ndarray, seed: int) -> Model:
        return self.fit_weighted(Blocks.of(X), np.unique(labels, return_inverse=True)[1], self.weights(labels), seed)

    def uses_gram(self) -> bool:
        """The shared matrix is of all features, unscaled, and each split centres it without weights."""
        plain = not self.scale and not self.reduce and self.class_weight is None
        return plain and self.needs_vectors_if_tuned.isdisjoint(self.grid)
