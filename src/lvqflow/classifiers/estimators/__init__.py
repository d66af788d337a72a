"""scikit-learn's interface. An estimator's name, parameters, defaults, bounds and docs are those of its declaration.

The declarations cannot be estimators themselves, since planning reads them and must not wait for scikit-learn.
"""

import inspect
import re
from dataclasses import field, make_dataclass
from textwrap import fill

from lvqflow.classifiers.estimators.base import DeclaredEstimator, Parameter
from lvqflow.classifiers.estimators.lvq import (
    LocalMatrixEstimator,
    LVQEstimator,
    MatrixEstimator,
    MetricEstimator,
    SoftEstimator,
)
from lvqflow.classifiers.learned_metric import LocalMatrixLVQ, MatrixLVQ, MetricLVQ
from lvqflow.classifiers.lvq import LVQ
from lvqflow.classifiers.rslvq import RSLVQ
from lvqflow.core.component import Component

# By the nearest of a variant's base classes: what its estimator can tell once it is fitted.
_BASES: dict[type, type[LVQEstimator]] = {
    LocalMatrixLVQ: LocalMatrixEstimator,
    MatrixLVQ: MatrixEstimator,
    MetricLVQ: MetricEstimator,
    RSLVQ: SoftEstimator,
    LVQ: LVQEstimator,
}
_EXAMPLE = """Examples
--------
>>> from lvqflow import {name}
>>> model = {name}(random_state=0).fit([[0], [1], [4], [5]], ["low", "low", "high", "high"])
>>> model.predict([[0.2], [4.8]]).tolist()
['low', 'high']"""
_made: dict[type[Component], type] = {}


def lvq_estimator(declaration: type[LVQ]) -> type[LVQEstimator]:
    return estimator_class(declaration, next(_BASES[base] for base in declaration.__mro__ if base in _BASES))


def estimator_class(declaration: type[Component], base: type[DeclaredEstimator]) -> type:
    """Its parameters are dataclass fields, from which Python writes the `__init__` that scikit-learn reads."""
    if declaration not in _made:
        parameters = base._parameters_of(declaration)
        fields = [(each.name, each.annotation, field(default=each.default)) for each in parameters]
        namespace = {"_declaration": declaration, "__doc__": _docstring(declaration, base, parameters)}
        made = make_dataclass(
            declaration.__name__, fields, bases=(base,), namespace=namespace, kw_only=True, eq=False, repr=False
        )
        made.__module__ = "lvqflow"  # where joblib's workers look for it
        _made.setdefault(declaration, made)  # another thread may have been quicker
    return _made[declaration]


def _docstring(declaration: type[Component], base: type, parameters: list[Parameter]) -> str:
    """The declaration's, with parameters and attributes before its first section. An attribute's is "type: text"."""
    lines = ["Parameters", "----------"]
    for each in parameters:
        lines += [f"{each.name} : {each.allowed}, default={each.default!r}", _indented(each.meaning)]
    lines += ["", "Attributes", "----------"]
    for name, member in inspect.getmembers(base, lambda member: isinstance(member, property)):
        if re.fullmatch(r"[a-z]\w*_", name):
            kind, _, meaning = " ".join((member.__doc__ or "").split()).partition(": ")
            lines += [f"{name} : {kind}", _indented(meaning)]
    opening, *sections = re.split(r"^(?=\w+\n-+$)", inspect.cleandoc(declaration.__doc__ or ""), flags=re.MULTILINE)
    if not any(section.startswith("Examples") for section in sections):
        sections.append(_EXAMPLE.format(name=declaration.__name__))
    return "\n\n".join(part.strip() for part in (opening, "\n".join(lines), *sections))


def _indented(text: str) -> str:
    return fill(f"{text[:1].upper()}{text[1:].rstrip('.')}.", 100, initial_indent="    ", subsequent_indent="    ")
