"""What the LVQ estimators do: fitting through their declaration, and showing prototypes and a learned metric."""

import warnings
from numbers import Integral
from typing import ClassVar, Self, cast

import numpy as np
from numpy.typing import ArrayLike
from pydantic import ValidationError
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_array
from sklearn.utils.multiclass import check_classification_targets

from lvqflow.classifiers.estimators.base import (
    ClassWeight,
    Parameter,
    PrototypeCounts,
    PrototypeEstimator,
    RandomState,
    prototype_counts,
    sample_weights,
    seed_from,
)
from lvqflow.classifiers.estimators.inputs import FLOATS, training_samples_of
from lvqflow.classifiers.lvq import BATCH_SETTINGS, LVQ
from lvqflow.core.blocks import Blocks
from lvqflow.core.component import Component
from lvqflow.core.errors import InputError
from lvqflow.lvq.decisions import Mixture
from lvqflow.lvq.metrics import LearnedMetric, LocalMatrices
from lvqflow.lvq.prototypes import PrototypeModel
from lvqflow.lvq.relevances import Relevances
from lvqflow.lvq.scaling import few_features_dominate, has_missing, present_moments
from lvqflow.lvq.start import Training, begin

_CHECKED_WITH_THE_LABELS = ("prototypes_per_class", "class_weight")
_BY_LABEL = "; or a list in the order of `classes_`, or a dict by label"
SCALE = "standardise each feature by the training rows; None does so if a few would decide every distance"
CLASS_WEIGHT = Parameter(
    "class_weight", ClassWeight, None, 'a dict, or "balanced"', "it multiplies the samples' weights"
)
RANDOM_STATE = Parameter(
    "random_state", RandomState, None, "int or RandomState", "for the start, and the order of the samples"
)
_START = Parameter(
    "initial_prototypes", ArrayLike | None, None, "array of shape (prototypes, features)", "class by class"
)
LEAST_TO_JUDGE_SCALES, _ENOUGH_TO_JUDGE_SCALES = 10, 500  # samples


class LVQEstimator(PrototypeEstimator[PrototypeModel]):
    _declaration: ClassVar[type[LVQ]]
    prototypes_per_class: PrototypeCounts
    class_weight: ClassWeight
    initial_prototypes: ArrayLike | None
    random_state: RandomState

    @classmethod
    def _parameters_of(cls, declaration: type[Component]) -> list[Parameter]:
        """Without `reduce`, which in Python is a Pipeline's job."""
        assert issubclass(declaration, LVQ)
        own = {name: Parameter.declared(declaration, name) for name in declaration.tunable() if name != "reduce"}
        counts = own.pop("prototypes_per_class")
        counts = counts._replace(annotation=PrototypeCounts, allowed=counts.allowed + _BY_LABEL)
        if own["scale"].default is None:
            own["scale"] = own["scale"]._replace(meaning=SCALE)
        del own["class_weight"]
        return [counts, *own.values(), CLASS_WEIGHT, _START, RANDOM_STATE]

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Start afresh. On-line, a sample's weight multiplies its step. In batch, it counts that many times."""
        classifier = self._classifier()
        samples, labels = self._training_data(X, y, first=True)
        if classifier.scale is None:
            classifier = classifier.for_features(_have_own_units(samples))
        weights = sample_weights(sample_weight, self.class_weight, labels, relative=not classifier.in_batch())
        classes, indices = np.unique(labels, return_inverse=True)
        if len(classes) < 2:
            raise ValueError("The training data has one class only, but needs at least two.")
        counts = prototype_counts(self.prototypes_per_class, classes, more_may_come=False)
        self._seed, start = seed_from(self.random_state), self._start(samples, counts)
        samples, indices, weights = weighted_only(samples, indices, weights)
        self._model = classifier.train(
            Training(samples, indices, weights, counts, np.random.default_rng(self._seed), start)
        )
        self.classes_ = classes
        self._warn_of_trouble()
        return self

    def partial_fit(
        self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Make one on-line pass, whatever the solver. New classes may come at any call."""
        first = not hasattr(self, "classes_")
        classifier = self._classifier(online=True, left_out=() if first else BATCH_SETTINGS)  # they were for `fit`
        samples, labels = self._training_data(X, y, first)
        if classifier.scale is None:
            classifier = classifier.for_features(_have_own_units(samples, None if first else self._model))
        weights = sample_weights(sample_weight, self.class_weight, labels, relative=False, more_may_come=True)
        known = self._classes_with(labels, classes, first)
        counts = prototype_counts(self.prototypes_per_class, known, more_may_come=True)
        if first:
            self._seed = seed_from(self.random_state)
            self._model = begin(samples, counts, self._start(samples, counts))
        else:
            self._model.prototype_classes = np.searchsorted(known, self.prototype_labels_)
        self._outdate_what_was_loaded()
        self.classes_, self._model.n_classes = known, len(known)
        samples, indices, weights = weighted_only(samples, np.searchsorted(known, labels), weights)
        rng = np.random.default_rng([self._seed, self._model.samples_presented])
        classifier.online_solver().partial_fit(self._model, Training(samples, indices, weights, counts, rng))
        self._warn_of_trouble()
        return self

    @property
    def learning_curve_(self) -> np.ndarray:
        """shape (n_iter_,): the share of samples whose nearest prototype was wrong."""
        return np.array(self._fitted().learning_curve)

    @property
    def n_iter_(self) -> int:
        """int: the number of passes, or of the batch solver's iterations."""
        return len(self._fitted().learning_curve)

    @property
    def diverged_(self) -> bool:
        """bool: whether on-line training stopped early, at its last stable pass."""
        return self._fitted().diverged

    def _classifier(self, online: bool = False, left_out: tuple[str, ...] = ()) -> LVQ:
        """The parameters are checked against the bounds of the workflow's settings."""
        settings = {}
        for name in self._declaration.tunable():
            if name not in (*_CHECKED_WITH_THE_LABELS, *left_out, "reduce"):
                settings[name] = self._declaration.check_argument(name, getattr(self, name))
        if online and "solver" in settings:
            settings["solver"] = "online"
        try:
            return cast(LVQ, self._declaration.model_validate(settings))
        except ValidationError as error:
            cause = "partial_fit learns on-line. " if online else ""
            raise InputError(cause + " ".join(detail["msg"] for detail in error.errors())) from None

    def _training_data(self, X: ArrayLike, y: ArrayLike, first: bool) -> tuple[Blocks, np.ndarray]:
        X = X if first else self._by_name(X)
        samples, labels = training_samples_of(self, X, y, first, FLOATS if first else [self.prototypes_.dtype])
        check_classification_targets(labels)
        return samples, labels

    def _start(self, X: Blocks, counts: np.ndarray) -> np.ndarray | None:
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
        if not model.converged:
            message = f"{name} had not converged after {self.n_iter_} iterations. Raise max_iter or tol."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)


def _have_own_units(X: Blocks, so_far: PrototypeModel | None = None) -> bool:
    """Whether a few features would decide every distance. A stream that has begun to standardise goes on."""
    if so_far and so_far.metric.feature_scales is not None:
        return True
    if so_far and so_far.weight_seen >= max(len(X), LEAST_TO_JUDGE_SCALES):
        return few_features_dominate(so_far.mean, so_far.variances)
    spread_out = X[:: max(1, len(X) // _ENOUGH_TO_JUDGE_SCALES)]
    return len(X) >= LEAST_TO_JUDGE_SCALES and few_features_dominate(*present_moments(spread_out))


def weighted_only(X: Blocks, y: np.ndarray, weights: np.ndarray) -> tuple[Blocks, np.ndarray, np.ndarray]:
    if weights.all():  # spares a copy
        return X, y, weights
    kept = np.flatnonzero(weights)
    return X.take(kept), y[kept], weights[kept]


class SoftEstimator(LVQEstimator):
    @property
    def softness_(self) -> float:
        """float: the Gaussians' variance: the paper's v_soft. With `scale`, for standardised features."""
        decision = self._fitted().decision
        assert isinstance(decision, Mixture)
        return decision.variance


class MetricEstimator(ClassNamePrefixFeaturesOutMixin, TransformerMixin, LVQEstimator):
    """Of a variant that learns the distance |Omega (x - w)|^2."""

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Omega x: the space in which the learned distance is Euclidean. A missing value counts as the mean."""
        samples = self._samples(X)
        omega = self._metric().unscaled_omega()

        def mapped(block: np.ndarray) -> np.ndarray:
            complete = np.where(np.isnan(block), self._model.mean, block) if has_missing(block) else block
            return (complete * omega if omega.ndim == 1 else complete @ omega.T).astype(block.dtype)

        return self._by_blocks(mapped, samples)

    def project(self, X: ArrayLike, n_components: int | None = None) -> np.ndarray:
        """Standardised X along the eigenvectors of `relevance_matrix_`, in the order of `eigenvalues_`.

        Each column is multiplied by the root of its eigenvalue. The first two are the discriminant plane.
        """
        samples, relevances = self._samples(X), self._relevances()
        most = relevances.axis_count()
        if n_components is None:
            n_components = most
        if not isinstance(n_components, Integral) or not 1 <= n_components <= most:
            raise ValueError(f"n_components must be a whole number from 1 to {most}, not {n_components!r}.")
        count, mean = int(n_components), self._model.mean
        return self._by_blocks(lambda block: relevances.project(block - mean, count), samples).astype(samples.dtype)

    @property
    def feature_importances_(self) -> np.ndarray:
        """shape (features,): the diagonal of `relevance_matrix_`. They sum to 1."""
        return self._relevances().importances()

    @property
    def relevance_matrix_(self) -> np.ndarray:
        """shape (features, features): Omega^T Omega for standardised features, so it does not depend on their units. Of
        local matrices, it is the mean.
        """
        return self._relevances().matrix()

    @property
    def eigenvalues_(self) -> np.ndarray:
        """shape (features,): of `relevance_matrix_`, the largest first."""
        return self._relevances().eigenvalues()

    @property
    def relevances_(self) -> np.ndarray:
        """shape (features,): each feature's weight in its own unit. They sum to 1."""
        return self._metric().relevances()

    @property
    def _n_features_out(self) -> int:
        return len(self._metric().omega)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _metric(self) -> LearnedMetric:
        metric = self._fitted().metric
        assert isinstance(metric, LearnedMetric)
        return metric

    def _relevances(self) -> Relevances:
        return Relevances(self._metric(), self._model.variances)


class MatrixEstimator(MetricEstimator):
    @property
    def omega_(self) -> np.ndarray:
        """shape (rank, features), or (matrices, rank, features): the map for features in their own units. Its sum of
        squares is 1, for local ones on average.
        """
        return self._metric().unscaled_omega()


class LocalMatrixEstimator(MatrixEstimator):
    def transform(self, X: ArrayLike) -> np.ndarray:
        """No one space holds all the local distances, so this is `project`, by the mean of the matrices."""
        return self.project(X)

    @property
    def local_relevance_matrices_(self) -> np.ndarray:
        """shape (matrices, features, features): those of which it is the mean."""
        return self._relevances().local_matrices()

    @property
    def matrix_labels_(self) -> np.ndarray:
        """shape (matrices,): each one's class."""
        metric = self._metric()
        assert isinstance(metric, LocalMatrices)
        return self.prototype_labels_[np.unique(metric.owners, return_index=True)[1]]

    @property
    def _n_features_out(self) -> int:
        return self._relevances().axis_count()
