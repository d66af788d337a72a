"""SubspaceLVQ as an estimator."""

from collections.abc import Mapping
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.multiclass import check_classification_targets

from lvqflow.classifiers.estimators import estimator_class
from lvqflow.classifiers.estimators.base import ClassWeight, Parameter, PrototypeEstimator, sample_weights
from lvqflow.classifiers.estimators.inputs import FLOATS, training_samples_of
from lvqflow.classifiers.estimators.lvq import CLASS_WEIGHT, LEAST_TO_JUDGE_SCALES, SCALE, weighted_only
from lvqflow.classifiers.incremental.subspace import SubspaceLVQ
from lvqflow.classifiers.incremental.subspace_model import SubspaceModel
from lvqflow.core.component import Component
from lvqflow.lvq.scaling import few_features_dominate, weighted_moments

_DECLARED = ("rank", "max_prototypes", "shrinkage", "scale")


class SubspaceEstimator(PrototypeEstimator[SubspaceModel]):
    _declaration: ClassVar[type[SubspaceLVQ]]
    _seed = 0  # it draws nothing
    class_weight: ClassWeight

    @classmethod
    def _parameters_of(cls, declaration: type[Component]) -> list[Parameter]:
        *own, scale = (Parameter.declared(declaration, name) for name in _DECLARED)
        sizes = "it multiplies the classes' sizes, by which a common class is preferred"
        return [*own, scale._replace(meaning=SCALE), CLASS_WEIGHT._replace(meaning=sizes)]

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Start afresh. A sample counts as many times as its weight says."""
        return self._learn(X, y, None, sample_weight, first=True, more_may_come=False)

    def partial_fit(
        self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Learn further rows, or a single one. New classes may come at any call."""
        return self._learn(X, y, classes, sample_weight, first=not hasattr(self, "classes_"), more_may_come=True)

    def _learn(
        self,
        X: ArrayLike,
        y: ArrayLike,
        classes: ArrayLike | None,
        sample_weight: ArrayLike | None,
        first: bool,
        more_may_come: bool,
    ) -> Self:
        settings = {name: SubspaceLVQ.check_argument(name, getattr(self, name)) for name in _DECLARED}
        samples, labels = training_samples_of(self, X if first else self._by_name(X), y, first, FLOATS)
        check_classification_targets(labels)
        weights = sample_weights(sample_weight, None, labels, relative=False, more_may_come=more_may_come)
        known = self._classes_with(labels, classes, first)
        if not more_may_come and len(known) < 2:
            raise ValueError("The training data has one class only, but needs at least two.")
        given = self._given_weights(known, more_may_come)
        samples, indices, weights = weighted_only(samples, np.searchsorted(known, labels), weights)

        model = SubspaceModel(samples.shape[1]) if first else self._model
        if not first:
            model.renumber(np.searchsorted(known, self.classes_))
        if settings["scale"] is None:
            now = model.moments.with_those_of(weighted_moments(samples, weights))
            settings["scale"] = now.weight >= LEAST_TO_JUDGE_SCALES and few_features_dominate(now.mean, now.variances)
        model.n_classes = len(known)
        SubspaceLVQ.restored(settings).learn(model, samples, indices, weights)
        sizes = model.class_sizes()
        model.class_weights = sizes.mean() / np.where(sizes > 0, sizes, 1) if given is None else given
        self._model, self.classes_ = model, known
        self._outdate_what_was_loaded()
        return self

    def _given_weights(self, classes: np.ndarray, more_may_come: bool) -> np.ndarray | None:
        """Of the classes. None if they are to be balanced, which goes by all rows so far."""
        if self.class_weight == "balanced":
            return None
        if not isinstance(self.class_weight, Mapping | None):
            raise ValueError(f'class_weight must be a dict, "balanced" or None, not {self.class_weight!r}.')
        weights = sample_weights(None, self.class_weight, classes, relative=False, more_may_come=more_may_come)
        if not weights.all():
            raise ValueError("A class's weight must be above 0. To leave a class out, leave out its rows.")
        return weights

    @property
    def prototype_sizes_(self) -> np.ndarray:
        """shape (prototypes,): how many rows each has taken in, and is the mean of."""
        return self._fitted().prototype_weights()

    @property
    def axes_(self) -> np.ndarray:
        """shape (prototypes, rank, features): the main ways in which each one's rows vary, each as long as their
        standard deviation along it. A prototype with few rows has zeros for the last.
        """
        return self._fitted().all_axes() / np.sqrt(self.prototype_sizes_)[:, None, None]


def subspace_estimator() -> type[SubspaceEstimator]:
    return estimator_class(SubspaceLVQ, SubspaceEstimator)
