"""What every estimator can do once it is trained, and the parameters that go by its classes."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from types import SimpleNamespace
from typing import ClassVar, Generic, NamedTuple, TypeVar, get_type_hints

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_array, check_random_state, gen_batches
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import unique_labels
from sklearn.utils.validation import check_is_fitted

from lvqflow.classifiers.base import Classifier
from lvqflow.classifiers.calibration import Calibration, Threshold
from lvqflow.classifiers.estimators.inputs import FrameReader, by_name, samples_of
from lvqflow.classifiers.lvq import LVQ
from lvqflow.classifiers.trained import TrainedClassifier
from lvqflow.core.blocks import Blocks
from lvqflow.core.component import Component
from lvqflow.core.model import StorableModel
from lvqflow.core.settings import Settings
from lvqflow.lvq.prototypes import LabelledPrototypes

_BLOCK_SCORES = 1 << 20

PrototypeCounts = int | Sequence[int] | np.ndarray | Mapping[str, int] | Mapping[int, int]
ClassWeight = str | Mapping[str, float] | Mapping[int, float] | None
RandomState = int | np.random.RandomState | None
Prototypes = TypeVar("Prototypes", bound=LabelledPrototypes)


class Parameter(NamedTuple):
    name: str
    annotation: object
    default: object
    allowed: str
    meaning: str

    @classmethod
    def declared(cls, settings: type[Settings], name: str) -> "Parameter":
        """A setting, in Python's words."""
        field = settings.model_fields[name]
        annotation = get_type_hints(SimpleNamespace(__annotations__={name: field.annotation}))[name]  # no bounds
        words = [text.replace("null", "None") for text in (settings.allows(name), field.description or name)]
        return cls(name, annotation, field.default, *words)


class DeclaredEstimator(BaseEstimator):
    _declaration: ClassVar[type[Component]]

    @classmethod
    def _parameters_of(cls, declaration: type[Component]) -> list[Parameter]:
        raise NotImplementedError


class ClassifierEstimator(ClassifierMixin, DeclaredEstimator):
    """Classifies by the scores of a trained model."""

    _declaration: ClassVar[type[Classifier]]
    _model: StorableModel
    _seed: int
    _loaded: TrainedClassifier | None = None  # what its file held, if it came from one
    _frame_reader: FrameReader | None = None  # as that file's table was read
    classes_: np.ndarray

    def predict(self, X: ArrayLike) -> np.ndarray:
        winners = self._by_blocks(self._winners, self._samples(X))
        return self.classes_[winners]

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Its own log probabilities, before any calibration. For two classes, one column: the second's log odds."""
        samples = self._samples(X)
        scores = self._by_blocks(self._model.scores, samples)
        return (scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores).astype(samples.dtype, copy=False)

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Shape (samples, classes). The RSLVQ family's are its model's own; the others' are a softmax of distances.

        Those of a study's model are calibrated on held-out answers.
        """
        samples = self._samples(X)
        return self._probabilities(self._by_blocks(self._model.scores, samples)).astype(samples.dtype, copy=False)

    def confidence(self, X: ArrayLike) -> np.ndarray:
        """The probability of each predicted class."""
        return self._by_blocks(self._confidence, self._samples(X))

    def predict_or_reject(self, X: ArrayLike, threshold: float, rejected: object = None) -> np.ndarray:
        """An array of objects: the predicted labels, with `rejected` wherever `confidence` is below the threshold."""
        samples = self._samples(X)
        if np.isnan(threshold):
            raise ValueError("threshold is NaN. Give a number, such as one from accuracy_rejection_curve.")
        if rejected in self.classes_.tolist():
            raise ValueError(f"rejected={rejected!r} is also a class. Choose another mark.")
        labels = self.classes_[self._by_blocks(self._winners, samples)].astype(object)
        labels[self._by_blocks(self._confidence, samples) < threshold] = rejected
        return labels

    @property
    def threshold_(self) -> tuple[object, float] | None:
        """(label, probability) or None: above it `predict` gives that label. A study's `specificity` sets it."""
        check_is_fitted(self, "classes_")
        threshold = self._threshold()
        if not threshold:
            return None
        calibration = self._calibration()
        value = threshold.as_calibrated(calibration, len(self.classes_)) if calibration else None
        return self.classes_.tolist()[threshold.positive], threshold.value if value is None else value

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _winners(self, samples: np.ndarray) -> np.ndarray:
        return self._decided(self._model.scores(samples))

    def _decided(self, scores: np.ndarray) -> np.ndarray:
        threshold = self._threshold()
        return threshold.winners(np.exp(scores)) if threshold else scores.argmax(axis=1)

    def _threshold(self) -> Threshold | None:
        """A stream may have brought new classes since it was loaded."""
        loaded = self._as_loaded()
        if not loaded or not loaded.threshold:
            return None
        positive = np.searchsorted(self.classes_, loaded.classes[loaded.threshold.positive])
        return replace(loaded.threshold, positive=int(positive))

    def _as_loaded(self) -> TrainedClassifier | None:
        """What its file held, until it is fitted afresh."""
        return self._loaded if self._loaded and self._loaded.model is self._model else None

    def _classes_with(self, labels: np.ndarray, classes: ArrayLike | None, first: bool) -> np.ndarray:
        """Those of a stream, after a batch with these labels, for which the caller may name further ones."""
        return unique_labels(labels, *([] if classes is None else [classes]), *([] if first else [self.classes_]))

    def _outdate_what_was_loaded(self) -> None:
        """These were true of the model before it went on learning."""
        if self._loaded:
            self._loaded = replace(self._loaded, calibration=None, familiarity=None, card=None)

    def _calibration(self) -> Calibration | None:
        loaded = self._as_loaded()
        return loaded.calibration if loaded and loaded.calibration and loaded.calibration.in_python else None

    def _probabilities(self, scores: np.ndarray) -> np.ndarray:
        calibration = self._calibration()
        return np.exp(calibration.log_probabilities(scores) if calibration else scores)

    def _by_name(self, X: ArrayLike) -> ArrayLike:
        return by_name(self._frame_reader if self._as_loaded() else None, X)

    def _confidence(self, samples: np.ndarray) -> np.ndarray:
        scores = self._model.scores(samples)
        return self._probabilities(scores)[np.arange(len(scores)), self._decided(scores)]

    def _by_blocks(self, answer: Callable[[np.ndarray], np.ndarray], samples: Blocks) -> np.ndarray:
        """Without holding all samples, or every class's score for all of them."""
        size = max(1, _BLOCK_SCORES // len(self.classes_))
        parts = (block[rows] for block in _blocks_of(samples) for rows in gen_batches(len(block), size))
        return np.concatenate([answer(part) for part in parts])

    def _samples(self, X: ArrayLike) -> Blocks:
        check_is_fitted(self, "classes_")
        samples = samples_of(self, self._by_name(X))
        _warn_of_empty_rows(np.flatnonzero(np.concatenate([_are_empty(block) for block in _blocks_of(samples)])))
        return samples


class PrototypeEstimator(ClassifierEstimator, Generic[Prototypes]):
    _model: Prototypes

    @property
    def prototypes_(self) -> np.ndarray:
        """shape (prototypes, features): in the features' own units."""
        return self._fitted().prototypes

    @property
    def prototype_labels_(self) -> np.ndarray:
        """shape (prototypes,): each one's class."""
        return self.classes_[self._fitted().prototype_classes]

    def _fitted(self) -> Prototypes:
        check_is_fitted(self, "classes_")
        return self._model


def _blocks_of(samples: Blocks) -> Iterable[np.ndarray]:
    return [samples[:]] if samples.in_memory else samples.stream()


def _are_empty(X: np.ndarray) -> np.ndarray:
    empty = np.isnan(X[:, 0])
    empty[empty] = np.isnan(X[empty]).all(axis=1)
    return empty


def _warn_of_empty_rows(empty: np.ndarray) -> None:
    if len(empty):
        warnings.warn(
            f"Every value is missing in {len(empty)} of the rows, first in X[{empty[0]}], so their answers mean "
            "nothing. Leave them out, or reject them with predict_or_reject.",
            stacklevel=4,
        )


def seed_from(random_state: RandomState) -> int:
    """One number, from which a saved model can go on with the same random stream."""
    if isinstance(random_state, Integral) and int(random_state) >= 0:
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31))


def prototype_counts(given: PrototypeCounts, classes: np.ndarray, more_may_come: bool) -> np.ndarray:
    labels = classes.tolist()
    if isinstance(given, Mapping):
        absent = [label for label in given if label not in labels]
        if absent and not more_may_come:
            raise ValueError(f"prototypes_per_class names {absent}, but the training data has no sample of that class.")
        if unnamed := [label for label in labels if label not in given]:
            raise ValueError(f"prototypes_per_class has no count for the classes {unnamed}.")
        given = [given[label] for label in labels]
    counts = np.full(len(labels), given) if np.ndim(given) == 0 else np.asarray(given)
    if counts.shape != classes.shape or counts.dtype.kind not in "iu":
        allowed = LVQ.allows("prototypes_per_class")
        raise ValueError(f"prototypes_per_class must be {allowed}, or one for each class of {labels}.")
    for count in counts.tolist():
        LVQ.check_argument("prototypes_per_class", count)
    return counts.astype(np.int64)


def sample_weights(
    sample_weight: ArrayLike | None,
    class_weight: ClassWeight,
    y: np.ndarray,
    relative: bool,
    more_may_come: bool = False,
) -> np.ndarray:
    """`relative` scales the sample weights to a mean of 1. Else they are counts, unless they are too small for that."""
    weights = np.ones(len(y)) if sample_weight is None else check_array(sample_weight, ensure_2d=False, dtype=float)
    if weights.shape != y.shape:
        raise ValueError(f"sample_weight must have shape {y.shape}, not {weights.shape}.")
    if relative and weights.mean() > 0:
        weights = weights / weights.mean()
    elif not more_may_come and weights.max() > 0:  # shares, as boosting gives them, would drown in the penalties
        weights = weights / min(1, weights[weights > 0].mean())
    if isinstance(class_weight, Mapping):
        absent = set(class_weight) - set(y.tolist())
        if absent and not more_may_come:
            raise ValueError(f"class_weight names {list(absent)}, but the training data has no sample of that class.")
        weights = weights * [class_weight.get(label, 1.0) for label in y.tolist()]
    elif class_weight is not None:
        if more_may_come:
            raise ValueError("partial_fit cannot balance classes that it has yet to see. Give class_weight as a dict.")
        weights = weights * compute_sample_weight(class_weight, y)
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise ValueError("Sample and class weights must not be negative, and must not all be zero.")
    return weights
