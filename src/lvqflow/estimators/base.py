"""What the seven classifiers share: scikit-learn's interface over `learners.training`."""

import warnings
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_array
from sklearn.utils.multiclass import check_classification_targets, unique_labels
from sklearn.utils.validation import check_is_fitted, validate_data

from lvqflow.classifiers.base import Classifier
from lvqflow.classifiers.online import OnlineClassifier
from lvqflow.core.model import StorableModel
from lvqflow.estimators.parameters import (
    ClassWeight,
    PrototypeCounts,
    RandomState,
    prototype_counts,
    sample_weights,
    seed_from,
)
from lvqflow.learners.gram_training import fit_prototypes
from lvqflow.learners.metrics import LearnedMetric
from lvqflow.learners.prototypes import PrototypeModel
from lvqflow.learners.training import Training, begin
from lvqflow.models.classifier import TrainedClassifier

FLOATS = [np.float64, np.float32]


class NearestClass(ClassifierMixin, BaseEstimator):
    """Classifies by the scores of a trained model."""

    _method: ClassVar[type[Classifier]]  # the workflow's component, which has the defaults and bounds
    _model: StorableModel
    _seed: int
    _loaded: TrainedClassifier | None = None  # what its file held, if it came from one
    classes_: np.ndarray

    def predict(self, X: ArrayLike) -> np.ndarray:
        scores = self._scores(X)
        return self.classes_[scores.argmax(axis=1)]

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Shape (samples, classes), highest for the predicted class. For two classes, one column: the second's lead."""
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def _scores(self, X: ArrayLike) -> np.ndarray:
        samples = self._samples(X)
        return self._model.scores(samples).astype(samples.dtype)

    def _samples(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self, "classes_")
        return validate_data(self, X, reset=False, dtype=FLOATS)


class PrototypeClassifier(NearestClass):
    _method: ClassVar[type[OnlineClassifier]]
    _model: PrototypeModel
    prototypes_per_class: PrototypeCounts
    initial_prototypes: ArrayLike | None
    class_weight: ClassWeight
    random_state: RandomState

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Start afresh, and make `epochs` shuffled passes. A sample's weight multiplies its step."""
        training = self._training()
        samples, labels = self._training_data(X, y, first=True)
        weights = sample_weights(sample_weight, self.class_weight, labels, more_may_come=False)
        classes, indices = np.unique(labels, return_inverse=True)
        if len(classes) < 2:
            raise ValueError("The training data has one class only, but needs at least two.")
        counts = prototype_counts(self.prototypes_per_class, classes, more_may_come=False)
        self._seed, start = seed_from(self.random_state), self._start(samples, counts)
        samples, indices, weights = _weighted_only(samples, indices, weights)
        rng = np.random.default_rng(self._seed)
        self._model = fit_prototypes(training, samples, indices, counts, rng, weights, start)
        self.classes_ = classes
        return self._trained()

    def partial_fit(
        self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Make one pass, at a rate that falls with the samples seen so far. New classes may come at any call."""
        training, first = self._training(), not hasattr(self, "classes_")
        samples, labels = self._training_data(X, y, first)
        weights = sample_weights(sample_weight, self.class_weight, labels, more_may_come=True)
        named: list[ArrayLike] = [labels]
        if classes is not None:
            named.append(classes)
        if not first:
            named.append(self.classes_)
        known = unique_labels(*named)
        counts = prototype_counts(self.prototypes_per_class, known, more_may_come=True)
        if first:
            self._seed = seed_from(self.random_state)
            self._model = begin(samples, counts, self._start(samples, counts))
        else:
            self._model.prototype_classes = np.searchsorted(known, self.prototype_labels_)
        self.classes_, self._model.n_classes = known, len(known)
        samples, indices, weights = _weighted_only(samples, np.searchsorted(known, labels), weights)
        rng = np.random.default_rng([self._seed, self._model.samples_presented])
        training.partial_fit(self._model, samples, indices, counts, rng, weights)
        return self._trained()

    @property
    def prototypes_(self) -> np.ndarray:
        return self._fitted().prototypes

    @property
    def prototype_labels_(self) -> np.ndarray:
        return self.classes_[self._fitted().prototype_classes]

    @property
    def learning_curve_(self) -> np.ndarray:
        """Per pass, the share of samples whose nearest prototype was wrong just before their update."""
        return np.array(self._fitted().learning_curve)

    @property
    def diverged_(self) -> bool:
        return self._fitted().diverged

    def _fitted(self) -> PrototypeModel:
        check_is_fitted(self, "classes_")
        return self._model

    def _training(self) -> Training:
        """The parameters are checked against the bounds of the workflow's settings."""
        settings = {}
        for name in self._method.tunable():
            if name != "prototypes_per_class":  # here it may differ by class, so it is checked with the labels
                settings[name] = self._method.check_argument(name, getattr(self, name))
        return self._method.model_validate(settings).training()

    def _training_data(self, X: ArrayLike, y: ArrayLike, first: bool) -> tuple[np.ndarray, np.ndarray]:
        dtype = FLOATS if first else self.prototypes_.dtype
        samples, labels = validate_data(self, X, y, reset=first, dtype=dtype, order="C")
        check_classification_targets(labels)
        return samples, labels

    def _start(self, X: np.ndarray, counts: np.ndarray) -> np.ndarray | None:
        if self.initial_prototypes is None:
            return None
        start, shape = check_array(self.initial_prototypes), (int(counts.sum()), X.shape[1])
        if start.shape != shape:
            raise ValueError(f"initial_prototypes must have shape {shape}, class by class, not {start.shape}.")
        return start

    def _trained(self) -> Self:
        if self.diverged_:
            message = f"{type(self).__name__} diverged, and kept its last stable pass. Lower learning_rate or window."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        return self


class MetricClassifier(ClassNamePrefixFeaturesOutMixin, TransformerMixin, PrototypeClassifier):
    """Also learns the distance |Omega (x - w)|^2."""

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Omega x: the space in which the learned distance is Euclidean."""
        samples = self._samples(X)
        return self._metric().project(samples).astype(samples.dtype)

    @property
    def relevances_(self) -> np.ndarray:
        """The diagonal of Omega^T Omega: each feature's weight, in its own units. They sum to 1."""
        return self._metric().relevances()

    @property
    def _n_features_out(self) -> int:
        return len(self._metric().omega)

    def _metric(self) -> LearnedMetric:
        metric = self._fitted().metric
        assert isinstance(metric, LearnedMetric)
        return metric

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _weighted_only(X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    if weights.all():  # spares a copy
        return X, y, weights
    kept = weights > 0
    return X[kept], y[kept], weights[kept]
