"""A life-long learner with its category names, its detectors and the lessons that a user gave it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lvqflow.extractors.object_table import Detectors
from lvqflow.learners.lifelong.base import StreamLearner
from lvqflow.lifelong.base import Learner
from lvqflow.models.lessons import Exclusion, Labels, Lesson, labels_of, object_counts

_ENOUGH_OBJECTS = 3  # on either side of a category
_LEAST_LEAD = 1e-9


class Checkpoint(NamedTuple):
    """The model before the lessons that can be taken back."""

    learner: StreamLearner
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

    method: Learner
    learner: StreamLearner
    categories: list[str]  # empty if the columns have no names
    detectors: Detectors | None = None  # None if it was fitted on arrays
    feature_names: list[str] | None = None
    exclusion: Exclusion = field(default_factory=Exclusion)
    lessons: list[Lesson] = field(default_factory=list)
    checkpoint: Checkpoint | None = None  # None if there is nothing to take back

    def prepared(self, X: np.ndarray) -> np.ndarray:
        thresholds = self.detectors.thresholds if self.detectors else np.empty(0, np.float32)
        return self.method.prepared(np.asarray(X, np.float32), thresholds)

    @cached_property
    def labels(self) -> list[Labels]:
        """Of each lesson."""
        return labels_of(self.lessons, self.exclusion, self.categories)

    def scores(self, X: np.ndarray) -> np.ndarray:
        if self.lessons:
            return self.answer(X).scores
        return self.learner.scores(self.prepared(X))

    def answer(self, X: np.ndarray) -> Answer:
        scores, margins = self.learner.scores_and_margins(self.prepared(X))
        if not self.lessons:
            return Answer(scores, margins)
        contests = self._contests()
        contested, can_deny = {c for rivals in contests for c in rivals}, self.learner.can_deny()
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
            self.categories, self.learner.introduced, self.learner.can_deny(), strict=True
        ):
            enough = 0 if name in of_data_set else _ENOUGH_OBJECTS
            wanted[name] = (
                max(enough - counts[name, 1], 0 if introduced else 1),
                max(enough - counts[name, -1], 0 if can_deny or not introduced else 1),
            )
        return wanted

    def _contests(self) -> list[list[int]]:
        """The exclusive groups in which at least two categories have an example."""
        learned = {name: c for c, name in enumerate(self.categories) if self.learner.introduced[c]}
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
