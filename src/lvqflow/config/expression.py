"""The config's section `expression`."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator

from lvqflow.classifiers import AnyClassifier
from lvqflow.classifiers.built_in import BuiltInClassifier
from lvqflow.config.entries import ByName, Dataset, Entries
from lvqflow.core.bounds import Fraction
from lvqflow.core.errors import suggest
from lvqflow.core.preprocessing import Registration
from lvqflow.core.problems import Problem
from lvqflow.core.settings import Settings
from lvqflow.core.wording import in_words
from lvqflow.evaluation.sweeps import Sweeps
from lvqflow.extractors import AnyExtractor
from lvqflow.protocols import AnyProtocol
from lvqflow.protocols.folds import Folds, Number
from lvqflow.sources import SOURCES, AnySource


class FaceDataset(Dataset):
    layouts = SOURCES

    source: AnySource
    protocol: Annotated[AnyProtocol, in_words("a preset, or {preset: ..., setting: value}")] = Field(
        default=Folds.preset, validate_default=True, description="how it is split"
    )


def _switched(given: object) -> object:
    if given is True:
        return Sweeps()
    if given is False:
        return Sweeps.none()
    return given


class ExpressionStudy(Settings):
    registration: Registration = Registration()
    max_rejected: Annotated[Fraction, Field(description="the run stops if a larger share of images is unusable")] = 0.1
    folds: Number = Folds().folds
    datasets: ByName[FaceDataset] = Field(
        default={"demo": {"layout": "demo"}}, validate_default=True, description="the images"
    )
    features: Entries[AnyExtractor] = Field(
        default=["lbp", "lbp_overlap"], validate_default=True, description="the feature sets"
    )
    classifiers: Entries[AnyClassifier] = Field(
        default=["rslvq", "lvq21", "svm"], validate_default=True, description="each is run on each feature set"
    )
    sweeps: Annotated[Sweeps, BeforeValidator(_switched, json_schema_input_type=Sweeps | bool)] = Sweeps()

    @field_validator("datasets")
    @classmethod
    def _handed_down(cls, datasets: dict[str, FaceDataset], info: ValidationInfo) -> dict[str, FaceDataset]:
        """The study's `cropped` and `folds` hold for each data set that does not give its own."""
        if "registration" not in info.data or "folds" not in info.data:  # their problems are reported instead
            return datasets
        completed = {}
        for name, dataset in datasets.items():
            source = dataset.source.inheriting(cropped=info.data["registration"].cropped)
            protocol = dataset.protocol.inheriting(folds=info.data["folds"])
            completed[name] = dataset.model_copy(update={"source": source, "protocol": protocol})
        return completed

    def problems(self) -> Iterator[Problem]:
        width, height = self.registration.size
        needs_eyes = not all(dataset.source.cropped for dataset in self.datasets.values())
        if needs_eyes and not self.registration.eyes_fit():
            text = f"left_eye must lie left of right_eye, and both inside the size of {width}x{height}."
            yield Problem(text, ("registration",))
        for extractor in self.features:
            for text in extractor.problems_with(self.registration.size):
                yield Problem(text, ("features", extractor.name))

    def problems_with(self, labels: set[str]) -> list[str]:
        """Given the labels of all data sets. A weighted class may be absent from some, but not from all."""
        problems = []
        for classifier in self.classifiers:
            if isinstance(classifier, BuiltInClassifier):
                for label in sorted(classifier.weighted_labels() - labels):
                    advice = suggest(label, sorted(labels))
                    problems.append(f"{classifier.name}: class_weight names {label!r}, which no data set has. {advice}")
        return problems
