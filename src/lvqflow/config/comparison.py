"""What the config's sections `expression` and `classification` share: classifiers compared on labelled data."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Annotated

from pydantic import BeforeValidator, Field

from lvqflow.classifiers import AnyClassifier
from lvqflow.classifiers.base import Classifier
from lvqflow.config.entries import ByName, Dataset, Entries
from lvqflow.core.bounds import Count, Distinct, Fraction, Text
from lvqflow.core.errors import suggest
from lvqflow.core.preprocessing import Cropping
from lvqflow.core.problems import Problem
from lvqflow.core.settings import Settings
from lvqflow.core.wording import in_words
from lvqflow.evaluation.robustness import Disturbance, Robustness
from lvqflow.evaluation.sweeps import Sweeps
from lvqflow.extractors import AnyExtractor
from lvqflow.extractors.join import with_named_parts
from lvqflow.protocols import AnyProtocol
from lvqflow.protocols.base import Protocol
from lvqflow.protocols.folds import Folds, Number
from lvqflow.sources import SOURCES, AnySource
from lvqflow.sources.base import ImageSource, Source
from lvqflow.sources.number_table import FEATURE_SET, NumberTable

FeatureSets = Annotated[Entries[AnyExtractor], BeforeValidator(with_named_parts)]


class LabelledDataset(Dataset):
    layouts = SOURCES

    source: AnySource
    protocol: Annotated[AnyProtocol, in_words("a preset, or {preset: ..., setting: value}")] = Field(
        default=Folds.preset, validate_default=True, description="how it is split"
    )
    repeats: Annotated[Count | None, Field(description="short for the protocol's own `repeats`")] = None
    test_on: Annotated[
        Distinct[Text], Field(description="other data sets of the study, to test on after training on all of this one")
    ] = []

    def problems(self) -> Iterator[Problem]:
        if self.repeats is None:
            return
        if "repeats" not in type(self.protocol).model_fields:
            yield Problem(f"the protocol {self.protocol.preset} has no repeats. Leave them out.", ("repeats",))
        elif "repeats" in self.protocol.model_fields_set and dict(self.protocol)["repeats"] != self.repeats:
            yield Problem("the protocol has its own, which differ. Give them once.", ("repeats",))

    def completed_protocol(self, folds: int) -> Protocol:
        protocol = self.protocol.inheriting(folds=folds)
        return protocol.model_copy(update={"repeats": self.repeats}) if self.repeats else protocol


class ComparisonStudy(Settings):
    datasets: ByName[LabelledDataset]
    features: FeatureSets
    classifiers: Entries[AnyClassifier]
    folds: Number = Folds().folds
    max_rejected: Annotated[Fraction, Field(description="the run stops if a larger share of images is unusable")] = 0.1
    robustness: Robustness = Robustness()

    @abstractmethod
    def cropping(self, source: ImageSource) -> Cropping:
        """How its images are prepared for the extractors."""

    @abstractmethod
    def completed_source(self, source: Source) -> Source:
        """With the study's values for what it leaves open."""

    def sweeps_of(self, classifier: Classifier) -> Sweeps:
        return Sweeps.none()

    def feature_names(self, dataset: LabelledDataset) -> list[str]:
        if isinstance(dataset.source, ImageSource):
            return [extractor.name for extractor in self.features]
        return [FEATURE_SET]

    def classifiers_for(self, dataset: LabelledDataset) -> list[Classifier]:
        in_own_units = isinstance(dataset.source, NumberTable) and not dataset.source.features
        return [classifier.for_features(in_own_units) for classifier in self.classifiers]

    def disturbances(self, dataset: LabelledDataset) -> list[Disturbance]:
        return self.robustness.disturbances() if isinstance(dataset.source, ImageSource) else []

    def image_sources(self) -> list[ImageSource]:
        return [dataset.source for dataset in self.datasets.values() if isinstance(dataset.source, ImageSource)]

    def model_post_init(self, context: object) -> None:
        for name, dataset in self.datasets.items():
            source, protocol = self.completed_source(dataset.source), dataset.completed_protocol(self.folds)
            self.datasets[name] = dataset.model_copy(update={"source": source, "protocol": protocol})

    def problems(self) -> Iterator[Problem]:
        sizes = {tuple(self.cropping(source).size) for source in self.image_sources()}
        for extractor in self.features:
            for size in sorted(sizes):
                for text in extractor.problems_with(size):
                    yield Problem(f"{text} Raise its size, or lower these settings.", ("features", extractor.name))
        if self.robustness.disturbances() and not sizes:
            yield Problem("it disturbs images, and the data sets are all tables. Leave it out.", ("robustness",))
        for name, dataset in self.datasets.items():
            for other in dataset.test_on:
                if text := self._transfer_problem(name, other):
                    yield Problem(text, ("datasets", name, "test_on"))

    def _transfer_problem(self, name: str, other: str) -> str:
        if other == name:
            return "a data set cannot be tested on itself, for it is trained on whole. Name another."
        if other not in self.datasets:
            others = [each for each in self.datasets if each != name]
            advice = suggest(other, others) if others else "Add it."
            return f"this study has no data set {other!r}. {advice}"
        train, test = self.datasets[name].source, self.datasets[other].source
        if isinstance(train, ImageSource) != isinstance(test, ImageSource):
            return f"of {name} and {other}, one is a table and one has images, so their features differ. Leave it out."
        if isinstance(train, ImageSource) and isinstance(test, ImageSource):
            sizes = self.cropping(train).size, self.cropping(test).size
            if sizes[0] != sizes[1]:
                return (
                    f"{name}'s crops have the size {sizes[0]} and {other}'s {sizes[1]}, so their features differ. "
                    "Give both one size, by `registration.size` or `crop_size`."
                )
        return ""


def switched(on: Settings, off: Settings) -> object:
    """An annotation that lets true and false stand for two values of a group of settings."""

    def read(given: object) -> object:
        if isinstance(given, bool):
            return on if given else off
        return given

    return BeforeValidator(read, json_schema_input_type=type(on) | bool)
