"""What the ten LVQ classifiers share: scikit-learn's interface over the workflow's components.

Their parameters are dataclass fields, from which Python writes the `__init__` that scikit-learn reads.
"""

import warnings
from dataclasses import dataclass, replace
from typing import ClassVar, Self, cast

import numpy as np
from numpy.typing import ArrayLike
from pydantic import ValidationError
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array
from sklearn.utils.multiclass import check_classification_targets, unique_labels
from sklearn.utils.validation import check_is_fitted, validate_data

from lvqflow.classifiers.lvq1 import Lvq1
from lvqflow.classifiers.online import OnlineClassifier
from lvqflow.classifiers.with_cost import BATCH_SETTINGS
from lvqflow.core.errors import InputError
from lvqflow.estimators.base import FLOATS, NearestClass
from lvqflow.estimators.parameters import (
    ClassWeight,
    PrototypeCounts,
    RandomState,
    prototype_counts,
    sample_weights,
    seed_from,
)
from lvqflow.learners.gaps import present_moments
from lvqflow.learners.prototypes import PrototypeModel
from lvqflow.learners.scaling import few_features_dominate
from lvqflow.learners.start import begin

_DEFAULTS = Lvq1()  # it changes none of those below
_CHECKED_WITH_THE_LABELS = ("prototypes_per_class", "class_weight")
_LEAST_TO_JUDGE_SCALES, _ENOUGH_TO_JUDGE_SCALES = 10, 500  # samples


@dataclass(kw_only=True, eq=False, repr=False)
class _Parameters:
    prototypes_per_class: PrototypeCounts = _DEFAULTS.prototypes_per_class
    scale: bool | None = _DEFAULTS.scale
    class_weight: ClassWeight = None
    initial_prototypes: ArrayLike | None = None
    random_state: RandomState = None
    epochs: int | None = _DEFAULTS.epochs
    schedule: str = _DEFAULTS.schedule
    patience: int | None = _DEFAULTS.patience


class PrototypeClassifier(_Parameters, NearestClass):
    _method: ClassVar[type[OnlineClassifier]]
    _model: PrototypeModel

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Start afresh. On-line, a sample's weight multiplies its step. In batch, it counts that many times."""
        component = self._component()
        samples, labels = self._training_data(X, y, first=True)
        if component.scale is None:
            component = component.for_features(_have_own_units(samples))
        weights = sample_weights(sample_weight, self.class_weight, labels, relative=not component.in_batch())
        classes, indices = np.unique(labels, return_inverse=True)
        if len(classes) < 2:
            raise ValueError("The training data has one class only, but needs at least two.")
        counts = prototype_counts(self.prototypes_per_class, classes, more_may_come=False)
        self._seed, start = seed_from(self.random_state), self._start(samples, counts)
        samples, indices, weights = _weighted_only(samples, indices, weights)
        self._model = component.train(samples, indices, counts, np.random.default_rng(self._seed), weights, start)
        self.classes_ = classes
        self._warn_of_trouble()
        return self

    def partial_fit(
        self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Make one on-line pass, whatever the solver. New classes may come at any call."""
        first = not hasattr(self, "classes_")
        component = self._component(online=True, left_out=() if first else BATCH_SETTINGS)  # they were for `fit`
        samples, labels = self._training_data(X, y, first)
        if component.scale is None:
            component = component.for_features(_have_own_units(samples, None if first else self._model))
        weights = sample_weights(sample_weight, self.class_weight, labels, relative=False, more_may_come=True)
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
        if self._loaded:  # its probabilities were those of the model before
            self._loaded = replace(self._loaded, calibration=None)
        self.classes_, self._model.n_classes = known, len(known)
        samples, indices, weights = _weighted_only(samples, np.searchsorted(known, labels), weights)
        rng = np.random.default_rng([self._seed, self._model.samples_presented])
        component.training().partial_fit(self._model, samples, indices, counts, rng, weights)
        self._warn_of_trouble()
        return self

    @property
    def prototypes_(self) -> np.ndarray:
        return self._fitted().prototypes

    @property
    def prototype_labels_(self) -> np.ndarray:
        return self.classes_[self._fitted().prototype_classes]

    @property
    def learning_curve_(self) -> np.ndarray:
        return np.array(self._fitted().learning_curve)

    @property
    def n_iter_(self) -> int:
        return len(self._fitted().learning_curve)

    @property
    def diverged_(self) -> bool:
        return self._fitted().diverged

    def _fitted(self) -> PrototypeModel:
        check_is_fitted(self, "classes_")
        return self._model

    def _component(self, online: bool = False, left_out: tuple[str, ...] = ()) -> OnlineClassifier:
        """The parameters are checked against the bounds of the workflow's settings."""
        settings = {}
        for name in self._method.tunable():
            if name not in (*_CHECKED_WITH_THE_LABELS, *left_out, "reduce"):  # in Python, that is a Pipeline's job
                settings[name] = self._method.check_argument(name, getattr(self, name))
        if online and "solver" in settings:
            settings["solver"] = "online"
        try:
            return cast(OnlineClassifier, self._method.model_validate(settings))
        except ValidationError as error:
            cause = "partial_fit learns on-line. " if online else ""
            raise InputError(cause + " ".join(detail["msg"] for detail in error.errors())) from None

    def _training_data(self, X: ArrayLike, y: ArrayLike, first: bool) -> tuple[np.ndarray, np.ndarray]:
        dtype = FLOATS if first else self.prototypes_.dtype
        samples, labels = validate_data(self, X, y, reset=first, dtype=dtype, order="C", ensure_all_finite="allow-nan")
        check_classification_targets(labels)
        return samples, labels

    def _start(self, X: np.ndarray, counts: np.ndarray) -> np.ndarray | None:
        if self.initial_prototypes is None:
            return None
        start, shape = check_array(self.initial_prototypes), (int(counts.sum()), X.shape[1])
        if start.shape != shape:
            raise ValueError(f"initial_prototypes must have shape {shape}, class by class, not {start.shape}.")
        return start

    def _warn_of_trouble(self) -> None:
        name, model = type(self).__name__, self._model
        if model.diverged:
            message = f"{name} diverged, and kept its last stable pass. Lower learning_rate or window."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        if model.unfinished:
            message = f"{name} had not converged after {self.n_iter_} iterations. Raise max_iter or tol."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)


def _have_own_units(X: np.ndarray, so_far: PrototypeModel | None = None) -> bool:
    """Whether a few features would decide every distance. A stream that has begun to standardise goes on."""
    if so_far and so_far.metric.feature_scales is not None:
        return True
    if so_far and so_far.weight_seen >= max(len(X), _LEAST_TO_JUDGE_SCALES):
        return few_features_dominate(so_far.mean, so_far.variances)
    spread_out = X[:: max(1, len(X) // _ENOUGH_TO_JUDGE_SCALES)]
    return len(X) >= _LEAST_TO_JUDGE_SCALES and few_features_dominate(*present_moments(spread_out))


def _weighted_only(X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    if weights.all():  # spares a copy
        return X, y, weights
    kept = weights > 0
    return X[kept], y[kept], weights[kept]
