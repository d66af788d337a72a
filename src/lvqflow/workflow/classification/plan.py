"""What the rules need to know of one data set, and of each of its jobs."""

from functools import cached_property

import numpy as np

from lvqflow.classifiers.base import Classifier
from lvqflow.classifiers.card import Origin
from lvqflow.classifiers.costs import TableSize
from lvqflow.classifiers.svm import SVM
from lvqflow.classifiers.trained import Reducing
from lvqflow.config.comparison import ComparisonStudy
from lvqflow.config.resolve import Config
from lvqflow.core.component import folder_name
from lvqflow.core.errors import refuse
from lvqflow.core.preprocessing import Cropping, Registration
from lvqflow.data.layouts.base import ImageLayout, LabelledLayout, Preview
from lvqflow.data.layouts.manifest import Manifest
from lvqflow.data.layouts.table import NumberTable
from lvqflow.evaluation.incremental.protocol import Incremental
from lvqflow.evaluation.protocols import Folds, Holdout, Loso
from lvqflow.evaluation.tuning import Aim, Sweeps
from lvqflow.lvq.gram import gram_is_smaller
from lvqflow.vision.landmark_model import detector_version
from lvqflow.workflow.classification.checks import first_step_problems, seen_problems, split_count, study_problems
from lvqflow.workflow.plan import Wildcards, any_of, shown_without_traceback

_MOST_ROWS_FOR_LVQ_ON_GRAM = 5000  # past that, the matrix takes much memory and saves little time
_PERMUTATIONS_PER_JOB = 10


class DatasetPlan:
    """Its mappings go by folder name, which is what a wildcard holds."""

    def __init__(self, study_key: str, study: ComparisonStudy, name: str, seed: int) -> None:
        self.study_key, self.study, self.name, self.seed = study_key, study, name, seed
        self.folder = f"{study_key}/{folder_name(name)}"
        self.dataset = study.datasets[name]
        self.layout, self.protocol = self.dataset.layout, self.dataset.protocol
        self.has_images = isinstance(self.layout, ImageLayout)
        self.features = {folder_name(features): features for features in study.feature_names(self.dataset)}
        self.extractors = {extractor.folder: extractor for extractor in study.features if self.has_images}
        self.classifiers = {classifier.folder: classifier for classifier in study.classifiers_for(self.dataset)}
        self.stored = [classifier.folder for classifier in self.classifiers.values() if classifier.storable]
        self.disturbances = {disturbance.folder: disturbance for disturbance in study.disturbances(self.dataset)}
        self.test_on = {folder_name(other): other for other in self.dataset.test_on}
        self.in_steps = isinstance(self.protocol, Incremental)
        self._lengths: dict[str, int] = {}

    @cached_property
    def preview(self) -> Preview:
        """On first use, since a cluster's job needs only its own data set."""
        with shown_without_traceback():
            return self.layout.preview()

    @cached_property
    def splits(self) -> int:
        with shown_without_traceback():
            return split_count(self.name, self.protocol, self.preview, self.seed)

    @property
    def rows(self) -> int:
        return len(self.preview.rows)

    @property
    def answers(self) -> int:
        """Of one classifier on one feature set, at most."""
        return self.rows * (self.splits if self.in_steps else int(dict(self.protocol).get("repeats", 1)))

    @cached_property
    def steps(self) -> int:
        """At most, in which a split's training rows arrive."""
        return self.protocol.step_count(self.preview.rows) if isinstance(self.protocol, Incremental) else 1

    @cached_property
    def final_rows(self) -> int:
        return len(self.protocol.final_rows(self.preview.rows, self.seed))

    @property
    def cropping(self) -> Cropping:
        assert isinstance(self.layout, ImageLayout)
        return self.study.cropping(self.layout)

    def detector(self) -> str:
        """Its version, if the data set needs it."""
        with shown_without_traceback():
            return detector_version() if self.preview.needs_detection else ""

    def length(self, features: str) -> int:
        if not self.has_images:
            return len(self.preview.columns) + sum(len(each) - 1 for each in self.preview.categories.values())
        if features not in self._lengths:  # finding it out may take an extraction
            with shown_without_traceback():
                self._lengths[features] = self.extractors[features].length(self.cropping.size)
        return self._lengths[features]

    def size(self, features: str) -> TableSize:
        return TableSize(self.rows, self.length(features), self._bytes_per_value, len(self.labels))

    @cached_property
    def _bytes_per_value(self) -> int:
        return self.layout.bytes_per_value() if isinstance(self.layout, NumberTable) else 4

    @property
    def breakdown_apart(self) -> list[str]:
        """The columns that go past training, straight to the scores. A plugin's protocol may split by them."""
        protocol = self.protocol
        ignores_them = isinstance(protocol, Folds | Loso | Holdout) or (
            isinstance(protocol, Incremental) and not protocol.column
        )
        return self.layout.breakdown if isinstance(self.layout, Manifest | NumberTable) and ignores_them else []

    @property
    def layout_for_training(self) -> LabelledLayout:
        return self.layout.changed(breakdown=[]) if self.breakdown_apart else self.layout

    @property
    def groups_in_training(self) -> str:
        """Their digest."""
        return self.preview.groups if self.preview.rows.groups and not self.breakdown_apart else ""

    def shares_gram(self, features: str, classifier: Classifier) -> bool:
        """Only the job knows the table's true shape, and it has the last word."""
        is_worth_it = isinstance(classifier, SVM) or self.rows <= _MOST_ROWS_FOR_LVQ_ON_GRAM
        is_plain = classifier.uses_gram() and not self.preview.categories  # each split encodes those for itself
        return is_plain and is_worth_it and not self.in_steps and gram_is_smaller(self.rows, self.length(features))

    def split_shares_gram(self, features: str, classifier: Classifier) -> bool:
        has_more_fits = classifier.grid or self.dataset.specificity or self.sweeps_of(classifier).variants()
        needs_vectors = self.keeps_tested(classifier) or not self.has_images
        return self.shares_gram(features, classifier) and bool(has_more_fits or not needs_vectors)

    def sweeps_of(self, classifier: Classifier) -> Sweeps:
        return Sweeps.none() if self.in_steps else self.study.sweeps_of(classifier)

    @property
    def positive(self) -> str | None:
        return None if self.dataset.positive is None else self.dataset.positive_among(self.labels)

    def aim(self, classifier: Classifier) -> Aim:
        metric, specificity = self.study.metric if classifier.chooses_settings() else None, self.dataset.specificity
        return Aim(metric=metric, positive=self.positive if specificity else None, specificity=specificity)

    @property
    def shows_diagnostics(self) -> bool:
        """The report on images of many classes has no one curve to show, and shows its errors as pictures."""
        return not self.has_images or len(self.labels) == 2 or self.dataset.positive is not None

    @cached_property
    def permutation_batches(self) -> list[list[int]]:
        """Their numbers, job by job. Asking for more keeps the full batches."""
        numbers = list(range(self.study.permutations))
        return [numbers[first : first + _PERMUTATIONS_PER_JOB] for first in numbers[::_PERMUTATIONS_PER_JOB]]

    def keeps_tested(self, classifier: Classifier) -> bool:
        """Whether the model to keep is that of its first split."""
        return classifier.storable and self.protocol.tests_the_stored_model

    @cached_property
    def reducings(self) -> dict[str, Reducing]:
        """The projections that are jobs of their own."""
        return {each.folder: each for each in map(shared_reducing, self.classifiers.values()) if each}

    def trains_on_final_rows(self, test: "DatasetPlan") -> bool:
        """For a test on that set, as far as the plan can tell."""
        return not self.protocol.tests_the_stored_model and self.labels <= test.labels

    @cached_property
    def labels(self) -> set[str]:
        return set(np.unique(self.preview.rows.label).tolist())

    def calibrates_on_splits(self, classifier: Classifier) -> bool:
        """A given split's test rows are no part of a model. Tuning may give each split scores on another scale."""
        return classifier.storable and not self.protocol.tests_the_stored_model and not classifier.chooses_settings()

    @property
    def origin(self) -> Origin:
        protocol = self.protocol.describe(self.splits, self.preview.rows.has_subjects)
        return Origin(dataset=self.name, synthetic=self.layout.synthetic, protocol=protocol)

    @property
    def has_face_crops(self) -> bool:
        return self.has_images and isinstance(self.cropping, Registration) and self.cropping.cropped

    def uses_trained_network(self, features: str) -> bool:
        with shown_without_traceback():
            return self.has_images and bool(self.extractors[features].trained_networks())

    def reads_pictures(self, features: str) -> bool:
        """A network takes a face's crop, and any other picture at its own size."""
        is_network = self.extractors[features].network_input_size() is not None
        return is_network and not isinstance(self.cropping, Registration)


def shared_reducing(classifier: Classifier) -> Reducing | None:
    """The projection that it needs, whichever candidate tuning chooses."""
    reducings = {Reducing.of(candidate) for candidate in classifier.candidates()}
    return reducings.pop() if len(reducings) == 1 else None


class Plan:
    """The data sets of the studies `expression` and `classification`, by the wildcard `data`."""

    def __init__(self, config: Config) -> None:
        self._studies, self._datasets, self._seed = config.comparisons(), dict[str, DatasetPlan](), config.seed
        for key, study in self._studies.items():
            for name in study.datasets:
                dataset = DatasetPlan(key, study, name, config.seed)
                self._datasets[dataset.folder] = dataset

    def __call__(self, wildcards: Wildcards) -> DatasetPlan:
        return self._datasets[wildcards.data]

    def of_study(self, key: str) -> list[DatasetPlan]:
        return [dataset for dataset in self._datasets.values() if dataset.study_key == key]

    def classifier(self, wildcards: Wildcards) -> Classifier:
        return self(wildcards).classifiers[wildcards.classifier]

    def aim(self, wildcards: Wildcards) -> Aim:
        return self(wildcards).aim(self.classifier(wildcards))

    def test_sets(self, wildcards: Wildcards) -> dict[str, DatasetPlan]:
        """Those that the data set's `test_on` names."""
        train = self(wildcards)
        return {folder: self._datasets[f"{train.study_key}/{folder}"] for folder in train.test_on}

    def pattern(self, has_images: bool) -> str:
        """A regular expression for the data sets of images, or for the tables."""
        return any_of(folder for folder, dataset in self._datasets.items() if dataset.has_images == has_images)

    def check_data(self) -> None:
        """Stop before any job, if a data set has problems."""
        for key, study in self._studies.items():
            previews = {}
            for dataset in self.of_study(key):
                _ = dataset.splits  # counting them refuses a data set that cannot be split
                previews[dataset.name] = dataset.preview
                with shown_without_traceback():
                    refuse(list(first_step_problems(study, dataset.name, dataset.preview.rows, self._seed)))
                    refuse(list(seen_problems(study, dataset.name, dataset.preview, self._seed)))
            with shown_without_traceback():
                refuse(study_problems(study, previews))
