"""A life-long model: a learner's state with its category names, its detectors and the lessons that a user gave it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lvqflow.lifelong.base import Learner
from lvqflow.lifelong.state import LearnerState
from lvqflow.vision.objects.base import Detectors

Labels = dict[str, int]  # +1 or -1; a category that is left out is unknown
_ENOUGH_OBJECTS = 3  # on either side of a category
_LEAST_LEAD = 1e-9


@dataclass(frozen=True)
class Lesson:
    X: np.ndarray  # the features of one object's views, as they are stored
    digests: list[str]  # of each view's pixels
    yes: list[str]
    no: list[str]
    first_file: str  # empty if the first view came from memory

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
        scores, margins = self.state.scores_and_margins(self.prepared(X))
        if not self.lessons:
            return Answer(scores, margins)
        contests = self._contests()
        contested, can_deny = {c for rivals in contests for c in rivals}, self.state.can_deny()
        for c, examples in self._examples_of_young_categories.items():
            if not can_deny[c]:  # the learner would say yes to everything
                scores[:, c] = margins[:, c] = self.likeness(X, examples).min(axis=0).max(axis=1)
            elif c not in contested:  # it would say yes to about half of all that it has never seen
                in_either = self.likeness(X, examples).max(axis=(0, 2))
                strange = in_either < np.minimum(margins[:, c], 0)
                scores[strange, c] = margins[strange, c] = in_either[strange]
        for rivals in contests:
            scores[:, rivals] = margins[:, rivals] = _leads(margins[:, rivals])
        return Answer(scores, margins)

    def likeness(self, X: np.ndarray, examples: np.ndarray) -> np.ndarray:
        assert self.detectors
        return self.detectors.extractor.likeness(np.asarray(X, np.float32), examples)

    def objects_wanted(self) -> dict[str, tuple[int, int]]:
        """By category, the examples and counter-examples that it still lacks. A data set is taken to give enough."""
        counts, wanted = object_counts(self.lessons, self.labels), {}
        of_data_set = set(self.checkpoint.categories if self.checkpoint else self.categories)
        for name, introduced, can_deny in zip(
            self.categories, self.state.introduced, self.state.can_deny(), strict=True
        ):
            enough = 0 if name in of_data_set else _ENOUGH_OBJECTS
            wanted[name] = (
                max(enough - counts[name, 1], 0 if introduced else 1),
                max(enough - counts[name, -1], 0 if can_deny or not introduced else 1),
            )
        return wanted

    def _contests(self) -> list[list[int]]:
        """The exclusive groups in which at least two categories have an example."""
        learned = {name: c for c, name in enumerate(self.categories) if self.state.introduced[c]}
        return [[learned[name] for name in group] for group in self.exclusion.groups(learned) if len(group) > 1]

    @cached_property
    def _examples_of_young_categories(self) -> dict[int, np.ndarray]:
        taught, examples = list(zip(self.lessons, self.labels, strict=True)), {}
        for c, (name, wanted) in enumerate(self.objects_wanted().items()):
            if any(wanted) and (views := [lesson.X for lesson, labels in taught if labels.get(name) == 1]):
                examples[c] = np.vstack(views)
        return examples


def _leads(margins: np.ndarray) -> np.ndarray:
    """Half of each one's lead over the best other. Exactly one in a row is positive, even in a tie."""
    rows, winners, ranked = np.arange(len(margins)), margins.argmax(axis=1), np.sort(margins, axis=1)
    leads = (margins - ranked[:, -1:]) / 2
    leads[rows, winners] = np.maximum((ranked[:, -1] - ranked[:, -2]) / 2, _LEAST_LEAD)
    return leads
