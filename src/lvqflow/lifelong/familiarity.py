"""What a model's lessons say of a view, apart from its learner: whether it is like a category, or was taught itself.

A learner draws a border between what it was shown, and puts all else on one side or the other. So each category also
gets a prototype, and a limit round it. Colour and shape are judged apart, since most categories are about one of them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

import numpy as np

from lvqflow.core.objects import COLOUR, GROUPS, SHAPE
from lvqflow.lvq.scaling import rows_at_unit_length
from lvqflow.vision.objects.base import ViewExtractor

_LOST_SHARE = 0.05  # of an example's views, when the other examples have to recognise it
_TOWARDS_EXAMPLES = 0.45  # short of halfway, since the prototype flatters the examples that it was made from
_LEAST_SEPARATION, _COLOUR_LEAD = 0.1, 2  # objects of one shape are often alike in colour too, by chance
_LEAST_ROOM = 0.02  # below a likeness of 1, also for a category whose examples are all the same
MUCH_THE_SAME, _SAME_OBJECT, _SAME_VIEW = 0.4, 0.7, 0.75  # on the scale of `ViewExtractor.likeness`
_LATER_WINS_WITHIN = 0.2  # of the way from there to equal views
_VIEWS_AT_ONCE = 256  # each is compared with every taught view
_COLOUR_WORDS = frozenset(
    {"black", "blue", "brown", "gray", "green", "grey", "orange", "pink", "purple", "red", "white", "yellow"}
)


class Reach(NamedTuple):
    """How far a category goes in one aspect."""

    aspect: str
    prototype: np.ndarray
    limit: float  # the least likeness to it


class _Likenesses(NamedTuple):
    """Of taught views to one category's prototype, in one aspect."""

    prototype: np.ndarray
    examples: np.ndarray
    held_out: np.ndarray  # each example's, to the prototype of the other examples; empty if there is only one
    others: np.ndarray  # of the objects that are no examples

    @property
    def typical(self) -> float:
        return float(np.mean(self.held_out if len(self.held_out) else self.examples))

    @property
    def separation(self) -> float:
        """0 if the examples are no more like each other than other objects are like them, and at most 1."""
        chance = float(np.mean(self.others)) if len(self.others) else 0.0
        return (self.typical - chance) / max(1 - chance, _LEAST_ROOM)


@dataclass(frozen=True)
class TaughtViews:
    extractor: ViewExtractor
    directions: Mapping[str, np.ndarray]  # by aspect, a row for each view
    lesson_of: np.ndarray  # each view's, rising from 0
    targets: np.ndarray  # (lessons, categories): +1, -1, or 0 for unknown

    def reaches(self, names: Mapping[int, str], groups: Sequence[Sequence[int]]) -> dict[int, list[Reach]]:
        """Of these categories, which have examples. Those of an exclusive group are about the same aspects."""
        found = {aspect: self._among_lessons(aspect, list(names)) for aspect in GROUPS}
        together = [own for group in groups if (own := [c for c in group if c in names])]
        together += [[c] for c in names.keys() - {c for group in together for c in group}]
        aspects_of: dict[int, tuple[str, ...]] = {}
        for group in together:
            likenesses = {aspect: [found[aspect][c] for c in group] for aspect in GROUPS}
            aspects_of |= dict.fromkeys(group, self._aspects([names[c] for c in group], likenesses))

        reaches: dict[int, list[Reach]] = {c: [] for c in names}
        for aspect in GROUPS:
            peers = {c: found[aspect][c] for c in names if aspect in aspects_of[c]}
            pooled = _lowest(np.concatenate([[], *(each.held_out for each in peers.values())]))
            for c, peer in peers.items():
                reaches[c].append(Reach(aspect, peer.prototype, self._limit(peer, pooled)))
        return reaches

    def margins(self, X: np.ndarray, reaches: Mapping[int, list[Reach]]) -> np.ndarray:
        """(views, categories): 1 at the prototype, and 0 at the limit. A category without a limit has 1 throughout."""
        margins = np.ones((len(X), self.targets.shape[1]))
        pairs = [(c, reach) for c, own in reaches.items() for reach in own]
        for (c, reach), likeness in zip(pairs, self.likenesses(X, [reach for _, reach in pairs]), strict=True):
            margins[:, c] = np.minimum(margins[:, c], (likeness - reach.limit) / (1 - reach.limit))
        return np.maximum(margins, -1)

    def likenesses(self, X: np.ndarray, reaches: Sequence[Reach]) -> list[np.ndarray]:
        """Of the views, to each one's prototype."""
        directions = self.extractor.directions(X)
        return [self.extractor.graded(aspect, directions[aspect] @ prototype) for aspect, prototype, _ in reaches]

    def lesson_likeness(self, X: np.ndarray) -> np.ndarray:
        """(views, lessons): to the lesson's nearest view, in the aspect in which that is further."""
        return self._to_nearest_views(self.extractor.directions(X))

    def recalled(self, X: np.ndarray) -> np.ndarray:
        """(views, categories): what was said of nearly the same view, times how near that is. Else 0.

        The nearest lesson counts, or a later one that is about as near, since that may be a correction.
        A lesson that only denies has no prototype to speak for it. So it reaches further, where it is the nearest.
        """
        likeness = self.lesson_likeness(X)
        denies = (self.targets <= 0).all(axis=1) & (likeness == likeness.max(axis=1, keepdims=True))
        least = np.where(denies, MUCH_THE_SAME, _SAME_VIEW)
        nearness = np.clip((likeness - least) / (1 - least), 0, 1)
        said = np.zeros((len(X), self.targets.shape[1]))
        nearest = np.zeros_like(said)
        for lesson in np.flatnonzero(nearness.any(axis=0)):
            own = nearness[:, [lesson]] * np.abs(self.targets[lesson])
            said = np.where((own > 0) & (own >= nearest - _LATER_WINS_WITHIN), own * self.targets[lesson], said)
            nearest = np.maximum(nearest, own)
        return said

    def _to_nearest_views(self, directions: Mapping[str, np.ndarray]) -> np.ndarray:
        pieces = []
        for start in range(0, len(directions[SHAPE]), _VIEWS_AT_ONCE):
            some = {aspect: rows[start : start + _VIEWS_AT_ONCE] for aspect, rows in directions.items()}
            likeness = self.extractor.likeness(some, self.directions).min(axis=0)
            pieces.append(np.maximum.reduceat(likeness, self._starts, axis=1))
        return np.vstack(pieces)

    @cached_property
    def _starts(self) -> np.ndarray:
        return np.flatnonzero(np.diff(self.lesson_of, prepend=-1))

    @cached_property
    def _means(self) -> dict[str, np.ndarray]:
        """Of each lesson, so that a long one counts no more than a short one."""
        return {
            aspect: rows_at_unit_length(np.add.reduceat(views, self._starts))
            for aspect, views in self.directions.items()
        }

    @cached_property
    def _show_one_object(self) -> np.ndarray:
        """(lessons, lessons). An object that is taught again says nothing of how its category varies."""
        to_means = self.extractor.likeness(self._means, self._means).min(axis=0)
        same = np.maximum(self._to_nearest_views(self._means), to_means) > _SAME_OBJECT
        return same | same.T | np.eye(len(same), dtype=bool)

    def _among_lessons(self, aspect: str, categories: Sequence[int]) -> dict[int, _Likenesses]:
        views, means, found = self.directions[aspect], self._means[aspect], {}
        examples = {c: np.flatnonzero(self.targets[:, c] > 0) for c in categories}
        same = {c: self._show_one_object[np.ix_(own, own)] for c, own in examples.items()}
        prototypes = [_prototypes(aspect, means[examples[c]], 1 / same[c].sum(axis=0)[None])[0] for c in categories]
        likenesses = self.extractor.graded(aspect, np.reshape(prototypes, (-1, views.shape[1])) @ views.T)
        for c, prototype, likeness in zip(categories, prototypes, likenesses, strict=True):
            held_out, weights = [np.empty(0)], ~same[c] / same[c].sum(axis=0)
            for lesson, without in zip(examples[c], _prototypes(aspect, means[examples[c]], weights), strict=True):
                if without.any():
                    held_out.append(self.extractor.graded(aspect, views[self.lesson_of == lesson] @ without))
            is_other = ~np.any(self._show_one_object[examples[c]], axis=0)
            own, others = likeness[self.targets[self.lesson_of, c] > 0], likeness[is_other[self.lesson_of]]
            found[c] = _Likenesses(prototype, own, np.concatenate(held_out), others)
        return found

    def _aspects(self, names: Sequence[str], found: Mapping[str, Sequence[_Likenesses]]) -> tuple[str, ...]:
        """Shape, unless colour sets the examples apart far better. Where the lessons allow either, the names decide."""
        colour, shape = (fmean(each.separation for each in found[aspect]) for aspect in (COLOUR, SHAPE))
        if all(name.rpartition(" ")[2] in _COLOUR_WORDS for name in names) and colour > min(shape, _LEAST_SEPARATION):
            return (COLOUR,)
        if not any(len(each.held_out) + len(each.others) for each in found[SHAPE]):  # there is just one lesson
            return GROUPS
        if colour <= _COLOUR_LEAD * max(shape, _LEAST_SEPARATION):
            return (SHAPE,)
        share_a_shape = fmean(each.typical for each in found[SHAPE]) > self.extractor.alike
        return GROUPS if share_a_shape else (COLOUR,)

    def _limit(self, own: _Likenesses, pooled: float) -> float:
        """The mean of two estimates, where the lessons allow both. Each alone is noisy with few objects."""
        estimates = []
        if len(own.held_out):
            estimates.append((_lowest(own.held_out) + pooled) / 2)
        if len(own.others):
            estimates.append(_TOWARDS_EXAMPLES * np.mean(own.examples) + (1 - _TOWARDS_EXAMPLES) * np.mean(own.others))
        return min(float(np.mean(estimates)), 1 - _LEAST_ROOM) if estimates else self.extractor.alike


def _prototypes(aspect: str, means: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """One for each row of weights. In colour it is what the examples share, and not the second colour of one."""
    pooled = (weights @ np.sqrt(means)) ** 4 if aspect == COLOUR else weights @ means
    return rows_at_unit_length(pooled).astype(np.float32)


def _lowest(likenesses: np.ndarray) -> float:
    return float(np.quantile(likenesses, _LOST_SHARE)) if len(likenesses) else 0.0
