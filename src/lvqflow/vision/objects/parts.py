"""The features of an object's view: a colour histogram and the responses of parts detectors (Kirstein et al., 2.1)."""

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Annotated, Self

import numpy as np
from pydantic import Field

from lvqflow.core.bounds import Count
from lvqflow.core.component import Cost, Description
from lvqflow.core.errors import Problem
from lvqflow.core.objects import SHAPE
from lvqflow.core.settings import Settings
from lvqflow.lvq.scaling import rows_at_unit_length
from lvqflow.vision.objects import sift
from lvqflow.vision.objects.base import Size, ViewExtractor

if TYPE_CHECKING:
    from lvqflow.vision.objects.views import Picture, View


_GENERIC_DETECTORS, _GENERIC_OBJECTS = 384, 40
_KMEANS_ROUNDS = 5
_FALSE_ALARMS = 0.03  # the share of its category's negative views on which a detector fires
_WORTH_AFTER_A_HIT = 0.8
_CLUSTERS_PER_VIEW = 40
_FIRING_SHARE = 0.25  # of the views


class ColourAndParts(ViewExtractor):
    preset = "colour_and_parts"
    described_as = Description(
        "colour and parts", "a colour histogram and the responses of parts detectors", ("swain1991", "hasler2007")
    )

    size: Size = 128
    step: Annotated[Count, Field(description="the spacing of the SIFT grid")] = 8
    cell: Annotated[Count, Field(description="a quarter of a SIFT patch's side")] = 8

    def shape_features(self, images: np.ndarray, detectors: np.ndarray) -> np.ndarray:
        """Each detector's raw response."""
        return np.array([responses(self.descriptors(pixels), detectors) for pixels in images])

    def descriptors(self, pixels: np.ndarray) -> np.ndarray:
        return descriptors(pixels, self.background, self.step, self.cell)

    def best_patches(self, descriptors: np.ndarray, detectors: np.ndarray) -> np.ndarray:
        """Per detector, the left, top, right and bottom of the patch that fits it best. It may pass the view's edge."""
        grid, reach = sift.grid(self.size, self.step), sift.CELLS * self.cell // 2
        rows, columns = np.divmod(np.argmax(descriptors @ detectors.T, axis=0), len(grid))
        centres = np.column_stack([grid[columns], grid[rows]])
        return np.hstack([centres - reach, centres + reach])

    def ready_detectors(self) -> tuple[np.ndarray, np.ndarray]:
        from lvqflow.vision.objects.synthetic import render_view
        from lvqflow.vision.objects.views import read_picture

        rendered = [render_view(seed=0, split=0, number=number, turn=0.0) for number in range(_GENERIC_OBJECTS)]
        images = [self.view(read_picture(pixels)).pixels for pixels in rendered]
        return generic_detectors(images, self.descriptors, _GENERIC_DETECTORS)

    def _shape_directions(self, shapes: np.ndarray) -> np.ndarray:
        """Their cosine is the correlation of the responses. Without detectors, all views have one shape."""
        if shapes.shape[1] < 2:
            return np.ones((len(shapes), 1), np.float32)
        return rows_at_unit_length(shapes - shapes.mean(axis=1, keepdims=True))

    def graded(self, aspect: str, cosines: np.ndarray) -> np.ndarray:
        """Squared for shape, since the responses to any two objects go together."""
        return np.maximum(cosines, 0) ** 2 if aspect == SHAPE else cosines

    def most_shape_features(self, detectors: int) -> int:
        return detectors

    def cost(self, views: int) -> Cost:
        return Cost(megabytes=500 + views / 200, minutes=views / 500)

    def problems(self) -> Iterator[Problem]:
        if max(self.step, self.cell) > self.size:
            yield Problem("step and cell must not exceed size.")

    def _isolated_view(self, picture: "Picture") -> "View":
        from lvqflow.vision.objects.views import view_on_black

        return view_on_black(picture, self.size, self.background)

    @classmethod
    def restored(cls, stored: Mapping[str, object]) -> Self:
        """A file without the setting was made from whole pictures."""
        return super().restored({"isolate": False, **stored})

    @classmethod
    def _unknown_key(cls, key: str, advice: str) -> str:
        return Settings._unknown_key(key, advice)


class PartSelection(Settings):
    """How the detectors are chosen from the training objects."""

    detectors: Annotated[int, Field(ge=0, le=5000, description="how many are chosen")] = 500
    candidates: Annotated[Count, Field(le=100_000, description="and from how many")] = 4000
    views_per_object: Annotated[Count, Field(description="the views that supply candidates")] = 12
    clusters: Annotated[Count, Field(description="per view; their centres are the candidates")] = 100

    def cost(self, views: int) -> Cost:
        return Cost(megabytes=500 + 3e-6 * views * self.candidates, minutes=views / 1000)

    def problems(self) -> Iterator[Problem]:
        if self.detectors > self.candidates:
            yield Problem("there are more detectors than candidates to choose them from. Raise candidates.")


def descriptors(pixels: np.ndarray, background: int, step: int, cell: int) -> np.ndarray:
    """Dense SIFT of the brightest channel, so that hue matters little, with the background's noise flattened."""
    from lvqflow.vision.objects.isolation import brightness  # it imports SciPy

    return sift.dense_sift(np.maximum(brightness(pixels), background), step, cell)


def responses(image_descriptors: np.ndarray, detectors: np.ndarray) -> np.ndarray:
    """Each detector's largest dot product over the image."""
    return (image_descriptors[image_descriptors.any(axis=1)] @ detectors.T).max(axis=0, initial=0)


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
