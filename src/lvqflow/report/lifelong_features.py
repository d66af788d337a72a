"""The features that a life-long learner chose: a colour as a swatch, and a part in its place on an object."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from lvqflow.evaluation.stream import StreamResult
from lvqflow.report.pictures import embedded
from lvqflow.vision.features.colour import bin_colour
from lvqflow.vision.objects.base import ObjectTable
from lvqflow.vision.objects.parts import ColourAndParts

ViewPixels = Callable[[int], np.ndarray]  # from a row to its view, as the extractor sees it
MOST_CATEGORIES, _MOST_FEATURES = 20, 5
_SHOWN_SIDE = 96


class Recurrence(NamedTuple):
    feature: int
    orders: int  # in which it was chosen
    weight: float  # the mean over those


@dataclass(frozen=True)
class ShownFeature:
    label: str
    orders: int
    weight: float
    colour: str = ""
    picture: str = ""


@dataclass(frozen=True)
class Choice:
    category: str
    features: list[ShownFeature]
    total: float  # the mean number that it had


def choices(runs: Sequence[StreamResult], table: ObjectTable, views: ViewPixels | None) -> list[Choice]:
    """For the runs of one learner. Without `views`, a part is only named."""
    found = []
    for c, category in enumerate(table.rows.categories[:MOST_CATEGORIES]):
        shown = [_shown(each, c, table, views) for each in recurring(runs, c)[:_MOST_FEATURES]]
        found.append(Choice(category, shown, float(np.mean([len(run.chosen[c]) for run in runs]))))
    return found


def recurring(runs: Sequence[StreamResult], category: int) -> list[Recurrence]:
    """Those that most orders chose, since the others are an order's accidents. The most frequent come first."""
    weights = defaultdict(list)
    for run in runs:
        for feature, weight in zip(run.chosen[category], run.weights[category], strict=True):
            weights[feature].append(weight)
    found = [Recurrence(feature, len(own), float(np.mean(own))) for feature, own in weights.items()]
    found.sort(key=lambda each: (-each.orders, -each.weight))
    return [each for each in found if each.orders > len(runs) / 2]


def _shown(recurrence: Recurrence, category: int, table: ObjectTable, views: ViewPixels | None) -> ShownFeature:
    feature, orders, weight = recurrence
    if not table.detectors:
        return ShownFeature(
            table.feature_names[feature] if table.feature_names else f"column {feature}", orders, weight
        )
    extractor = table.detectors.extractor
    number = feature - extractor.colour_count
    if number < 0:
        return ShownFeature("colour", orders, weight, colour=bin_colour(feature, extractor.colour_bins))
    if not isinstance(extractor, ColourAndParts):
        return ShownFeature(f"output {number}", orders, weight)
    if views is None:
        return ShownFeature(f"part {number}", orders, weight)
    examples = np.flatnonzero(table.rows.training & (table.rows.T[:, category] > 0))
    pixels = views(int(examples[np.argmax(table.X[examples, feature])]))
    box = best_fit(extractor, pixels, table.detectors.vectors[number])
    return ShownFeature(f"part {number}", orders, weight, picture=embedded(_framed(pixels, box)))


def best_fit(extractor: ColourAndParts, pixels: np.ndarray, detector: np.ndarray) -> np.ndarray:
    """The left, top, right and bottom of the patch that gives the detector's response."""
    [box] = extractor.best_patches(extractor.descriptors(pixels), detector[None])
    return np.clip(box, 0, extractor.size - 1)


def _framed(pixels: np.ndarray, box: np.ndarray) -> np.ndarray:
    """White within black shows on any object, and in grey."""
    picture = Image.fromarray(pixels).resize((_SHOWN_SIDE, _SHOWN_SIDE))
    corners, pen = box * _SHOWN_SIDE // len(pixels), ImageDraw.Draw(picture)
    pen.rectangle((corners + np.array([-1, -1, 1, 1])).tolist(), outline="black", width=4)
    pen.rectangle(corners.tolist(), outline="white", width=2)
    return np.asarray(picture)
