"""The lessons that a user gives, and the labels that follow from them all."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

Labels = dict[str, int]  # +1 or -1; a category that is left out is unknown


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
