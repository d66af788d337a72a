"""What the rules of the life-long study need to know of each job, from its wildcards."""

from lvqflow.config.resolve import LifelongStudy, ObjectDataset
from lvqflow.core.component import Cost, folder_name
from lvqflow.data.layouts.base import ObjectPreview, ViewLayout
from lvqflow.data.layouts.embeddings import Embeddings
from lvqflow.lifelong.base import Learner
from lvqflow.vision.objects.parts import ColourAndParts
from lvqflow.workflow.plan import Wildcards, any_of, shown_without_traceback


class LifelongPlan:
    def __init__(self, study: LifelongStudy, seed: int) -> None:
        self._study, self._seed = study, seed
        # Both by folder name, which is what a wildcard holds.
        self.names = {folder_name(name): name for name in study.datasets}
        self.learners = {learner.folder: learner for learner in study.learners}
        self.stored = [learner.folder for learner in study.learners if learner.storable]
        self._previews: dict[str, ObjectPreview] = {}

    def check_data(self) -> None:
        """Stop before any job, if a data set has problems."""
        for folder in self.names:
            self._preview(folder)

    def name(self, wildcards: Wildcards) -> str:
        return self.names[wildcards.dataset]

    def dataset(self, wildcards: Wildcards) -> ObjectDataset:
        return self._study.datasets[self.name(wildcards)]

    def layout(self, wildcards: Wildcards) -> ViewLayout:
        return self.dataset(wildcards).layout

    def has_images(self, folder: str) -> bool:
        return not isinstance(self._study.datasets[self.names[folder]].layout, Embeddings)

    def pattern(self, has_images: bool) -> str:
        """A regular expression for the data sets of images, or for those of embeddings."""
        return any_of(folder for folder in self.names if self.has_images(folder) == has_images)

    def learner(self, wildcards: Wildcards) -> Learner:
        return self.learners[wildcards.learner]

    def content(self, wildcards: Wildcards) -> str:
        return self._preview(wildcards.dataset).content

    def views(self, wildcards: Wildcards) -> int:
        return self._preview(wildcards.dataset).views

    def index_cost(self, wildcards: Wildcards) -> Cost:
        return self._with_reading(self.layout(wildcards).cost(self.views(wildcards)), wildcards)

    def selection_cost(self, wildcards: Wildcards) -> Cost:
        if not isinstance(self._study.features, ColourAndParts):
            return self._study.features.cost(views=1)
        return self._with_reading(self._study.parts.cost(self.views(wildcards)), wildcards)

    def extraction_cost(self, wildcards: Wildcards) -> Cost:
        return self._with_reading(self._study.features.cost(self.views(wildcards)), wildcards)

    def stream_cost(self, wildcards: Wildcards) -> Cost:
        return self.learner(wildcards).cost(self.views(wildcards), self._most_features(wildcards))

    def summary_cost(self, wildcards: Wildcards) -> Cost:
        return Cost(megabytes=self.views(wildcards) / 100)

    def table_cost(self, wildcards: Wildcards) -> Cost:
        """Of a job that holds a few copies of the features."""
        return Cost(megabytes=self.views(wildcards) * (0.01 + 5 * 4e-6 * self._most_features(wildcards)))

    def _most_features(self, wildcards: Wildcards) -> int:
        if own := self._preview(wildcards.dataset).features:
            return own
        extractor = self._study.features
        return extractor.colour_count + extractor.most_shape_features(self._study.parts.detectors)

    def _with_reading(self, cost: Cost, wildcards: Wildcards) -> Cost:
        return cost.reading(self.views(wildcards), self._preview(wildcards.dataset).most_pixels())

    def _preview(self, folder: str) -> ObjectPreview:
        """On first use, since a cluster's job needs only its own data set."""
        if folder not in self._previews:
            with shown_without_traceback():
                self._previews[folder] = self._study.datasets[self.names[folder]].layout.preview(self._seed)
        return self._previews[folder]
