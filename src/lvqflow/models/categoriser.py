"""A life-long learner with its category names, its detectors and the lessons that a user gave it."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from lvqflow.extractors.object_table import Detectors
from lvqflow.learners.lifelong.base import StreamLearner
from lvqflow.lifelong.base import Learner
from lvqflow.models.lessons import Exclusion, Labels, Lesson, labels_of

_LEAST_LEAD = 1e-9


class Checkpoint(NamedTuple):
    """The model before the lessons that can be taken back."""

    learner: StreamLearner
    categories: list[str]
    lessons: int  # how many it had had


class Answer(NamedTuple):
    """Both have the shape (views, categories)."""

    scores: np.ndarray  # positive for "yes", on the learner's own scale
    margins: np.ndarray  # graded from -1 to 1


@dataclass
class Categoriser:
    """Takes features as they are stored, and applies the learner's transform itself."""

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

    def labels(self) -> list[Labels]:
        """Of each lesson."""
        return labels_of(self.lessons, self.exclusion, self.categories)

    def scores(self, X: np.ndarray) -> np.ndarray:
        if self.lessons:
            return self.answer(X).scores
        return self.learner.scores(self.prepared(X))

    def answer(self, X: np.ndarray) -> Answer:
        scores, margins = self.learner.scores_and_margins(self.prepared(X))
        for c, examples in self._examples_of_undenied().items():
            scores[:, c] = margins[:, c] = self.familiarity(X, examples)
        for group in self.exclusion.groups(self.categories):
            rivals = [c for c in map(self.categories.index, group) if self.learner.introduced[c]]
            if len(rivals) > 1:
                scores[:, rivals] = margins[:, rivals] = _leads(margins[:, rivals])
        return Answer(scores, margins)

    def familiarity(self, X: np.ndarray, examples: np.ndarray) -> np.ndarray:
        """For each view, 1 if it equals an example, and below 0 if it is like none."""
        assert self.detectors
        extractor = self.detectors.extractor
        likeness = extractor.likeness(np.asarray(X, np.float32), examples).max(axis=1)
        return np.clip((likeness - extractor.alike) / (1 - extractor.alike), -1, 1)

    def _examples_of_undenied(self) -> dict[int, np.ndarray]:
        """By category, for those that the learner would grant to everything, since it knows no counter-example."""
        undenied = np.flatnonzero(self.learner.introduced & ~self.learner.can_deny()).tolist()
        if not undenied:
            return {}
        taught, examples = list(zip(self.lessons, self.labels(), strict=True)), {}
        for c in undenied:
            if views := [lesson.X for lesson, labels in taught if labels.get(self.categories[c]) == 1]:
                examples[c] = np.vstack(views)
        return examples


def _leads(margins: np.ndarray) -> np.ndarray:
    """Half of each one's lead over the best other. Exactly one in a row is positive, even in a tie."""
    rows, winners, ranked = np.arange(len(margins)), margins.argmax(axis=1), np.sort(margins, axis=1)
    leads = (margins - ranked[:, -1:]) / 2
    leads[rows, winners] = np.maximum((ranked[:, -1] - ranked[:, -2]) / 2, _LEAST_LEAD)
    return leads
