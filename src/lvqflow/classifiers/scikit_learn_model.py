"""From an import path and plain parameters to a fitted scikit-learn classifier, as a model of the workflow."""

import copy
import inspect
import logging
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Self, TypeVar

import numpy as np
from sklearn.base import BaseEstimator, is_classifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lvqflow.core.errors import InputError, nearest, suggest
from lvqflow.core.fingerprint import source_digest
from lvqflow.core.model import Model
from lvqflow.core.samples import WHOLE_NUMBER
from lvqflow.lvq.scaling import has_missing, mean_imputed, present_mean

Result = TypeVar("Result")
log = logging.getLogger(__name__)
_PATH, _PARAMS = "sklearn", "params"  # the keys of an estimator that is another's parameter
_EXAMPLE = "Write the whole import path of a classifier, such as sklearn.svm.SVC."


@dataclass
class ScikitLearnModel(Model):
    name: str
    estimator: BaseEstimator
    classes: np.ndarray  # as the estimator knows them, in the workflow's order
    mean: np.ndarray  # of the training rows
    converged: bool = True

    def scores(self, X: np.ndarray) -> np.ndarray:
        """1 for what `predict` says. That need not be the class of the highest probability, as in an SVC."""
        with _explained(self.name):
            predicted = np.ravel(self.given(self.estimator.predict, X))
        return (predicted[:, None] == self.classes).astype(float)

    def scores_and_confidences(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The confidences are its probabilities, or else its decision values, or else its answers."""
        scores = self.scores(X)
        method = getattr(self.estimator, "predict_proba", None) or getattr(self.estimator, "decision_function", None)
        if method is None:
            return scores, scores
        with _explained(self.name):
            confidences = self.given(method, X)
        if confidences.ndim == 1:  # of two classes, for the second
            confidences = np.column_stack([-confidences, confidences])
        if confidences.shape != scores.shape:
            return scores, scores
        return scores, confidences[:, np.searchsorted(np.sort(self.classes), self.classes)]

    def given(self, method: Callable[[np.ndarray], Result], X: np.ndarray) -> Result:
        """On a copy, which it may change. NaN is imputed only if it is refused: a Pipeline's tags do not tell."""
        if has_missing(X):
            with suppress(ValueError):
                return method(X.copy())
            return method(mean_imputed(X, self.mean))
        return method(X.copy())


@dataclass
class PartiallyFitted(Model):
    """Its estimator has to know all classes from the start, but may answer only with those that have arrived."""

    whole: ScikitLearnModel
    scaler: StandardScaler | None  # the first step's, since what the estimator has learned cannot follow a later one
    arrived: np.ndarray  # their places among all classes

    @classmethod
    def begun(cls, name: str, estimator: BaseEstimator, scale: bool, X: np.ndarray) -> Self:
        scaler = StandardScaler().fit(X) if scale else None
        mean = np.zeros(X.shape[1]) if scaler else present_mean(X)
        return cls(ScikitLearnModel(name, estimator, np.empty(0), mean), scaler, np.empty(0, int))

    def learn(self, X: np.ndarray, labels: np.ndarray, classes: np.ndarray, all_classes: np.ndarray) -> None:
        model = self.whole
        model.classes, self.arrived = _as_it_knows(all_classes), np.searchsorted(all_classes, classes)
        y = model.classes[np.searchsorted(all_classes, labels)]

        def continued(rows: np.ndarray) -> BaseEstimator:
            """An estimator that refuses gaps may have changed itself before it does."""
            estimator = copy.deepcopy(model.estimator) if has_missing(rows) else model.estimator
            estimator.partial_fit(rows, y, classes=np.sort(model.classes))
            return estimator

        with _explained(model.name):
            model.estimator = model.given(continued, self._scaled(X))

    def scores(self, X: np.ndarray) -> np.ndarray:
        return self.scores_and_confidences(X)[0]

    def scores_and_confidences(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scores, confidences = (each[:, self.arrived] for each in self.whole.scores_and_confidences(self._scaled(X)))
        return np.where(scores.any(axis=1, keepdims=True), scores, np.nan_to_num(confidences)), confidences

    def _scaled(self, X: np.ndarray) -> np.ndarray:
        return self.scaler.transform(X) if self.scaler else X


def _as_it_knows(classes: np.ndarray) -> np.ndarray:
    """Labels that are all whole numbers reach an estimator as numbers, as they would from pandas."""
    return classes.astype(int) if all(WHOLE_NUMBER.fullmatch(str(label)) for label in classes) else classes


def fit_estimator(name: str, estimator: BaseEstimator, scale: bool, X: np.ndarray, labels: np.ndarray) -> Model:
    classes, y = np.unique(labels, return_inverse=True)
    classes = _as_it_knows(classes)
    # An SVM's values for pairs of classes are no scores of classes. Its predictions are the same either way.
    shapes = [key for key in estimator.get_params() if key.endswith("decision_function_shape")]
    estimator.set_params(**dict.fromkeys(shapes, "ovr"))
    if scale:
        estimator = make_pipeline(StandardScaler(copy=False), estimator)
    model = ScikitLearnModel(name, estimator, classes, mean=present_mean(X))
    with _explained(name) as caught:
        model.given(lambda samples: estimator.fit(samples, classes[y]), X)
    model.converged = not any(issubclass(warning.category, ConvergenceWarning) for warning in caught)
    return model


@contextmanager
def _explained(name: str) -> Iterator[list[warnings.WarningMessage]]:
    """Its errors come without a traceback, and its warnings go into the job's log."""
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            yield caught
    except MemoryError:
        raise
    except Exception as error:
        cause = f"{type(error).__name__}: {str(error).strip().rstrip('.')}"
        raise InputError(f"The classifier {name} failed with {cause}. Check its `params`.") from error
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        log.info("%s: %s", name, message)


def build_classifier(path: str, params: Mapping[str, object]) -> BaseEstimator:
    estimator = build(path, params, seed=0)
    if not is_classifier(estimator):
        raise InputError(f"{path} is no classifier. {_EXAMPLE}")
    return estimator


def build(path: str, params: Mapping[str, object], seed: int) -> BaseEstimator:
    """The seed is its random_state, unless `params` gives one."""
    kind = _class_at(path)
    accepted = inspect.signature(kind).parameters
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in accepted.values())
    arguments = {name: _argument(name, value, seed) for name, value in params.items() if "__" not in name}
    for name in arguments:
        if name not in accepted and not takes_any:
            raise InputError(f"{kind.__name__} has no parameter {name!r}. {suggest(name, accepted)}")
    try:
        estimator = kind(**arguments)
        if "random_state" in estimator.get_params(deep=False) and "random_state" not in params:
            estimator.set_params(random_state=seed)
        estimator.set_params(**{name: _argument(name, value, seed) for name, value in params.items() if "__" in name})
        if hasattr(estimator, "_parameter_constraints"):  # scikit-learn itself checks them only in `fit`
            estimator._validate_params()
    except (TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{path} refuses its parameters: {str(error).rstrip('.')}. Change `params`.") from error
    return estimator


def code_versions(path: str, params: object) -> list[str]:
    """Per estimator, its package's version. Without one, as for a file of the user's, a digest of its code."""
    versions = []
    for each in (path, *_inner_paths(params)):
        kind = _class_at(each)
        package, file = sys.modules[kind.__module__.partition(".")[0]], inspect.getfile(kind)
        is_installed = "site-packages" in Path(file).parts and hasattr(package, "__version__")
        versions.append(str(package.__version__) if is_installed or not file.endswith(".py") else source_digest(file))
    return versions


def _argument(name: str, value: object, seed: int) -> object:
    if isinstance(value, dict) and name.endswith("class_weight"):  # a config's keys are all text
        return {int(label) if WHOLE_NUMBER.fullmatch(label) else label: weight for label, weight in value.items()}
    if isinstance(value, dict) and _PATH in value:
        if not value.keys() <= {_PATH, _PARAMS} or not isinstance(value.get(_PARAMS, {}), dict):
            raise InputError(f"{value} is no estimator. Write {{{_PATH}: ..., {_PARAMS}: {{name: value}}}}.")
        return build(str(value[_PATH]), value.get(_PARAMS, {}), seed)
    if isinstance(value, list):
        return [_argument(name, item, seed) for item in value]
    return value


def _inner_paths(value: object) -> Iterator[str]:
    if isinstance(value, Mapping):
        if _PATH in value:
            yield str(value[_PATH])
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _inner_paths(item)


def _class_at(path: str) -> type[BaseEstimator]:
    """Nothing but an estimator's class is ever called."""
    module_name, _, name = path.rpartition(".")
    if not all(part.isidentifier() for part in path.split(".")) or not module_name:
        raise InputError(f"{path!r} is no import path. {_advice(name)}")
    if str(Path.cwd()) not in sys.path:  # for a file of the user's, beside the config
        sys.path.append(str(Path.cwd()))
    try:
        kind = getattr(import_module(module_name), name, None)
    except Exception as error:
        raise InputError(f"{path} cannot be imported ({type(error).__name__}: {error}). {_advice(name)}") from error
    if kind is None:
        raise InputError(f"{module_name} has no {name!r}. {_advice(name)}")
    if not (isinstance(kind, type) and issubclass(kind, BaseEstimator)):
        raise InputError(f"{path} is no class that derives from scikit-learn's BaseEstimator. {_EXAMPLE}")
    return kind


def _advice(name: str) -> str:
    from sklearn.utils import all_estimators

    classes = dict(all_estimators("classifier"))
    if meant := nearest(name, classes):
        return f"Did you mean {classes[meant].__module__.partition('._')[0]}.{meant}?"
    return _EXAMPLE
