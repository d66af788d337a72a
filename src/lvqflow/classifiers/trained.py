"""A trained classifier, and its training on vectors, on their principal components or on their inner products."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from lvqflow.classifiers.base import Classifier
from lvqflow.classifiers.built_in import BuiltInClassifier
from lvqflow.classifiers.calibration import Calibration, HeldOut, Threshold, held_out
from lvqflow.classifiers.card import ModelCard
from lvqflow.core.blocks import Blocks, Table, by_blocks
from lvqflow.core.errors import InputError
from lvqflow.core.measures import Marked
from lvqflow.core.model import Model, StorableModel, to_nearest
from lvqflow.core.preprocessing import Preprocessing
from lvqflow.core.samples import TableSchema, label_values
from lvqflow.lvq.encoding import Encoding
from lvqflow.lvq.familiarity import Familiarity
from lvqflow.lvq.gram import centred_on
from lvqflow.lvq.projection import Projection, fit_projection

_STEP = 1e-3  # of the sample's length


class Answers(NamedTuple):
    predicted: np.ndarray
    confidence: np.ndarray  # in the predicted class
    scores: np.ndarray  # (samples, classes), on the scale of the confidence


@dataclass(frozen=True)
class TrainedClassifier:
    kind: type[Classifier]
    settings: dict[str, object]  # a record of those that it was trained with
    classes: np.ndarray
    model: Model
    seed: int
    preprocessing: Preprocessing | None = None  # None if it was fitted on arrays
    feature_names: list[str] | None = None
    calibration: Calibration | None = None
    mean_face: np.ndarray | None = None  # of a set of crops; it shows how to crop a photograph like them
    threshold: Threshold | None = None
    encoding: Encoding | None = None  # of a table's categories; the model takes the encoded features
    schema: TableSchema = field(default_factory=TableSchema)
    familiarity: Familiarity | None = None  # of a table's rows
    card: ModelCard | None = None

    @classmethod
    def of(cls, classifier: Classifier, labels: np.ndarray, model: Model, seed: int) -> Self:
        return cls(type(classifier), dict(classifier.parameters()), np.unique(labels), model, seed)

    def predict(self, X: Table) -> np.ndarray:
        if self.threshold:
            return self.answer(X).predicted
        return self.classes[by_blocks(lambda block: self._winners(self.scores(block), len(block)), X)]

    @property
    def width(self) -> int:
        """The number of features that it takes."""
        assert isinstance(self.model, StorableModel)
        return self.encoding.width if self.encoding else len(self.model.mean)

    def encoded(self, X: np.ndarray) -> np.ndarray:
        return self.encoding.apply(X) if self.encoding else X

    def scores(self, X: np.ndarray) -> np.ndarray:
        return self.model.scores(self.encoded(X))

    def unprojected(self) -> tuple[Model, Projection | None]:
        """Its model within any projection, and that projection."""
        model = self.model
        return (model.inner, model.projection) if isinstance(model, ReducedModel) else (model, None)

    def first_and_second(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From log probabilities: the classes of the answers, and of their runners-up."""
        winners = self.threshold.winners(np.exp(scores)) if self.threshold else scores.argmax(axis=1)
        is_winner = np.arange(scores.shape[1]) == winners[:, None]
        return winners, np.where(is_winner, -np.inf, np.nan_to_num(scores)).argmax(axis=1)

    def with_label_values(self) -> "TrainedClassifier":
        """A study's labels as numbers or booleans, if all of them are. Then 10 no longer comes before 2."""
        if "random_state" in self.settings:  # only `save` records that, and its labels have their type already
            return self
        values, settings = label_values(self.classes), dict(self.settings)
        classes, numbers = np.unique(values, return_inverse=True)
        assert isinstance(self.model, StorableModel)
        if isinstance(weights := settings.get("class_weight"), dict):
            value_of = dict(zip(self.classes.tolist(), values.tolist(), strict=True))
            settings["class_weight"] = {value_of.get(label, label): weight for label, weight in weights.items()}
        return replace(
            self,
            classes=classes,
            model=self.model.renumbered(numbers),
            settings=settings,
            threshold=self.threshold and replace(self.threshold, positive=int(numbers[self.threshold.positive])),
            calibration=self.calibration and self.calibration.renumbered(numbers),
        )

    def answer(self, X: Table, classes: np.ndarray | None = None) -> Answers:
        """`classes` are those to score, sorted. They may include some that it never saw, whose score is NaN."""
        X, classes = Blocks.of(X), self.classes if classes is None else classes
        parts = [self._answer(X[rows], classes) for rows in X.slices]
        return Answers(*map(np.concatenate, zip(*parts, strict=True)))

    def _answer(self, X: np.ndarray, classes: np.ndarray) -> Answers:
        scores, confidences = self.model.scores_and_confidences(self.encoded(X))
        winners = self._winners(scores, len(X))
        if self.threshold:
            winners = self.threshold.winners(confidences)
        all_scores = np.full((len(X), len(classes)), np.nan)
        all_scores[:, np.searchsorted(classes, self.classes)] = confidences
        return Answers(self.classes[winners], confidences[np.arange(len(X)), winners].astype(float), all_scores)

    def marked(self, X: Table, labels: np.ndarray, classes: np.ndarray) -> Marked:
        answers = self.answer(X, classes)
        return Marked.of(classes, labels, answers.predicted, answers.scores)

    def held_out(self, X: Table, labels: np.ndarray) -> HeldOut:
        return held_out(self.model, Blocks.of(X).mapped(self.encoded) if self.encoding else X, self.classes, labels)

    def _winners(self, scores: np.ndarray, samples: int) -> np.ndarray:
        expected = (samples, len(self.classes))
        if scores.shape != expected:
            raise InputError(
                f"The classifier {self.kind.preset} gave scores of shape {scores.shape}, not {expected}. "
                "Let it score every class for every sample."
            )
        if np.isnan(scores).any():
            raise InputError(f"The classifier {self.kind.preset} gave NaN as a score. Check its settings.")
        return scores.argmax(axis=1)


def fit_classifier(classifier: Classifier, X: Table, labels: np.ndarray, seed: int) -> TrainedClassifier:
    """One fit on the features as they are given: without tuning, and without `reduce`."""
    return TrainedClassifier.of(classifier, labels, classifier.fit_labelled(X, labels, seed), seed)


@dataclass
class ReducedModel(StorableModel):
    """It can be stored, and explain itself, if the inner model can."""

    projection: Projection
    inner: Model

    def __post_init__(self) -> None:
        self.mean, self.diverged, self.converged = self.projection.mean, self.inner.diverged, self.inner.converged

    def scores(self, X: np.ndarray) -> np.ndarray:
        return self.inner.scores(self.projection.apply(X))

    def scores_and_confidences(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.inner.scores_and_confidences(self.projection.apply(X))

    def class_centres(self) -> np.ndarray | None:
        centres = self.inner.class_centres()
        return None if centres is None else self._as_features(centres)

    def renumbered(self, numbers: np.ndarray) -> Self:
        assert isinstance(self.inner, StorableModel)
        return replace(self, inner=self.inner.renumbered(numbers))

    def anchors(self) -> np.ndarray:
        assert isinstance(self.inner, StorableModel)
        return self._as_features(self.inner.anchors())

    def novelty(self, X: np.ndarray) -> np.ndarray:
        """Among all features, since a strange input differs mostly in what the components leave out."""
        return to_nearest((X - self.mean) / self.projection.scales, self._standardised_anchors)

    @cached_property
    def _standardised_anchors(self) -> np.ndarray:
        """Kept, since `predict` asks for one image at a time."""
        return (self.anchors() - self.mean) / self.projection.scales

    def _as_features(self, components: np.ndarray) -> np.ndarray:
        return self.mean + self.projection.scales * (components @ self.projection.axes)

    def evidence(self, x: np.ndarray, winner: int, rival: int) -> np.ndarray:
        """Measured from the mean sample. The lead is quadratic, so its slope halfway there gives the exact shares."""
        inner, [z] = self.inner, self.projection.apply(x[None]).astype(float)
        assert isinstance(inner, StorableModel)
        step, slopes = _STEP * (np.linalg.norm(z) or 1), []
        for nudge in step * np.eye(len(z)):
            ahead, behind = (inner.evidence(z / 2 + sign * nudge, winner, rival).sum() for sign in (1, -1))
            slopes.append((ahead - behind) / (2 * step))
        return (slopes @ self.projection.axes) * (x - self.mean) / self.projection.scales


class TrainingData(ABC):
    @abstractmethod
    def divided(self, train: np.ndarray, test: np.ndarray) -> tuple[Self, Table]:
        """The training rows, and the test rows in the form that a model fitted on those takes."""

    @abstractmethod
    def fit(self, classifier: Classifier, labels: np.ndarray, seed: int) -> TrainedClassifier:
        """One fit on the training rows of a division, without tuning."""


class Reducing(NamedTuple):
    """All that a projection depends on, but for its rows and seed."""

    components: int
    standardise: bool

    @classmethod
    def of(cls, classifier: Classifier) -> Self | None:
        return cls(classifier.reduce, classifier.standardises()) if classifier.reduce else None

    @property
    def folder(self) -> str:
        return f"{self.components}-scaled" if self.standardise else str(self.components)


class Reduction(NamedTuple):
    projection: Projection
    components: Blocks  # of the rows that it was fitted on


@dataclass(frozen=True)
class Vectors(TrainingData):
    X: Table
    # By their seed too. They come from the job that made them, or from a fit, for tuning and sweeps to share.
    reductions: dict[tuple[Reducing, int], Reduction] = field(default_factory=dict)
    categorical: tuple[int, ...] = ()  # the columns that hold categories' numbers

    def divided(self, train: np.ndarray, test: np.ndarray) -> tuple[Self, Table]:
        X = Blocks.of(self.X)
        return type(self)(X.take(train), {}, self.categorical), X.take(test)

    def with_rows_left_out(self, kept: np.ndarray) -> Self:
        """As the training side of `divided`, but with the projections of all rows."""
        reductions = {key: Reduction(projection, own.take(kept)) for key, (projection, own) in self.reductions.items()}
        return type(self)(Blocks.of(self.X).take(kept), {} if self.categorical else reductions, self.categorical)

    @cached_property
    def encoding(self) -> Encoding | None:
        """Of the categories that these rows have."""
        return Encoding.of(self.X, self.categorical) if self.categorical else None

    @cached_property
    def encoded(self) -> Table:
        return Blocks.of(self.X).mapped(self.encoding.apply) if self.encoding else self.X

    def fit(self, classifier: Classifier, labels: np.ndarray, seed: int) -> TrainedClassifier:
        return replace(self._fit_encoded(classifier, labels, seed), encoding=self.encoding)

    def _fit_encoded(self, classifier: Classifier, labels: np.ndarray, seed: int) -> TrainedClassifier:
        reducing = Reducing.of(classifier)
        if not reducing:
            return fit_classifier(classifier, self.encoded, labels, seed)
        if (reducing, seed) not in self.reductions:
            projection = fit_projection(self.encoded, *reducing, seed)
            components = Blocks.of(self.encoded).mapped(projection.of_block).held()
            self.reductions[reducing, seed] = Reduction(projection, components)
        projection, components = self.reductions[reducing, seed]
        inner = classifier.on_components().fit_labelled(components, labels, seed)
        return TrainedClassifier.of(classifier, labels, ReducedModel(projection, inner), seed)


@dataclass(frozen=True)
class Products(TrainingData):
    """One Gram matrix serves all splits, sweeps and inner folds. Each centres it on its own training rows."""

    gram: np.ndarray

    def divided(self, train: np.ndarray, test: np.ndarray) -> tuple[Self, np.ndarray]:
        own, queries = centred_on(self.gram, train, test)
        return type(self)(own), queries

    def fit(self, classifier: Classifier, labels: np.ndarray, seed: int) -> TrainedClassifier:
        assert isinstance(classifier, BuiltInClassifier)
        y = np.unique(labels, return_inverse=True)[1]
        return TrainedClassifier.of(classifier, labels, classifier.fit_on_gram(self.gram, y, seed), seed)
