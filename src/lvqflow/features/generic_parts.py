"""Parts detectors for a model that has no training objects: edges, corners and curves of synthetic ones."""

from collections.abc import Callable

import numpy as np

from lvqflow.features.objects import responses
from lvqflow.features.parts import cluster_centres

_CLUSTERS_PER_VIEW = 40
_FIRING_SHARE = 0.25  # of the views


def generic_detectors(
    images: list[np.ndarray], describe: Callable[[np.ndarray], np.ndarray], count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each is the cluster centre that is least like those before it. Returns them and their thresholds."""
    rng, descriptors = np.random.default_rng(0), [describe(image) for image in images]
    candidates = np.concatenate([cluster_centres(each, _CLUSTERS_PER_VIEW, rng) for each in descriptors])
    chosen, closest = [], np.zeros(len(candidates), np.float32)
    for _ in range(min(count, len(candidates))):
        chosen.append(int(np.argmin(closest)))
        closest = np.maximum(closest, candidates @ candidates[chosen[-1]])
    found = [responses(each, candidates[chosen]) for each in descriptors]
    return candidates[chosen], np.quantile(found, 1 - _FIRING_SHARE, axis=0).astype(np.float32)
