"""A life-long model: a learner's state with its category names, its detectors and the lessons that a user gave it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lvqflow.core.objects import COLOUR
from lvqflow.lifelong.base import Learner
from lvqflow.lifelong.familiarity import Reach, TaughtViews
from lvqflow.lifelong.state import LearnerState
from lvqflow.vision.objects.base import Detectors

Labels = dict[str, int]  # +1 or -1; a category that is left out is unknown
_ENOUGH_OBJECTS = 3  # on either side of a category
_LEAST_LEAD, _ABOVE_ANY_LEAD = 1e-9, 3


@dataclass(frozen=True)
class Lesson:
    X: np.ndarray  # the features of one object's views, as they are stored
    digests: list[str]  # of each view's pixels
    yes: list[str]
    no: list[str]
    first_file: str  # empty if the first view came from memory
    thumbnail: bytes = b""  # a JPEG, only if the teacher asked for it

    @property
    def named(self) -> list[str]:
        """The categories that it says anything of, sorted."""
        return sorted({*self.yes, *self.no})


@dataclass(frozen=True)
class Exclusion:
    """Which categories rule each other out."""

    of_all: bool = False
    named_groups: list[list[str]] = field(default_factory=list)

    def groups(self, categories: Collection[str]) -> list[list[str]]:
        """Among these categories."""
        if self.of_all:
            return [sorted(categories)]
        return [[name for name in group if name in categories] for group in self.named_groups]


def labels_of(lessons: Sequence[Lesson], exclusion: Exclusion, known: Collection[str]) -> list[Labels]:
    """A yes denies the rest of its group, also those named later. The last word on a view overrules earlier ones."""
    categories = set(known).union(*(lesson.named for lesson in lessons))
    groups, all_labels = exclusion.groups(categories), []
    for lesson in lessons:
        denied = set(lesson.no).union(*(group for group in groups if set(group) & set(lesson.yes)))
        all_labels.append(dict.fromkeys(denied, -1) | dict.fromkeys(lesson.yes, 1))

    showing: dict[str, list[int]] = defaultdict(list)  # by view, the lessons so far
    for number, lesson in enumerate(lessons):
        for earlier in {each for digest in lesson.digests for each in showing[digest]}:
            for name in all_labels[earlier].keys() & all_labels[number].keys():
                all_labels[earlier][name] = all_labels[number][name]
        for digest in set(lesson.digests):
            showing[digest].append(number)
    return all_labels


def object_counts(lessons: Sequence[Lesson], all_labels: Sequence[Labels]) -> Counter[tuple[str, int]]:
    """By category and label. Lessons that share a view show one object."""
    object_of: dict[str, int] = {}  # by view
    objects: dict[int, Labels] = defaultdict(dict)
    for number, (lesson, labels) in enumerate(zip(lessons, all_labels, strict=True)):
        own = min(object_of.get(digest, number) for digest in lesson.digests)
        object_of |= dict.fromkeys(lesson.digests, own)
        objects[own] |= labels
    return Counter(label for labels in objects.values() for label in labels.items())


class Checkpoint(NamedTuple):
    """The model before the lessons that can be taken back."""

    state: LearnerState
    categories: list[str]
    lessons: int  # how many it had had


class Answer(NamedTuple):
    """Both have a value for each category, and for several views a row for each."""

    scores: np.ndarray  # positive for "yes", on the learner's own scale
    margins: np.ndarray  # graded from -1 to 1


class Judgement(NamedTuple):
    """As in an answer, the arrays have a value for each category."""

    answer: Answer
    learned: np.ndarray  # the learner's own margins
    likeness: np.ndarray  # positive within the category's limit
    recalled: np.ndarray  # not 0 where a lesson had nearly this view; positive if it said yes

    def of_each_view(self) -> list["Judgement"]:
        rows = zip(*self.answer, self.learned, self.likeness, self.recalled, strict=True)
        return [Judgement(Answer(scores, margins), *rest) for scores, margins, *rest in rows]


@dataclass
class Categoriser:
    """Takes features as they are stored, and applies the learner's transform itself.

    What follows from its lessons is worked out once, so change it by `dataclasses.replace`.
    """

    learner: Learner
    state: LearnerState
    categories: list[str]  # empty if the columns have no names
    detectors: Detectors | None = None  # None if it was fitted on arrays or embeddings
    feature_names: list[str] | None = None
    exclusion: Exclusion = field(default_factory=Exclusion)
    lessons: list[Lesson] = field(default_factory=list)
    checkpoint: Checkpoint | None = None  # None if there is nothing to take back

    def prepared(self, X: np.ndarray) -> np.ndarray:
        """Without detectors there are no colour bins, and all features count as those of a network."""
        thresholds = self.detectors.thresholds if self.detectors else np.zeros(X.shape[1], np.float32)
        return self.learner.prepared(np.asarray(X, np.float32), thresholds)

    @cached_property
    def labels(self) -> list[Labels]:
        """Of each lesson."""
        return labels_of(self.lessons, self.exclusion, self.categories)

    def scores(self, X: np.ndarray) -> np.ndarray:
        if self.lessons:
            return self.answer(X).scores
        return self.state.scores(self.prepared(X))

    def answer(self, X: np.ndarray) -> Answer:
        """The learner's, within each category's limit. A view that was taught gets what its lesson said."""
        return self.judged(X).answer

    def judged(self, X: np.ndarray) -> Judgement:
        """The answer, with what it rests on."""
        scores, learned = self.state.scores_and_margins(self.prepared(X))
        if not self.lessons:
            return Judgement(Answer(scores, learned), learned, np.ones_like(learned), np.zeros_like(learned))
        likeness = self.taught.margins(X, self.reaches)
        recalled = np.where(self._of_data_set, 0, self.taught.recalled(X))
        margins = self._by_colour_alone(X, learned)
        undenied = [c for c in np.flatnonzero(~self.state.can_deny()) if c in self.reaches]
        margins[:, undenied] = likeness[:, undenied]  # the learner would say yes to everything
        margins, allowed = (np.where(recalled > 0, np.maximum(each, recalled), each) for each in (margins, likeness))
        allowed = np.where(recalled < 0, recalled, allowed)
        standing = (allowed > 0).astype(int) + (recalled > 0)
        for rivals in self._contests():
            margins[:, rivals] = _leads(margins[:, rivals] + _ABOVE_ANY_LEAD * standing[:, rivals])
        margins = np.clip(margins, -1, allowed)
        return Judgement(Answer(np.where(margins == learned, scores, margins), margins), learned, likeness, recalled)

    def _by_colour_alone(self, X: np.ndarray, margins: np.ndarray) -> np.ndarray:
        """Few lessons leave a colour tied to its examples' shapes. So the learner is also asked with the mean shape."""
        colours = [c for c, reaches in self.reaches.items() if all(reach.aspect == COLOUR for reach in reaches)]
        higher = margins.copy()
        if colours:
            bins, shapeless = self.taught.extractor.colour_count, np.tile(self.mean_view, (len(X), 1))
            shapeless[:, :bins] = X[:, :bins]
            _, alone = self.state.scores_and_margins(self.prepared(shapeless))
            higher[:, colours] = np.maximum(margins, alone)[:, colours]
        return higher

    @cached_property
    def mean_view(self) -> np.ndarray:
        return np.mean([lesson.X.mean(axis=0) for lesson in self.lessons], axis=0)

    @property
    def knows_its_limits(self) -> bool:
        """Whether it holds the views of all that it has learned, and so can tell what is unfamiliar."""
        return self.state.epoch == len(self.lessons)

    def unfamiliar(self, judgement: Judgement) -> tuple[bool, list[str]]:
        """Whether one view is like no category and no lesson, and the aspects in which it is like no category."""
        within = [c for c in self.reaches if judgement.likeness[c] > 0 or judgement.recalled[c] > 0]
        known, fitting = ({reach.aspect for c in some for reach in self.reaches[c]} for some in (self.reaches, within))
        return not within and not judgement.recalled.any(), sorted(known - fitting)

    @cached_property
    def taught(self) -> TaughtViews:
        assert self.detectors and self.lessons
        extractor, sizes = self.detectors.extractor, [len(lesson.X) for lesson in self.lessons]
        targets = np.array([[labels.get(name, 0) for name in self.categories] for labels in self.labels])
        directions = extractor.directions(np.vstack([lesson.X for lesson in self.lessons]))
        return TaughtViews(extractor, directions, np.repeat(np.arange(len(sizes)), sizes), targets)

    @cached_property
    def reaches(self) -> dict[int, list[Reach]]:
        """By category. One that a data set has taught has no limit, since those views are not kept."""
        if not self.lessons:
            return {}
        of_data_set = self._of_data_set & self.state.can_deny()
        limited = np.flatnonzero((self.taught.targets > 0).any(axis=0) & ~of_data_set).tolist()
        return self.taught.reaches({c: self.categories[c] for c in limited}, self._contests())

    def about(self, category: str) -> list[str]:
        """The aspects in which it has a limit."""
        return [reach.aspect for reach in self.reaches.get(self.categories.index(category), ())]

    @cached_property
    def _of_data_set(self) -> np.ndarray:
        """Per category, whether the model had it before its lessons. Then the learner alone answers."""
        earlier = set(self.checkpoint.categories if self.checkpoint else self.categories)
        return np.array([name in earlier for name in self.categories], bool)

    def objects_wanted(self) -> dict[str, tuple[int, int]]:
        """By category, the examples and counter-examples that it still lacks. A data set is taken to give enough."""
        counts, wanted = object_counts(self.lessons, self.labels), {}
        for name, introduced, can_deny, of_data_set in zip(
            self.categories, self.state.introduced, self.state.can_deny(), self._of_data_set, strict=True
        ):
            enough = 0 if of_data_set else _ENOUGH_OBJECTS
            wanted[name] = (
                max(enough - counts[name, 1], 0 if introduced else 1),
                max(enough - counts[name, -1], 0 if can_deny or not introduced else 1),
            )
        return wanted

    def _contests(self) -> list[list[int]]:
        """The exclusive groups in which at least two categories have an example."""
        learned = {name: c for c, name in enumerate(self.categories) if self.state.introduced[c]}
        return [[learned[name] for name in group] for group in self.exclusion.groups(learned) if len(group) > 1]


def _leads(margins: np.ndarray) -> np.ndarray:
    """Half of each one's lead over the best other. Exactly one in a row is positive, even in a tie."""
    rows, winners, ranked = np.arange(len(margins)), margins.argmax(axis=1), np.sort(margins, axis=1)
    leads = (margins - ranked[:, -1:]) / 2
    leads[rows, winners] = np.maximum((ranked[:, -1] - ranked[:, -2]) / 2, _LEAST_LEAD)
    return leads
