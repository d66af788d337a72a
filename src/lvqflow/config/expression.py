"""The config's section `expression`."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from lvqflow.classifiers import AnyClassifier
from lvqflow.classifiers.base import Classifier
from lvqflow.config.comparison import ComparisonStudy, FeatureSets, LabelledDataset, switched
from lvqflow.config.entries import ByName, Entries
from lvqflow.core.preprocessing import Registration
from lvqflow.core.problems import Problem
from lvqflow.evaluation.robustness import Robustness
from lvqflow.evaluation.sweeps import Sweeps
from lvqflow.sources.base import ImageSource, Source


class ExpressionStudy(ComparisonStudy):
    datasets: ByName[LabelledDataset] = Field(
        default={"demo": {"layout": "demo"}}, validate_default=True, description="the images or tables"
    )
    features: FeatureSets = Field(
        default=["lbp", "lbp_overlap"], validate_default=True, description="the images' feature sets"
    )
    classifiers: Entries[AnyClassifier] = Field(
        default=["rslvq", "lvq21", "svm"], validate_default=True, description="each is run on each feature set"
    )
    robustness: Annotated[Robustness, switched(Robustness.usual(), Robustness())] = Robustness()
    registration: Registration = Registration()
    sweeps: Annotated[Sweeps, switched(Sweeps(), Sweeps.none())] = Sweeps()

    def cropping(self, source: ImageSource) -> Registration:
        return source.registration(self.registration)

    def completed_source(self, source: Source) -> Source:
        if "size" in self.registration.model_fields_set:
            source = source.inheriting(crop_size=self.registration.size)
        return source.inheriting(cropped=self.registration.cropped)

    def sweeps_of(self, classifier: Classifier) -> Sweeps:
        return self.sweeps if classifier.swept else Sweeps.none()

    def model_post_init(self, context: object) -> None:
        super().model_post_init(context)
        self.features[:] = [extractor.as_used_on_faces() for extractor in self.features]

    def problems(self) -> Iterator[Problem]:
        width, height = self.registration.size
        needs_eyes = not all(source.cropped for source in self.image_sources())
        if needs_eyes and not self.registration.eyes_fit():
            text = f"left_eye must lie left of right_eye, and both inside the size of {width}x{height}."
            yield Problem(text, ("registration",))
        for extractor in self.features:
            if extractor.needs_colour():
                text = "it needs colour, and faces are registered in grey. Use the study `classification`."
                yield Problem(text, ("features", extractor.name))
        yield from super().problems()
