"""All that the report says about one data set of the studies `expression` and `classification`."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, is_dataclass, replace
from functools import cached_property
from typing import Protocol, TypeVar, cast

import numpy as np

from lvqflow.classifiers.base import Classifier
from lvqflow.classifiers.trained import TrainedClassifier
from lvqflow.config.comparison import LabelledDataset
from lvqflow.core.measures import MEASURES, is_unbalanced
from lvqflow.core.preprocessing import Cropping
from lvqflow.core.samples import Intake, Rows
from lvqflow.evaluation.comparison import Comparison, Summary, chance_on, tested_rows
from lvqflow.evaluation.evidence.diagnosis import Diagnostics
from lvqflow.evaluation.evidence.learned import LearnedFromTable
from lvqflow.evaluation.evidence.learning_curve import LearningCurves
from lvqflow.evaluation.evidence.permutation import PermutationTests
from lvqflow.evaluation.incremental.scores import IncrementalScores
from lvqflow.report.content import file_stem, title_of
from lvqflow.vision.features.base import Extractor

Record = TypeVar("Record")
Photographs = Callable[[Sequence[str]], np.ndarray]  # from paths to crops
STUDY_TITLES = {"expression": "Facial expressions", "classification": "Classification"}


class _OfEntry(Protocol):
    @property
    def features(self) -> str: ...

    @property
    def classifier(self) -> str: ...


class Names:
    """What the report calls the config's feature sets and classifiers."""

    def __init__(self, extractors: Sequence[Extractor], classifiers: Sequence[Classifier]) -> None:
        self._features = {each.name: each.as_printed().name for each in extractors}
        self._classifiers = {each.name: each.as_printed().name for each in classifiers}

    def in_record(self, record: Record) -> Record:
        """Of any dataclass that names them, and of those within it."""
        if isinstance(record, list):
            return cast(Record, list(map(self.in_record, record)))
        if not is_dataclass(record) or isinstance(record, type):
            return record
        known = {"features": self._features, "classifier": self._classifiers, "other": self._classifiers}
        values = {
            key: known[key].get(value, value) if key in known else self.in_record(value)
            for key, value in vars(record).items()
        }
        return cast(Record, replace(record, **values))

    def in_the_config(self, printed: str) -> str:
        names = {shown: name for name, shown in (*self._features.items(), *self._classifiers.items())}
        return names.get(printed, printed)


@dataclass(frozen=True)
class DatasetEvidence:
    """Each part is None unless the study has it."""

    positive: str | None = None
    diagnostics: Diagnostics | None = None
    learned: LearnedFromTable | None = None
    permutations: PermutationTests | None = None
    learning_curves: LearningCurves | None = None
    incremental: IncrementalScores | None = None
    # The final models that have made a choice of their own, by feature set and classifier.
    stored: Mapping[tuple[str, str], TrainedClassifier] = field(default_factory=dict)


@dataclass(frozen=True)
class DatasetResults:
    """Its feature sets and classifiers go by their printed names."""

    study: str  # its key in the config, and the name of its template
    name: str
    dataset: LabelledDataset
    names: Names
    extractors: Sequence[Extractor]  # none for a table
    classifiers: Sequence[Classifier]
    cropping: Cropping | None
    detected: bool  # whether the eyes were
    rows: Rows  # all feature sets have the same
    intake: Intake
    comparison: Comparison
    shown: Classifier  # the one whose prototypes are shown
    models: Mapping[str, TrainedClassifier]  # its final models by feature set, if they are stored
    photographs: Photographs | None
    evidence: DatasetEvidence = field(default_factory=DatasetEvidence)

    @property
    def title(self) -> str:
        return title_of(STUDY_TITLES[self.study], self.name, self.dataset.layout.synthetic)

    @property
    def unit(self) -> str:
        return "images" if self.extractors else "rows"

    @cached_property
    def classes(self) -> list[str]:
        return np.unique(self.rows.label).tolist()

    @cached_property
    def tested(self) -> int:
        return len(tested_rows(self.comparison, self.rows))

    @cached_property
    def is_unbalanced(self) -> bool:
        return is_unbalanced(tested_rows(self.comparison, self.rows).label)

    @property
    def measure(self) -> str:
        return MEASURES[self.comparison.metric]

    @cached_property
    def ranked(self) -> list[Summary]:
        return sorted(self.comparison.summary, key=lambda row: -row.headline().value)

    @cached_property
    def chance(self) -> float:
        return chance_on(self.comparison, self.rows, self.comparison.metric)

    def beats_chance(self, features: str, classifier: str) -> bool:
        [score] = (row.headline() for row in self.ranked if (row.features, row.classifier) == (features, classifier))
        return score.value > self.chance and not score.low <= self.chance

    @property
    def threshold_shortfall(self) -> str:
        """Empty unless there are too few negative rows for the specificity that was asked for."""
        target, least = self.dataset.specificity, min(self.comparison.specificities, default=1)
        if not target or least >= target:
            return ""
        return (
            f"That needs {math.ceil(round(target / (1 - target), 6)):,} training {self.unit} of other classes than "
            f"{self.evidence.positive}. A split had {round(least / (1 - least)):,}, so its threshold can promise only "
            f"{100 * least:.1f}%."
        )

    def marked(self, classifier: str) -> str:
        """Its name, which says so if the protocol `incremental` fitted it anew on all rows so far."""
        found = self.evidence.incremental
        is_refitted = found and any(row.refitted for row in found.summary if row.classifier == classifier)
        return f"{classifier} (refitted)" if is_refitted else classifier

    def on(self, features: str) -> str:
        """The end of a caption."""
        return f", on {features}" if self.extractors else ""

    def entry(self, record: _OfEntry) -> str:
        """A table has only one feature set."""
        name = self.marked(record.classifier)
        return f"{name} on {record.features}" if self.extractors else name

    @property
    def copies(self) -> int:
        """Of training rows, among the tested ones. Only a given split has any."""
        return self.comparison.summary[0].copies

    @property
    def has_one_test_set(self) -> bool:
        """Then the spread over its splits, if it has several, says nothing of how sure a score is."""
        return self.comparison.splits == 1 or self.dataset.protocol.tests_the_stored_model

    @property
    def splits_in_words(self) -> str:
        return self.dataset.protocol.describe(self.comparison.splits, self.rows.has_subjects)

    @property
    def size_in_words(self) -> str:
        subjects = f" of {len(np.unique(self.rows.subject)):,} subjects" if self.rows.has_subjects else ""
        synthetic = "synthetic " if self.dataset.layout.synthetic else ""
        return f"{len(self.rows):,} {synthetic}{self.unit}{subjects} in {len(self.classes)} classes"

    def file_name(self, *what: str) -> str:
        return file_stem(self.study, self.name, *what[:1], *map(self.names.in_the_config, what[1:]))
