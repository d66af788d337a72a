"""The features that a life-long learner chose: a colour as a swatch, and a part in its place on an object."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from lvqflow.evaluation.stream import StreamResult
from lvqflow.extractors.colour_parts import ColourAndParts
from lvqflow.extractors.object_table import ObjectTable
from lvqflow.features.objects import bin_colour
from lvqflow.report.pictures import embedded

ViewPixels = Callable[[int], np.ndarray]  # from a row to its view, as the extractor sees it
MOST_CATEGORIES, _MOST_FEATURES = 20, 5
_SHOWN_SIDE = 96


@dataclass(frozen=True)
class ShownFeature:
    label: str
    weight: float
    colour: str = ""
    picture: str = ""


@dataclass(frozen=True)
class Choice:
    category: str
    features: list[ShownFeature]  # the weightiest first
    total: int


def choices(run: StreamResult, table: ObjectTable, views: ViewPixels | None) -> list[Choice]:
    """Without `views`, a part is only named."""
    found = []
    for c, (features, weights) in enumerate(zip(run.chosen[:MOST_CATEGORIES], run.weights, strict=False)):
        ranked = sorted(zip(features, weights, strict=True), key=lambda pair: -pair[1])[:_MOST_FEATURES]
        shown = [_shown(feature, weight, c, table, views) for feature, weight in ranked]
        found.append(Choice(table.rows.categories[c], shown, len(features)))
    return found


def _shown(feature: int, weight: float, category: int, table: ObjectTable, views: ViewPixels | None) -> ShownFeature:
    extractor = table.detectors.extractor
    number = feature - extractor.colour_count
    if number < 0:
        return ShownFeature("colour", weight, colour=bin_colour(feature, extractor.colour_bins))
    if not isinstance(extractor, ColourAndParts):
        return ShownFeature(f"output {number}", weight)
    if views is None:
        return ShownFeature(f"part {number}", weight)
    examples = np.flatnonzero(table.rows.training & (table.rows.T[:, category] > 0))
    pixels = views(int(examples[np.argmax(table.X[examples, feature])]))
    box = best_fit(extractor, pixels, table.detectors.vectors[number])
    return ShownFeature(f"part {number}", weight, picture=embedded(_framed(pixels, box)))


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
