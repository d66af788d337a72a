"""From an import path and plain parameters to a scikit-learn estimator."""

import inspect
import sys
from collections.abc import Iterator, Mapping
from importlib import import_module
from pathlib import Path

from sklearn.base import BaseEstimator, is_classifier

from lvqflow.core.errors import InputError, nearest, suggest
from lvqflow.core.fingerprint import source_digest
from lvqflow.core.label_values import WHOLE_NUMBER

_PATH, _PARAMS = "sklearn", "params"  # the keys of an estimator that is another's parameter
_EXAMPLE = "Write the whole import path of a classifier, such as sklearn.svm.SVC."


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
