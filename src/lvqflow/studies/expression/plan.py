"""What the rules of the expression study need to know of each job, from its wildcards."""

from lvqflow.classifiers.base import Classifier
from lvqflow.classifiers.built_in import BuiltInClassifier
from lvqflow.config.expression import ExpressionStudy, FaceDataset
from lvqflow.core.cost import Cost
from lvqflow.core.errors import refuse
from lvqflow.core.names import folder_name
from lvqflow.core.preprocessing import Registration
from lvqflow.evaluation.sweeps import Sweeps
from lvqflow.extractors.base import Extractor
from lvqflow.imaging.landmark_model import detector_version
from lvqflow.learners.gram import gram_is_smaller
from lvqflow.protocols.base import Protocol
from lvqflow.runtime.plan import Wildcards, shown_without_traceback
from lvqflow.sources.base import Preview, Source


class ExpressionPlan:
    def __init__(self, study: ExpressionStudy, seed: int) -> None:
        self._study, self._seed = study, seed
        # All by folder name, which is what a wildcard holds.
        self.names = {folder_name(name): name for name in study.datasets}
        self.extractors = {extractor.folder: extractor for extractor in study.features}
        self.classifiers = {classifier.folder: classifier for classifier in study.classifiers}
        self.stored = [classifier.folder for classifier in study.classifiers if classifier.stored_model]
        self._previews: dict[str, Preview] = {}
        self._split_counts: dict[str, int] = {}
        self._lengths: dict[str, int] = {}

    def check_data(self) -> None:
        """Stop before any job, if a data set has problems."""
        labels = {label for folder in self.names for label in self._preview(folder).rows.label.tolist()}
        with shown_without_traceback():
            refuse(self._study.problems_with(labels))

    def name(self, wildcards: Wildcards) -> str:
        return self.names[wildcards.dataset]

    def dataset(self, wildcards: Wildcards) -> FaceDataset:
        return self._study.datasets[self.name(wildcards)]

    def source(self, wildcards: Wildcards) -> Source:
        return self.dataset(wildcards).source

    def protocol(self, wildcards: Wildcards) -> Protocol:
        return self.dataset(wildcards).protocol

    def registration(self, wildcards: Wildcards) -> Registration:
        return self._study.registration.changed(cropped=self.source(wildcards).cropped)

    def extractor(self, wildcards: Wildcards) -> Extractor:
        return self.extractors[wildcards.features]

    def classifier(self, wildcards: Wildcards) -> Classifier:
        return self.classifiers[wildcards.classifier]

    def sweeps(self, wildcards: Wildcards) -> Sweeps:
        return self._study.sweeps if self.classifier(wildcards).swept else Sweeps.none()

    def content(self, wildcards: Wildcards) -> str:
        return self._preview(wildcards.dataset).content

    def images(self, wildcards: Wildcards) -> int:
        return len(self._preview(wildcards.dataset).rows)

    def split_count(self, wildcards: Wildcards) -> int:
        self._preview(wildcards.dataset)
        return self._split_counts[wildcards.dataset]

    def registration_cost(self, wildcards: Wildcards) -> Cost:
        images, pixels = self.images(wildcards), self._preview(wildcards.dataset).most_pixels()
        return Cost(megabytes=1300 + images / 200, minutes=images / 60).reading(images, pixels)

    def detector(self, wildcards: Wildcards) -> str:
        """Its version, if the data set needs it."""
        with shown_without_traceback():
            return detector_version() if self._preview(wildcards.dataset).needs_detection else ""

    def shares_gram(self, wildcards: Wildcards) -> bool:
        classifier = self.classifier(wildcards)
        return isinstance(classifier, BuiltInClassifier) and classifier.uses_gram() and self._may_have_gram(wildcards)

    def gram_cost(self, wildcards: Wildcards) -> Cost:
        """The table as stored and in float32, and the matrix twice."""
        rows, features = self.images(wildcards), self._length(wildcards)
        return Cost(megabytes=(12 * rows * features + 16 * rows**2) / 1e6, minutes=rows**2 * features / 2e11)

    def training_cost(self, wildcards: Wildcards, more_fits: int = 0) -> Cost:
        return self.classifier(wildcards).cost(self.images(wildcards), self._length(wildcards), more_fits)

    def split_cost(self, wildcards: Wildcards) -> Cost:
        """A sweep's fit may have several prototypes, so it counts twice."""
        return self.training_cost(wildcards, more_fits=2 * len(self.sweeps(wildcards).variants()))

    def aggregation_cost(self, wildcards: Wildcards) -> Cost:
        return Cost(megabytes=self.images(wildcards) * len(self.extractors) * len(self.classifiers) / 500)

    def _may_have_gram(self, wildcards: Wildcards) -> bool:
        """Only the job knows the table's true shape, and it has the last word."""
        return gram_is_smaller(self.images(wildcards), self._length(wildcards))

    def _length(self, wildcards: Wildcards) -> int:
        if wildcards.features not in self._lengths:  # finding it out may take an extraction
            with shown_without_traceback():
                self._lengths[wildcards.features] = self.extractor(wildcards).length(self._study.registration.size)
        return self._lengths[wildcards.features]

    def _preview(self, folder: str) -> Preview:
        """On first use, since a cluster's job needs only its own data set."""
        if folder not in self._previews:
            name = self.names[folder]
            dataset = self._study.datasets[name]
            with shown_without_traceback():
                preview = dataset.source.preview()
                self._split_counts[folder] = dataset.protocol.plan(name, preview.rows, self._seed)
            self._previews[folder] = preview
        return self._previews[folder]
