"""Checking the parameters that the estimators share."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_array, check_random_state
from sklearn.utils.class_weight import compute_sample_weight

_POSITIVE = (Real, lambda value: 0 < value < np.inf, "a number above 0")
_SHARE = (Real, lambda value: 0 < value <= 1, "a number above 0, up to 1")
COUNT = (Integral, lambda value: value >= 1, "a whole number from 1 up")
RANGES = {
    "epochs": (Integral, lambda value: value >= 0, "a whole number from 0 up"),
    "learning_rate": _SHARE,
    "metric_learning_rate": _SHARE,
    "window": _SHARE,
    "softness": _POSITIVE,
    "steepness": _POSITIVE,
    "rate_halved_after": _POSITIVE,
    "epsilon": (Real, lambda value: 0 <= value < 1, "a number from 0, below 1"),
    "rank": COUNT,
}


def check_ranges(parameters: Mapping[str, Any], ranges: Mapping[str, Any] = RANGES) -> None:
    for name in sorted(parameters.keys() & ranges.keys()):
        kind, is_valid, wording = ranges[name]
        if not (isinstance(parameters[name], kind) and is_valid(parameters[name])):
            raise ValueError(f"{name} must be {wording}, not {parameters[name]!r}.")


def seed_from(random_state: Any) -> int:
    """One number, from which a saved model can go on with the same random stream."""
    generator = check_random_state(random_state)
    return int(random_state if isinstance(random_state, Integral) else generator.randint(2**31))


def prototype_counts(given: Any, classes: np.ndarray, more_may_come: bool) -> np.ndarray:
    labels = classes.tolist()
    if isinstance(given, Mapping):
        if (absent := [label for label in given if label not in labels]) and not more_may_come:
            raise ValueError(f"prototypes_per_class names {absent}, but the training data has no sample of that class.")
        if unnamed := [label for label in labels if label not in given]:
            raise ValueError(f"prototypes_per_class has no count for the classes {unnamed}.")
        given = [given[label] for label in labels]
    counts = np.full(len(labels), given) if np.ndim(given) == 0 else np.asarray(given)
    if counts.shape != classes.shape or counts.dtype.kind not in "iu" or counts.min() < 1:
        raise ValueError(f"prototypes_per_class must be a whole number from 1 up, or one for each class of {labels}.")
    return counts.astype(np.int64)


def sample_weights(sample_weight: Any, class_weight: Any, y: np.ndarray, more_may_come: bool) -> np.ndarray:
    weights = np.ones(len(y)) if sample_weight is None else check_array(sample_weight, ensure_2d=False, dtype=float)
    if weights.shape != y.shape:
        raise ValueError(f"sample_weight must have shape {y.shape}, not {weights.shape}.")
    if not more_may_come and weights.mean() > 0:  # only their ratios count; in a stream, later batches are unknown
        weights = weights / weights.mean()
    if isinstance(class_weight, Mapping):
        if (absent := set(class_weight) - set(y.tolist())) and not more_may_come:
            raise ValueError(f"class_weight names {list(absent)}, but the training data has no sample of that class.")
        weights = weights * [class_weight.get(label, 1.0) for label in y.tolist()]
    elif class_weight is not None:
        if more_may_come:
            raise ValueError("partial_fit cannot balance classes that it has yet to see. Give class_weight as a dict.")
        weights = weights * compute_sample_weight(class_weight, y)
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise ValueError("Sample and class weights must not be negative, and must not all be zero.")
    return weights
