"""Memory and time for a job, from the size of its input. Each retry gets as much again."""

from collections.abc import Callable, Mapping
from typing import Any

from lvqflow.learners.svm import MOST_SAMPLES_FOR_GRAM

Resource = Callable[[Any, int], int]
_BASE_MB, _BASE_MINUTES = 700, 10


def megabytes(extra: Callable[[Any], float] = lambda wildcards: 0) -> Resource:
    return lambda wildcards, attempt: attempt * (_BASE_MB + int(extra(wildcards)))


def minutes(extra: Callable[[Any], float] = lambda wildcards: 0) -> Resource:
    return lambda wildcards, attempt: attempt * (_BASE_MINUTES + int(extra(wildcards)))


def feature_count(entry: Mapping[str, Any], size: list[int]) -> int:
    """At least as many as a feature set has."""
    radii = len(entry["radius"]) if isinstance(entry["radius"], list) else 1
    regions = entry["grid"][0] * entry["grid"][1] * (4 if entry["overlap"] else 1)
    return 59 * radii * regions + (36 * size[0] * size[1] // entry["hog_cell"] ** 2 if entry["hog_cell"] else 0)


def training_megabytes(images: int, features: int, classifier: Mapping[str, Any]) -> float:
    """Four copies of the features in float32, and the SVM's Gram matrix, or else its copies in float64."""
    copies, extra = 5 if classifier["tune"] else 4, 0.0
    if classifier["preset"] == "svm":
        gram = min(images, MOST_SAMPLES_FOR_GRAM) ** 2 * 10
        extra = gram if images <= MOST_SAMPLES_FOR_GRAM else gram + images * features * 16
    return (copies * 4 * images * features + extra) / 1e6


def training_minutes(images: int, features: int, classifier: Mapping[str, Any], sweeps: Mapping[str, Any]) -> float:
    """Allows ten times what a current core needs."""
    candidates = 1
    for values in (classifier["tune"] or {}).values():
        candidates *= len(values)
    fits = 1 + bool(classifier["tune"]) * candidates * classifier["inner_folds"] + 2 * sum(map(len, sweeps.values()))
    if classifier["preset"] == "svm":
        return fits * images**2 * features / (1e11 if images <= MOST_SAMPLES_FOR_GRAM else 1e10)
    passes = classifier["epochs"] * classifier["prototypes_per_class"] * classifier.get("rank", 1)
    return fits * passes * images * features / 5e9
