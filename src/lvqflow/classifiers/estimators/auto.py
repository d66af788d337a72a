"""The estimator that searches for a variant, and then stands in for the one that it chose."""

from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.validation import check_is_fitted

from lvqflow.classifiers.auto import AutoLVQ, Search, choice_in_words
from lvqflow.classifiers.estimators import lvq_estimator
from lvqflow.classifiers.estimators.base import Parameter, sample_weights, seed_from
from lvqflow.classifiers.estimators.lvq import CLASS_WEIGHT, RANDOM_STATE, MatrixEstimator
from lvqflow.classifiers.trained import Vectors
from lvqflow.core.component import Component
from lvqflow.core.measures import ACCURACY, MEASURES, needs_class_weights
from lvqflow.core.samples import held_out_by_subject

_DECLARED = ("max_prototypes", "inner_folds", "scale")
_LEAST_WEIGHT = 1e-12  # a config allows no 0
_SCORING = Parameter("scoring", str, ACCURACY, ", ".join(f'"{each}"' for each in MEASURES), "what the search goes by")


class AutoEstimator(MatrixEstimator):
    _declaration: ClassVar[type[AutoLVQ]]  # type: ignore[assignment]
    _best: MatrixEstimator
    _search: Search
    scoring: str

    @classmethod
    def _parameters_of(cls, declaration: type[Component]) -> list[Parameter]:
        declared = [Parameter.declared(declaration, name) for name in _DECLARED]
        return [_SCORING, *declared, CLASS_WEIGHT, RANDOM_STATE]

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """`groups` names each row's subject. A subject's rows then stay in one inner fold."""
        if self.scoring not in MEASURES:
            raise ValueError(f"scoring must be one of {_SCORING.allowed}, not {self.scoring!r}.")
        settings = {name: self._declaration.check_argument(name, getattr(self, name)) for name in _DECLARED}
        samples, labels = self._training_data(X, y, first=True)
        subjects = np.arange(len(labels)) if groups is None else column_or_1d(groups).astype(str)
        check_consistent_length(labels, subjects)
        _, firsts, numbers = np.unique(labels, return_index=True, return_inverse=True)
        if self.class_weight is not None:
            weights = sample_weights(None, self.class_weight, labels, relative=False)[firsts]
            settings["class_weight"] = dict(enumerate(np.maximum(weights, _LEAST_WEIGHT).tolist()))
        auto, seed = self._declaration.model_validate(settings), seed_from(self.random_state)
        if needs_class_weights(self.scoring, numbers):
            auto = auto.for_unbalanced_classes()
        folds = held_out_by_subject(subjects, numbers, auto.inner_folds, seed)
        self._search = auto.searched(Vectors(samples), numbers, folds, self.scoring, seed)

        chosen = self._search.chosen
        best = lvq_estimator(type(chosen))()
        best.set_params(**{name: value for name, value in chosen.parameters().items() if name in best.get_params()})
        best.set_params(class_weight=self.class_weight or chosen.class_weight, random_state=seed)
        assert isinstance(best, MatrixEstimator)
        return self._standing_for(best.fit(X, labels))

    def partial_fit(
        self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Go on teaching the chosen model. Without one, these rows first choose it."""
        if not hasattr(self, "_best"):
            self.fit(X, y)
        return self._standing_for(self._best.partial_fit(X, y, classes, sample_weight))

    def transform(self, X: ArrayLike) -> np.ndarray:
        """As `project`, so that it means the same for any choice."""
        return self.project(X)

    @property
    def best_estimator_(self) -> MatrixEstimator:
        """estimator: the chosen model, fitted on all rows. It is what `save` stores."""
        check_is_fitted(self, "classes_")
        return self._best

    @property
    def best_params_(self) -> dict[str, object]:
        """dict: its `variant`, `prototypes_per_class` and `penalty`."""
        check_is_fitted(self, "classes_")
        chosen = self._search.chosen
        return {
            "variant": chosen.preset,
            "prototypes_per_class": chosen.prototypes_per_class,
            "penalty": chosen.penalty,
        }

    @property
    def choice_(self) -> str:
        """str: the same in words."""
        return choice_in_words(self.best_params_)

    @property
    def trials_(self) -> list[dict[str, object]]:
        """list of dicts: those keys for each model that was tried, with its inner `score` and `brier_score`."""
        check_is_fitted(self, "classes_")
        return [
            candidate._asdict()
            | {"variant": candidate.variant.preset, "score": trial.score, "brier_score": trial.brier_score}
            for candidate, trial in self._search.trials.items()
        ]

    @property
    def _n_features_out(self) -> int:
        return self._relevances().axis_count()

    def _standing_for(self, best: MatrixEstimator) -> Self:
        self._best, self._model, self._seed, self.classes_ = best, best._model, best._seed, best.classes_
        return self
