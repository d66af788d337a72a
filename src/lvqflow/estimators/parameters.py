"""Checking the parameters that the estimators share."""

from collections.abc import Mapping, Sequence
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array, check_random_state
from sklearn.utils.class_weight import compute_sample_weight

from lvqflow.classifiers.online import OnlineClassifier

PrototypeCounts = int | Sequence[int] | np.ndarray | Mapping[str, int] | Mapping[int, int]
ClassWeight = str | Mapping[str, float] | Mapping[int, float] | None
RandomState = int | np.random.RandomState | None


def seed_from(random_state: RandomState) -> int:
    """One number, from which a saved model can go on with the same random stream."""
    if isinstance(random_state, Integral) and int(random_state) >= 0:
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31))


def prototype_counts(given: PrototypeCounts, classes: np.ndarray, more_may_come: bool) -> np.ndarray:
    labels = classes.tolist()
    if isinstance(given, Mapping):
        absent = [label for label in given if label not in labels]
        if absent and not more_may_come:
            raise ValueError(f"prototypes_per_class names {absent}, but the training data has no sample of that class.")
        if unnamed := [label for label in labels if label not in given]:
            raise ValueError(f"prototypes_per_class has no count for the classes {unnamed}.")
        given = [given[label] for label in labels]
    counts = np.full(len(labels), given) if np.ndim(given) == 0 else np.asarray(given)
    if counts.shape != classes.shape or counts.dtype.kind not in "iu":
        allowed = OnlineClassifier.allows("prototypes_per_class")
        raise ValueError(f"prototypes_per_class must be {allowed}, or one for each class of {labels}.")
    for count in counts.tolist():
        OnlineClassifier.check_argument("prototypes_per_class", count)
    return counts.astype(np.int64)


def sample_weights(
    sample_weight: ArrayLike | None,
    class_weight: ClassWeight,
    y: np.ndarray,
    relative: bool,
    more_may_come: bool = False,
) -> np.ndarray:
    """`relative` scales the sample weights to a mean of 1. Else they are counts, unless they are too small for that."""
    weights = np.ones(len(y)) if sample_weight is None else check_array(sample_weight, ensure_2d=False, dtype=float)
    if weights.shape != y.shape:
        raise ValueError(f"sample_weight must have shape {y.shape}, not {weights.shape}.")
    if relative and weights.mean() > 0:
        weights = weights / weights.mean()
    elif not more_may_come and weights.max() > 0:  # shares, as boosting gives them, would drown in the penalties
        weights = weights / min(1, weights[weights > 0].mean())
    if isinstance(class_weight, Mapping):
        absent = set(class_weight) - set(y.tolist())
        if absent and not more_may_come:
            raise ValueError(f"class_weight names {list(absent)}, but the training data has no sample of that class.")
        weights = weights * [class_weight.get(label, 1.0) for label in y.tolist()]
    elif class_weight is not None:
        if more_may_come:
            raise ValueError("partial_fit cannot balance classes that it has yet to see. Give class_weight as a dict.")
        weights = weights * compute_sample_weight(class_weight, y)
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise ValueError("Sample and class weights must not be negative, and must not all be zero.")
    return weights
