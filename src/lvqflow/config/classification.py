"""The config's section `classification`."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from lvqflow.classifiers import AnyClassifier
from lvqflow.config.comparison import ComparisonStudy, FeatureSets, LabelledDataset, switched
from lvqflow.config.entries import ByName, Entries
from lvqflow.core.preprocessing import Resizing, Size
from lvqflow.core.problems import Problem
from lvqflow.evaluation.robustness import Robustness
from lvqflow.sources import GENERAL_SOURCES
from lvqflow.sources.base import ImageSource, Source

_FEATURES = ["colour", "hog", {"name": "colour_hog", "join": ["colour", "hog"]}]
_CLASSIFIERS = [{"preset": "rslvq", "scale": True}, {"preset": "svm", "scale": True}]
_LOWER_RESOLUTIONS = Robustness(resolution=Robustness.usual().resolution)


class GeneralDataset(LabelledDataset):
    layouts = GENERAL_SOURCES


class ClassificationStudy(ComparisonStudy):
    datasets: ByName[GeneralDataset] = Field(description="the images or tables")  # type: ignore[assignment]
    features: FeatureSets = Field(default=_FEATURES, validate_default=True, description="the images' feature sets")
    classifiers: Entries[AnyClassifier] = Field(
        default=_CLASSIFIERS, validate_default=True, description="each is run on each feature set"
    )
    robustness: Annotated[Robustness, switched(_LOWER_RESOLUTIONS, Robustness())] = Robustness()
    size: Size = Field(
        default=Resizing().size,
        description="the width and height to which every image is scaled; a network has its own `size`",
    )

    def cropping(self, source: ImageSource) -> Resizing:
        return Resizing(size=self.size)

    def completed_source(self, source: Source) -> Source:
        """No eyes are sought."""
        return source.changed(cropped=True) if isinstance(source, ImageSource) else source

    def problems(self) -> Iterator[Problem]:
        if self.robustness.jitter:
            yield Problem("it moves the eyes, so only `expression` has it. Leave it out.", ("robustness", "jitter"))
        yield from super().problems()
