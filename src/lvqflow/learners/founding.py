"""The start of a class's prototypes in a stream whose first batch is too small for k-means.

Its first samples are clustered as they come. Each becomes a centre, and the two centres that lose least by it are
merged (Ward's criterion). `model.founders` counts the samples behind each prototype. It is infinite for one that is
settled.
"""

import numpy as np

from lvqflow.learners.moments import filled
from lvqflow.learners.prototypes import PrototypeModel

_ENOUGH_FOR_K_MEANS = 4  # samples per prototype
_SETTLED_AFTER = 20  # samples per prototype


def found_prototypes(model: PrototypeModel, X: np.ndarray, y: np.ndarray, known: int, scales: np.ndarray) -> None:
    """The prototypes from number `known` on are new with this batch. Distances are measured in units of `scales`."""
    founders = np.full(len(model.prototypes), np.inf)
    if model.founders is not None:
        founders[:known] = model.founders
    for c in np.unique(model.prototype_classes[known:]):
        own = model.prototype_classes == c
        if np.sum(y == c) < _ENOUGH_FOR_K_MEANS * own.sum():
            founders[own] = 0
    for c in np.intersect1d(y, model.prototype_classes[np.isfinite(founders)]):
        own = model.prototype_classes == c
        centres, sizes = (model.prototypes[own] - model.mean) / scales, founders[own]
        wanted = int(_SETTLED_AFTER * len(sizes) - sizes.sum())
        samples = X[y == c][:wanted]
        for x in filled(samples, np.ones(len(samples)), model.prototypes[own].mean(axis=0, dtype=float)):
            _absorb(centres, sizes, (x - model.mean) / scales)
        model.prototypes = model.prototypes.copy()  # a user may hold the earlier ones
        model.prototypes[own] = model.mean + centres * scales
        founders[own] = np.inf if len(samples) == wanted else sizes
    model.founders = founders if np.isfinite(founders).any() else None


def _absorb(centres: np.ndarray, sizes: np.ndarray, x: np.ndarray) -> None:
    if sizes.min() == 0:
        spare = np.argmin(sizes)
        centres[spare], sizes[spare] = x, 1
        return
    points, masses = np.vstack([centres, x]), np.append(sizes, 1)
    lengths = (points**2).sum(axis=1)
    losses = (lengths[:, None] - 2 * points @ points.T + lengths) / (1 / masses[:, None] + 1 / masses)
    np.fill_diagonal(losses, np.inf)
    kept, merged = sorted(divmod(int(np.argmin(losses)), len(points)))
    centres[kept] = np.average(points[[kept, merged]], axis=0, weights=masses[[kept, merged]])
    sizes[kept] += masses[merged]
    if merged < len(centres):
        centres[merged], sizes[merged] = x, 1
