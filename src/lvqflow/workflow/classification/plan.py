"""What the rules need to know of one data set, and of each of its jobs."""

import math
from functools import cached_property

from lvqflow.classifiers.base import Classifier
from lvqflow.classifiers.calibration import ENOUGH_ANSWERS, OWN_FOLDS
from lvqflow.config.comparison import ComparisonStudy
from lvqflow.config.resolve import Config
from lvqflow.core.component import Cost, folder_name
from lvqflow.core.errors import refuse
from lvqflow.core.preprocessing import Cropping, Registration
from lvqflow.data.layouts.base import ImageLayout, Preview
from lvqflow.lvq.gram import gram_is_smaller
from lvqflow.vision.landmark_model import detector_version
from lvqflow.workflow.classification.checks import split_count, study_problems
from lvqflow.workflow.plan import Wildcards, any_of, shown_without_traceback


class DatasetPlan:
    """Its mappings go by folder name, which is what a wildcard holds."""

    def __init__(self, study_key: str, study: ComparisonStudy, name: str, seed: int) -> None:
        self.study_key, self.study, self.name, self._seed = study_key, study, name, seed
        self.folder = f"{study_key}/{folder_name(name)}"
        self.dataset = study.datasets[name]
        self.layout, self.protocol = self.dataset.layout, self.dataset.protocol
        self.has_images = isinstance(self.layout, ImageLayout)
        self.features = {folder_name(features): features for features in study.feature_names(self.dataset)}
        self.extractors = {extractor.folder: extractor for extractor in study.features if self.has_images}
        self.classifiers = {classifier.folder: classifier for classifier in study.classifiers_for(self.dataset)}
        self.stored = [classifier.folder for classifier in study.classifiers if classifier.storable]
        self.disturbances = {disturbance.folder: disturbance for disturbance in study.disturbances(self.dataset)}
        self.test_on = {folder_name(other): other for other in self.dataset.test_on}
        self._lengths: dict[str, int] = {}

    @cached_property
    def preview(self) -> Preview:
        """On first use, since a cluster's job needs only its own data set."""
        with shown_without_traceback():
            return self.layout.preview()

    @cached_property
    def splits(self) -> int:
        with shown_without_traceback():
            return split_count(self.name, self.protocol, self.preview, self._seed)

    @property
    def rows(self) -> int:
        return len(self.preview.rows)

    @property
    def answers(self) -> int:
        """Of one classifier on one feature set, at most."""
        return self.rows * int(dict(self.protocol).get("repeats", 1))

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
            return len(self.preview.columns)
        if features not in self._lengths:  # finding it out may take an extraction
            with shown_without_traceback():
                self._lengths[features] = self.extractors[features].length(self.cropping.size)
        return self._lengths[features]

    def shares_gram(self, features: str, classifier: Classifier) -> bool:
        """Only the job knows the table's true shape, and it has the last word."""
        return classifier.uses_gram() and gram_is_smaller(self.rows, self.length(features))

    def calibrates_on_splits(self, classifier: Classifier) -> bool:
        """A given split's test rows are no part of a model. Tuning may give each split scores on another scale."""
        is_calibrated = self.has_images and classifier.storable
        return is_calibrated and not self.protocol.follows_given_split and not classifier.grid

    @property
    def has_face_crops(self) -> bool:
        return self.has_images and isinstance(self.cropping, Registration) and self.cropping.cropped

    def registration_cost(self) -> Cost:
        cost = Cost(megabytes=1300 + self.rows / 200, minutes=self.rows / 60)
        return cost.reading(self.rows, self.preview.most_pixels())

    def reads_pictures(self, features: str) -> bool:
        """A network takes a face's crop, and any other picture at its own size."""
        is_network = self.extractors[features].network_input_size() is not None
        return is_network and not isinstance(self.cropping, Registration)

    def extraction_cost(self, features: str) -> Cost:
        cost = self.extractors[features].cost(self.rows)
        return cost.reading(self.rows, self.preview.most_pixels()) if self.reads_pictures(features) else cost

    def table_cost(self) -> Cost:
        """Twice the numbers in float64."""
        values = self.rows * len(self.preview.columns)
        return Cost(megabytes=self.rows / 200 + 16 * values / 1e6, minutes=values / 1e7)

    def gram_cost(self, features: str) -> Cost:
        """The table as stored and in float32, and the matrix twice."""
        rows, length = self.rows, self.length(features)
        return Cost(megabytes=(12 * rows * length + 16 * rows**2) / 1e6, minutes=rows**2 * length / 2e11)

    def training_cost(self, features: str, classifier: Classifier, more_fits: int = 0, more_rows: int = 0) -> Cost:
        cost = classifier.cost(self.rows + more_rows, self.length(features), more_fits)
        return cost if self.has_images else Cost(2 * cost.megabytes, cost.minutes)  # a table may be in float64

    def split_cost(self, features: str, classifier: Classifier) -> Cost:
        """A sweep's fit may have several prototypes, so it counts twice."""
        return self.training_cost(features, classifier, more_fits=2 * len(self.study.sweeps_of(classifier).variants()))

    def final_cost(self, features: str, classifier: Classifier) -> Cost:
        if not self.has_images or self.calibrates_on_splits(classifier):
            return self.training_cost(features, classifier)
        folds = min(OWN_FOLDS, math.ceil(OWN_FOLDS * ENOUGH_ANSWERS / self.rows))
        return self.training_cost(features, classifier, more_fits=folds)

    def aggregation_cost(self, rows: int) -> Cost:
        """For so many answers of each classifier on each feature set."""
        answers, classes = rows * len(self.features) * len(self.classifiers), len(set(self.preview.rows.label))
        return Cost(megabytes=answers * max(classes, 10) / 5000, minutes=answers // 100_000)


class Plan:
    """The data sets of the studies `expression` and `classification`, by the wildcard `data`."""

    def __init__(self, config: Config) -> None:
        self._studies, self._datasets = config.comparisons(), dict[str, DatasetPlan]()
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
                refuse(study_problems(study, previews))
