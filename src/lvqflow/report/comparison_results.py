"""All that the report says about one data set of the studies `expression` and `classification`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from lvqflow.classifiers.base import Classifier
from lvqflow.classifiers.trained import TrainedClassifier
from lvqflow.config.comparison import LabelledDataset
from lvqflow.core.preprocessing import Cropping
from lvqflow.core.samples import Intake, Rows
from lvqflow.evaluation.comparison import Comparison, tested_rows
from lvqflow.report.content import file_stem, title_of
from lvqflow.vision.features.base import Extractor

Record = TypeVar("Record")
Photographs = Callable[[Sequence[str]], np.ndarray]  # from paths to crops
STUDY_TITLES = {"expression": "Facial expressions", "classification": "Classification"}
_UNBALANCED = 1.5  # the largest class, as a multiple of the smallest


class Names:
    """What the report calls the config's feature sets and classifiers."""

    def __init__(self, extractors: Sequence[Extractor], classifiers: Sequence[Classifier]) -> None:
        self._features = {each.name: each.as_printed().name for each in extractors}
        self._classifiers = {each.name: each.as_printed().name for each in classifiers}

    def in_record(self, record: Record) -> Record:
        """Of any dataclass that names them."""
        known = {"features": self._features, "classifier": self._classifiers, "other": self._classifiers}
        values = {key: known[key].get(name, name) for key, name in vars(record).items() if key in known}
        return replace(record, **values)  # type: ignore[type-var]

    def in_comparison(self, comparison: Comparison) -> Comparison:
        lists = {key: records for key, records in vars(comparison).items() if isinstance(records, list)}
        return Comparison(comparison.splits, **{key: list(map(self.in_record, own)) for key, own in lists.items()})

    def in_the_config(self, printed: str) -> str:
        names = {shown: name for name, shown in (*self._features.items(), *self._classifiers.items())}
        return names.get(printed, printed)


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
    def tested_class_sizes(self) -> np.ndarray:
        return np.unique(tested_rows(self.comparison, self.rows).label, return_counts=True)[1]

    @property
    def is_unbalanced(self) -> bool:
        """Then plain accuracy could hide a class that is never found."""
        return bool(self.tested_class_sizes.max() > _UNBALANCED * self.tested_class_sizes.min())

    @property
    def measure(self) -> str:
        return "balanced accuracy" if self.is_unbalanced else "accuracy"

    @property
    def copies(self) -> int:
        """Of training rows, among the tested ones. Only a given split has any."""
        return self.comparison.summary[0].copies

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
