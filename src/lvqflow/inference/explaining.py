"""Which colours and regions decided an object's categories. Each is taken away in turn, and the margins watched."""

from pathlib import Path

import numpy as np

from lvqflow.inference.inputs import Row
from lvqflow.lifelong.categoriser import Categoriser, Judgement
from lvqflow.lifelong.teaching import open_lessons
from lvqflow.report.pictures import Evidence, evidence_figure, without_font_warnings
from lvqflow.storage.atomic import replacing
from lvqflow.vision.features.base import region_boxes
from lvqflow.vision.features.colour import bin_colour, colour_bins
from lvqflow.vision.objects.base import Detectors
from lvqflow.vision.objects.views import View

_GRID = (3, 3)  # with those halfway between, 25 regions of a third of the side
_MOST_CATEGORIES, _MOST_MISSES, _MOST_COLOURS = 6, 3, 3
_LEAST_EFFECT = 0.005


def explained(
    model: Categoriser, detectors: Detectors, view: View, features: np.ndarray, judgement: Judgement, picture: Path
) -> Row:
    """For the categories that are granted, or else the nearest miss. `judgement` is that of this one view."""
    scores, margins = judgement.answer
    ranked = np.argsort(-margins, kind="stable")
    shown = ranked[: np.clip(np.sum(scores > 0), 1, _MOST_CATEGORIES)]
    bins = detectors.extractor.colour_bins
    by_bin = _colour_effects(model, features, margins, bins**3)
    by_pixel = _region_effects(model, detectors, view, features, margins)

    panels, colours, pixel_bins = [], {}, colour_bins(view.pixels, bins)
    for c in shown:
        leading = np.argsort(-by_bin[:, c], kind="stable")[:_MOST_COLOURS]
        name, effects = model.categories[c], by_bin[:, c]
        colours[name] = [bin_colour(number, bins) for number in leading if effects[number] >= _LEAST_EFFECT]
        by_colour = effects[pixel_bins] * view.own
        panels.append(Evidence(name, bool(scores[c] > 0), margins[c], by_colour, by_pixel[..., c]))
    with replacing(picture) as partial, without_font_warnings():
        evidence_figure(view.pixels, panels).savefig(partial, format="png")
    granted, nearest = ranked[scores[ranked] > 0], ranked[np.argsort(-judgement.likeness[ranked], kind="stable")]
    because = [_reason(model, judgement, features, c) for c in (granted if len(granted) else nearest[:_MOST_MISSES])]
    return {"because": because, "deciding_colours": colours, "explanation": str(picture)}


def _reason(model: Categoriser, judgement: Judgement, features: np.ndarray, c: int) -> str:
    name, granted = model.categories[c], judgement.answer.scores[c] > 0
    verdict = name if granted else f"not {name}"
    if (judgement.recalled[c] > 0) if granted else (judgement.recalled[c] < 0):
        return f"{verdict}: {_nearest_lesson(model, features, c, 1 if granted else -1)} said so of a view like this"
    if c not in model.reaches:
        return f"{verdict}: the learner's margin is {judgement.learned[c]:+.2f}"
    likenesses = model.taught.likenesses(features[None], model.reaches[c])
    measured = " and ".join(
        f"{likeness.item():.2f} in {reach.aspect} (limit {reach.limit:.2f})"
        for reach, likeness in zip(model.reaches[c], likenesses, strict=True)
    )
    reason = f"{verdict}: likeness {measured}"
    if granted:
        return f"{reason}; nearest to {_nearest_lesson(model, features, c, 1)}"
    return f"{reason} but nearer to the counter-examples" if judgement.likeness[c] > 0 else reason


def _nearest_lesson(model: Categoriser, features: np.ndarray, c: int, target: int) -> str:
    """Among those that said this of the category."""
    [likeness] = model.taught.lesson_likeness(features[None])
    nearest = model.lessons[np.where(model.taught.targets[:, c] == target, likeness, -np.inf).argmax()]
    return next((f"lesson {n}" for n, lesson in open_lessons(model).items() if lesson is nearest), "an earlier lesson")


def _colour_effects(model: Categoriser, features: np.ndarray, margins: np.ndarray, count: int) -> np.ndarray:
    """(bins, categories): how far each margin falls when a bin is emptied."""
    present, effects = np.flatnonzero(features[:count]), np.zeros((count, len(margins)))
    without = np.tile(features, (len(present), 1))
    without[np.arange(len(present)), present] = 0
    if model.lessons:  # a likeness goes by proportions, so the other colours must not take the bin's place
        without[:, :count] += np.outer(features[present], model.mean_view[:count])
    effects[present] = margins - model.answer(without).margins
    return effects


def _region_effects(
    model: Categoriser, detectors: Detectors, view: View, features: np.ndarray, margins: np.ndarray
) -> np.ndarray:
    """(height, width, categories): how far each margin falls when a region is covered, but the colours are kept."""
    extractor = detectors.extractor
    boxes = region_boxes(extractor.size, extractor.size, _GRID, overlap=True)
    regions = [np.s_[top:bottom, left:right] for left, top, right, bottom in boxes]
    ground = np.median(view.pixels[~view.own], axis=0) if not view.own.all() else 0
    covered = np.repeat(view.pixels[None], len(regions), axis=0)
    for pixels, region in zip(covered, regions, strict=True):
        pixels[region] = ground
    without = np.tile(features, (len(regions), 1))
    without[:, extractor.colour_count :] = extractor.shape_features(covered, detectors.vectors)

    sums, counts = np.zeros((*view.own.shape, len(margins))), np.zeros((*view.own.shape, 1))
    for region, effects in zip(regions, margins - model.answer(without).margins, strict=True):
        sums[region] += effects
        counts[region] += 1
    return sums / counts
