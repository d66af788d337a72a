"""The classifiers' parameters and attributes, each described once for all the docstrings."""

import inspect
import re
from textwrap import fill
from typing import TypeVar

Estimator = TypeVar("Estimator", bound=type)

_PARAMETERS = {
    "prototypes_per_class : int, list or dict": "A count, a list in the order of `classes_`, or a dict by label.",
    "scale : bool or None": "Standardise each feature by the training data. The model keeps the scales. None, for "
    "those without a metric, does so if a few features would otherwise decide every distance.",
    "rank : int": "The number of rows of a matrix, and at most the number of features.",
    'matrix_per : "class" or "prototype"': "Who has a matrix. With one prototype a class, both are the same.",
    "penalty : float": "In batch: the higher, the nearer the metric stays to its start, and the less it can overfit.",
    "softness : float": "The Gaussians' variance, as a share of the training data's total variance.",
    "steepness : float": "The higher, the more learning keeps to samples near the border.",
    "window : float": "A sample counts if its two distances have a ratio of at least (1 - window) / (1 + window). "
    "1 is no window.",
    'class_weight : dict or "balanced"': "It multiplies the samples' weights.",
    "initial_prototypes : array-like of shape (prototypes, features)": "Class by class. By default they start at the "
    "class means, or by k-means within each class.",
    "random_state : int or RandomState": "For the start, and for the order of the samples.",
    "solver : str": '"online" learns sample by sample, and "batch" by L-BFGS. Classifiers with a metric also have '
    '"auto", which is batch unless an on-line setting is given. A setting of the other solver is an error.',
    "max_iter : int": "In batch: it stops with a warning after this many iterations.",
    "tol : float": "In batch: it has converged once an iteration lowers the cost by less than this share.",
    "epochs : int": "On-line: the number of shuffled passes. None is 20.",
    "learning_rate : float": "On-line: the first pass's step, as a share of x - w. None is 0.02.",
    "metric_learning_rate : float": "On-line: the metric's first step. None is 0.2.",
    'schedule : "falling" or "constant"': "On-line: what the rate does. A constant one follows a stream that changes.",
    "patience : int or None": "On-line: stop once this many passes did no better than as many before them.",
}
_ATTRIBUTES = {
    "prototypes_ : ndarray of shape (prototypes, features)": "In the features' own units.",
    "prototype_labels_ : ndarray of shape (prototypes,)": "Each one's class.",
    "feature_importances_ : ndarray of shape (features,)": "The diagonal of `relevance_matrix_`. They sum to 1.",
    "relevance_matrix_ : ndarray of shape (features, features)": "Omega^T Omega for standardised features, so it does "
    "not depend on their units. Of local matrices, it is the mean.",
    "eigenvalues_ : ndarray of shape (features,)": "Of `relevance_matrix_`, the largest first.",
    "local_relevance_matrices_ : ndarray of shape (matrices, features, features)": "Those of which it is the mean.",
    "matrix_labels_ : ndarray of shape (matrices,)": "Each one's class.",
    "omega_ : ndarray of shape (rank, features), or (matrices, rank, features)": "The map for features in their own "
    "units. Its sum of squares is 1, for local ones on average.",
    "relevances_ : ndarray of shape (features,)": "Each feature's weight in its own unit. They sum to 1.",
    "softness_ : float": "The Gaussians' variance: the paper's v_soft. With `scale`, for standardised features.",
    "learning_curve_ : ndarray of shape (n_iter_,)": "The share of samples whose nearest prototype was wrong.",
    "n_iter_ : int": "The number of passes, or of the batch solver's iterations.",
    "diverged_ : bool": "Whether on-line training stopped early, at its last stable pass.",
}


def documented(estimator: Estimator) -> Estimator:
    """Put the parameters and attributes that it has before the first section of its docstring."""
    parameters = _section("Parameters", _PARAMETERS, list(inspect.signature(estimator).parameters))
    sections = parameters + _section("Attributes", _ATTRIBUTES, dir(estimator))
    text = inspect.cleandoc(estimator.__doc__ or "")
    estimator.__doc__ = re.sub(r"^(?=\w+\n-+$)", lambda _: sections, text, count=1, flags=re.MULTILINE)
    return estimator


def _section(title: str, entries: dict[str, str], names: list[str]) -> str:
    lines = [title, "-" * len(title)]
    for heading, text in entries.items():
        if heading.split()[0] in names:
            lines += [heading, fill(text, 100, initial_indent="    ", subsequent_indent="    ")]
    return "\n".join(lines) + "\n\n"
