"""What the classifiers share that learn the distance |Omega (x - w)|^2."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags

from lvqflow.classifiers.gmlvq import Gmlvq
from lvqflow.classifiers.lgmlvq import Lgmlvq
from lvqflow.estimators.with_cost import CostClassifier
from lvqflow.learners.gaps import has_gaps
from lvqflow.learners.metrics import LearnedMetric, LocalMatrices
from lvqflow.learners.relevances import Relevances

_DEFAULTS, _LOCAL_DEFAULTS = Gmlvq(), Lgmlvq()


@dataclass(kw_only=True, eq=False, repr=False)
class MetricClassifier(ClassNamePrefixFeaturesOutMixin, TransformerMixin, CostClassifier):
    scale: bool = _DEFAULTS.scale
    solver: str = _DEFAULTS.solver
    penalty: float = _DEFAULTS.penalty
    epochs: int | None = None
    learning_rate: float | None = None
    metric_learning_rate: float | None = None

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Omega x: the space in which the learned distance is Euclidean. A missing value counts as the mean."""
        samples = self._samples(X)
        omega, complete = self._metric().unscaled_omega(), samples
        if has_gaps(samples):
            complete = np.where(np.isnan(samples), self._model.mean, samples)
        return (complete * omega if omega.ndim == 1 else complete @ omega.T).astype(samples.dtype)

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
        return relevances.project(samples - self._model.mean, int(n_components)).astype(samples.dtype)

    @property
    def feature_importances_(self) -> np.ndarray:
        return self._relevances().importances()

    @property
    def relevance_matrix_(self) -> np.ndarray:
        return self._relevances().matrix()

    @property
    def eigenvalues_(self) -> np.ndarray:
        return self._relevances().eigenvalues()

    @property
    def relevances_(self) -> np.ndarray:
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


@dataclass(kw_only=True, eq=False, repr=False)
class MatrixClassifier(MetricClassifier):
    rank: int = _DEFAULTS.rank

    @property
    def omega_(self) -> np.ndarray:
        return self._metric().unscaled_omega()


@dataclass(kw_only=True, eq=False, repr=False)
class LocalClassifier(MatrixClassifier):
    matrix_per: str = _LOCAL_DEFAULTS.matrix_per

    def transform(self, X: ArrayLike) -> np.ndarray:
        """No one space holds all the local distances, so this is `project`, by the mean of the matrices."""
        return self.project(X)

    @property
    def local_relevance_matrices_(self) -> np.ndarray:
        return self._relevances().local_matrices()

    @property
    def matrix_labels_(self) -> np.ndarray:
        metric = self._metric()
        assert isinstance(metric, LocalMatrices)
        return self.prototype_labels_[np.unique(metric.owners, return_index=True)[1]]

    @property
    def _n_features_out(self) -> int:
        return self._relevances().axis_count()
