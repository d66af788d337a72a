"""The config's sections `expression` and `classification`: classifiers compared on labelled data."""

import re
from abc import abstractmethod
from collections.abc import Collection, Iterator, Sequence
from typing import Annotated

from pydantic import BeforeValidator, Field

from lvqflow.classifiers import CLASSIFIERS, AnyClassifier
from lvqflow.classifiers.base import Classifier
from lvqflow.classifiers.deep.classifier import DeepLVQ
from lvqflow.config.entries import ENTRIES_IN_WORDS, ByName, Dataset, Entries
from lvqflow.core.bounds import Count, Distinct, Fraction, Text, in_words, one_of
from lvqflow.core.errors import Problem, suggest
from lvqflow.core.measures import MEASURES
from lvqflow.core.preprocessing import Cropping, Registration, Resizing, Size
from lvqflow.core.settings import Settings
from lvqflow.data.header import is_a_name_of
from lvqflow.data.layouts import GENERAL_LAYOUTS, LAYOUTS, AnyLayout
from lvqflow.data.layouts.base import ImageLayout, LabelledLayout
from lvqflow.data.layouts.manifest import Manifest
from lvqflow.data.layouts.table import FEATURE_SET, NumberTable
from lvqflow.data.titles import column_key
from lvqflow.evaluation.incremental.protocol import Incremental
from lvqflow.evaluation.protocols import AnyProtocol, Folds, Number, Protocol
from lvqflow.evaluation.robustness import Disturbance, Robustness
from lvqflow.evaluation.tuning import Sweeps
from lvqflow.vision.features import AnyExtractor
from lvqflow.vision.features.join import with_named_parts
from lvqflow.vision.features.pixels import Pixels

FeatureSets = Annotated[Entries[AnyExtractor], BeforeValidator(with_named_parts)]
_FEATURES = ["colour", "hog", {"name": "colour_hog", "join": ["colour", "hog"]}]
_CLASSIFIERS = [{"preset": "rslvq", "scale": True}, {"preset": "svm", "scale": True}]
_FOR_TABLES = [{"preset": "auto_lvq"}, {"preset": "logistic_regression", "tune": True}]
_IN_STEPS = ["subspace_lvq", "nearest_mean", "streaming_lda", "logistic_regression"]
_TRUTH_WORDS = {True: ("true", "yes", "on"), False: ("false", "no", "off")}
_ALL_AT_ONCE = "all training rows at once, which the protocol incremental never gives"
_MOST_PERMUTATIONS = 9999
_LOWER_RESOLUTIONS = Robustness(resolution=Robustness.usual().resolution)


def _plain(label: str) -> str:
    return re.sub(r"\.0+$", "", label.strip().casefold())


class LabelledDataset(Dataset):
    layouts = LAYOUTS

    layout: AnyLayout
    protocol: Annotated[AnyProtocol, in_words("a preset, or {preset: ..., setting: value}")] = Field(
        default=Folds.preset, validate_default=True, description="how it is split"
    )
    repeats: Annotated[Count | None, Field(description="short for the protocol's own `repeats`")] = None
    test_on: Annotated[
        Distinct[Text], Field(description="other data sets of the study, to test on after training on all of this one")
    ] = []
    positive: Annotated[
        Text | bool | int | None,
        in_words("null, or a label"),
        Field(description="the class to find: that of the ROC curve, the sensitivity and the threshold"),
    ] = None
    specificity: Annotated[
        Annotated[float, Field(gt=0, lt=1)] | None,
        Field(description="each model gets a threshold that reaches it on held-out training rows"),
    ] = None
    published: Annotated[
        dict[str, Annotated[float, Field(gt=1, le=100)]],
        in_words("percentages by the classifiers' names, such as {ranpac: 89.0}"),
        Field(
            description="for the protocol incremental: others' final accuracies, shown beside the first feature set's"
        ),
    ] = {}

    def positive_among(self, labels: Collection[str]) -> str | None:
        """The label that `positive` names. YAML reads some as numbers, and yes, no, on and off as truth values."""
        if self.positive is None or str(self.positive) in labels:
            return None if self.positive is None else str(self.positive)
        meant = _TRUTH_WORDS[self.positive] if isinstance(self.positive, bool) else (_plain(str(self.positive)),)
        alike = [label for label in labels if _plain(label) in meant]
        return alike[0] if len(alike) == 1 else None

    def problems(self) -> Iterator[Problem]:
        if self.specificity is not None and self.positive is None:
            yield Problem("it needs to know which class to find. Name that in `positive`.", ("specificity",))
        yield from self._problems_of_steps()
        if self.repeats is None:
            return
        if "repeats" not in type(self.protocol).model_fields:
            yield Problem(f"the protocol {self.protocol.preset} has no repeats. Leave them out.", ("repeats",))
        elif "repeats" in self.protocol.model_fields_set and dict(self.protocol)["repeats"] != self.repeats:
            yield Problem("the protocol has its own, which differ. Give them once.", ("repeats",))

    def _problems_of_steps(self) -> Iterator[Problem]:
        if not isinstance(self.protocol, Incremental):
            if self.published:
                yield Problem("only the protocol incremental shows them. Give them in `note`.", ("published",))
            return
        for setting in ("specificity", "test_on"):
            if getattr(self, setting):
                yield Problem(f"it needs {_ALL_AT_ONCE}. Leave it out.", (setting,))
        if self.protocol.column and not isinstance(self.layout, Manifest | NumberTable):
            remedy = "Use `by: subject`, or list the images in a manifest."
            yield Problem(f"the layout {self.layout.preset} has no columns. {remedy}", ("protocol", "by"))

    def layout_with_its_steps(self) -> LabelledLayout:
        """A column that makes the steps is read as the first of the breakdown, and so is no feature."""
        column = self.protocol.column if isinstance(self.protocol, Incremental) else None
        if not column or not isinstance(self.layout, Manifest | NumberTable):
            return self.layout
        layout, columns = self.layout, self.layout.columns
        if is_a_name_of("subject", column_key(column)) and not layout.no_subjects:
            columns = {"subject": column} | columns  # a breakdown would lose it that role
        breakdown = list(dict.fromkeys([column, *layout.breakdown]))
        return layout.model_copy(update={"breakdown": breakdown, "columns": columns})

    def completed_protocol(self, folds: int) -> Protocol:
        protocol = self.protocol.inheriting(folds=folds)
        return protocol.model_copy(update={"repeats": self.repeats}) if self.repeats else protocol


class ComparisonStudy(Settings):
    datasets: ByName[LabelledDataset]
    features: FeatureSets
    classifiers: Entries[AnyClassifier] | None
    folds: Number = Folds().folds
    metric: Annotated[
        Annotated[str, one_of(MEASURES)] | None,
        Field(
            description="for headlines, differences and tuning; null is accuracy, balanced if the classes' sizes differ"
        ),
    ] = None
    permutations: Annotated[
        int,
        Field(ge=0, le=_MOST_PERMUTATIONS, description="for a p-value, all is run on so many shuffles of the labels"),
    ] = 0
    learning_curve: Annotated[
        bool, Field(description="also train on fewer subjects, to see whether more would help")
    ] = False
    importances: Annotated[
        bool, Field(description="shuffle each column of a table, to see how far the score falls")
    ] = True
    max_rejected: Annotated[Fraction, Field(description="the run stops if a larger share of images is unusable")] = 0.1
    robustness: Robustness = Robustness()

    @abstractmethod
    def cropping(self, layout: ImageLayout) -> Cropping:
        """How its images are prepared for the extractors."""

    @abstractmethod
    def completed_layout(self, layout: LabelledLayout) -> LabelledLayout:
        """With the study's values for what it leaves open."""

    def sweeps_of(self, classifier: Classifier) -> Sweeps:
        return Sweeps.none()

    def feature_names(self, dataset: LabelledDataset) -> list[str]:
        if isinstance(dataset.layout, ImageLayout):
            return [extractor.name for extractor in self.features]
        return [FEATURE_SET]

    def classifiers_for(self, dataset: LabelledDataset) -> list[Classifier]:
        in_own_units = isinstance(dataset.layout, NumberTable) and not dataset.layout.features
        usual: Sequence[object] = _FOR_TABLES if in_own_units else _CLASSIFIERS
        if isinstance(dataset.protocol, Incremental):
            usual = _IN_STEPS
        return [
            classifier.for_features(in_own_units) for classifier in self.classifiers or map(CLASSIFIERS.read, usual)
        ]

    def all_classifiers(self) -> list[Classifier]:
        """Those of any data set, each once."""
        return list({each.name: each for own in self.datasets.values() for each in self.classifiers_for(own)}.values())

    def disturbances(self, dataset: LabelledDataset) -> list[Disturbance]:
        return self.robustness.disturbances() if isinstance(dataset.layout, ImageLayout) else []

    def is_tested_whole(self, name: str) -> bool:
        return any(name in dataset.test_on for dataset in self.datasets.values())

    def image_layouts(self) -> list[ImageLayout]:
        return [dataset.layout for dataset in self.datasets.values() if isinstance(dataset.layout, ImageLayout)]

    def model_post_init(self, context: object) -> None:
        for name, dataset in self.datasets.items():
            layout = self.completed_layout(dataset.layout_with_its_steps())
            protocol = dataset.completed_protocol(self.folds)
            self.datasets[name] = dataset.model_copy(update={"layout": layout, "protocol": protocol})

    def problems(self) -> Iterator[Problem]:
        sizes = {tuple(self.cropping(layout).size) for layout in self.image_layouts()}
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
            if isinstance(dataset.protocol, Incremental):
                yield from self._problems_of_steps(name, dataset)
        yield from self._problems_of_networks()

    def _problems_of_networks(self) -> Iterator[Problem]:
        others = [each.name for each in self.features if not isinstance(each, Pixels)]
        tables = [name for name, each in self.datasets.items() if not isinstance(each.layout, ImageLayout)]
        for classifier in (each for each in self.classifiers or () if isinstance(each, DeepLVQ)):
            place = "classifiers", classifier.name
            if tables:
                yield Problem(
                    f"it learns from images, and {tables[0]} is a table. Give that a config of its own.", place
                )
            elif others:
                remedy = "Set `features: [pixels]`, and give other feature sets a config of their own."
                yield Problem(f"it learns its own features, and cannot take {others[0]}. {remedy}", place)

    def _problems_of_steps(self, name: str, dataset: LabelledDataset) -> Iterator[Problem]:
        for setting in ("permutations", "learning_curve"):
            if getattr(self, setting):
                yield Problem(f"it needs {_ALL_AT_ONCE}. Leave it out, or give {name} another protocol.", (setting,))
        names = [classifier.name for classifier in self.classifiers_for(dataset)]
        for unknown in (each for each in dataset.published if each not in names):
            text = f"this study has no classifier {unknown!r}. {suggest(unknown, names)}"
            yield Problem(text, ("datasets", name, "published"))

    def _transfer_problem(self, name: str, other: str) -> str:
        if other == name:
            return "a data set cannot be tested on itself, for it is trained on whole. Name another."
        if other not in self.datasets:
            others = [each for each in self.datasets if each != name]
            advice = suggest(other, others) if others else "Add it."
            return f"this study has no data set {other!r}. {advice}"
        train, test = self.datasets[name].layout, self.datasets[other].layout
        if isinstance(train, ImageLayout) != isinstance(test, ImageLayout):
            return f"of {name} and {other}, one is a table and one has images, so their features differ. Leave it out."
        if isinstance(train, ImageLayout) and isinstance(test, ImageLayout):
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

    def cropping(self, layout: ImageLayout) -> Registration:
        return layout.registration(self.registration)

    def completed_layout(self, layout: LabelledLayout) -> LabelledLayout:
        if "size" in self.registration.model_fields_set:
            layout = layout.inheriting(crop_size=self.registration.size)
        return layout.inheriting(cropped=self.registration.cropped)

    def sweeps_of(self, classifier: Classifier) -> Sweeps:
        return self.sweeps if classifier.swept else Sweeps.none()

    def model_post_init(self, context: object) -> None:
        super().model_post_init(context)
        self.features[:] = [extractor.as_used_on_faces() for extractor in self.features]

    def problems(self) -> Iterator[Problem]:
        width, height = self.registration.size
        needs_eyes = not all(layout.cropped for layout in self.image_layouts())
        if needs_eyes and not self.registration.eyes_fit():
            text = f"left_eye must lie left of right_eye, and both inside the size of {width}x{height}."
            yield Problem(text, ("registration",))
        for extractor in self.features:
            if extractor.needs_colour():
                text = "it needs colour, and faces are registered in grey. Use the study `classification`."
                yield Problem(text, ("features", extractor.name))
        yield from super().problems()


class GeneralDataset(LabelledDataset):
    layouts = GENERAL_LAYOUTS


class ClassificationStudy(ComparisonStudy):
    datasets: ByName[GeneralDataset] = Field(description="the images or tables")  # type: ignore[assignment]
    features: FeatureSets = Field(default=_FEATURES, validate_default=True, description="the images' feature sets")
    classifiers: Annotated[Entries[AnyClassifier] | None, in_words(f"null, or {ENTRIES_IN_WORDS}")] = Field(
        default=None,
        description="each is run on each feature set; null is auto_lvq and a tuned logistic_regression for a table's "
        "own columns, and else rslvq and svm with `scale: true`; under the protocol incremental it is subspace_lvq, "
        "nearest_mean, streaming_lda and logistic_regression",
    )
    robustness: Annotated[Robustness, switched(_LOWER_RESOLUTIONS, Robustness())] = Robustness()
    size: Size = Field(
        default=Resizing().size,
        description="the width and height to which every image is scaled; a network has its own `size`",
    )

    def cropping(self, layout: ImageLayout) -> Resizing:
        return Resizing(size=self.size)

    def completed_layout(self, layout: LabelledLayout) -> LabelledLayout:
        """No eyes are sought."""
        return layout.changed(cropped=True) if isinstance(layout, ImageLayout) else layout

    def problems(self) -> Iterator[Problem]:
        if self.robustness.jitter:
            yield Problem("it moves the eyes, so only `expression` has it. Leave it out.", ("robustness", "jitter"))
        yield from super().problems()
