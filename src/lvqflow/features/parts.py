"""Choosing parts detectors, and their thresholds, from training views (Kirstein et al., 2.1)."""

import numpy as np

_KMEANS_ROUNDS = 5
_FALSE_ALARMS = 0.03  # the share of its category's negative views on which a detector fires
_WORTH_AFTER_A_HIT = 0.8


def cluster_centres(descriptors: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """At most `count` k-means centres of one image's descriptors, with length 1."""
    descriptors = descriptors[descriptors.any(axis=1)]
    centres = rng.permutation(descriptors)[:count]
    for _ in range(_KMEANS_ROUNDS if len(centres) else 0):
        members = np.argmax(descriptors @ centres.T, axis=1) == np.arange(len(centres))[:, None]
        sums = members[members.any(axis=1)].astype(np.float32) @ descriptors
        centres = sums / np.linalg.norm(sums, axis=1, keepdims=True)
    return centres


def choose(
    responses: np.ndarray, targets: np.ndarray, foreign: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Greedily pick the candidates with the highest added gain for a shape category. Returns them and their thresholds.

    `responses` is (views, candidates), and `targets` is (views, shape categories) in -1, 0 and +1. `foreign` has the
    shape of `responses`, and is false where a candidate was cut from that view's object: such a hit proves little.

    A candidate's gain is the share of the category's positive views on which it fires. Each view is worth less with
    every chosen detector that fires on it, so the choice spreads over categories, objects and viewpoints.
    """
    categories = [t for t in targets.T if (t > 0).any() and (t < 0).any()]
    if not categories or not responses.size:
        return np.zeros(0, int), np.zeros(0, np.float32)
    thresholds = np.array([np.quantile(responses[t < 0], 1 - _FALSE_ALARMS, axis=0) for t in categories])
    hits = [
        (responses[t > 0] > threshold) * np.where(foreign[t > 0], np.float32(1), np.float32(0.1))
        for t, threshold in zip(categories, thresholds, strict=True)
    ]
    worth = [np.full(len(hit), 1 / len(hit)) for hit in hits]
    gains = np.array([w @ hit for w, hit in zip(worth, hits, strict=True)])
    chosen: list[int] = []
    chosen_for = []
    for _ in range(min(count, responses.shape[1])):
        gains[:, chosen] = -1
        c, best = divmod(int(np.argmax(gains)), gains.shape[1])
        chosen.append(best)
        chosen_for.append(c)
        worth[c] *= _WORTH_AFTER_A_HIT ** hits[c][:, best]
        gains[c] = worth[c] @ hits[c]
    return np.array(chosen, int), thresholds[chosen_for, chosen].astype(np.float32)
