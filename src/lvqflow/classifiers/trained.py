"""A trained classifier, and its training on vectors, on their principal components or on their inner products."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from lvqflow.classifiers.base import BuiltInClassifier, Classifier
from lvqflow.classifiers.calibration import Calibration, HeldOut, Threshold, held_out
from lvqflow.core.blocks import Blocks, Table, by_blocks
from lvqflow.core.errors import InputError
from lvqflow.core.measures import Marked
from lvqflow.core.model import Model, StorableModel, to_nearest
from lvqflow.core.preprocessing import Preprocessing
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

    @classmethod
    def of(cls, classifier: Classifier, labels: np.ndarray, model: Model, seed: int) -> Self:
        return cls(type(classifier), dict(classifier.parameters()), np.unique(labels), model, seed)

    def predict(self, X: Table) -> np.ndarray:
        if self.threshold:
            return self.answer(X).predicted
        return self.classes[by_blocks(lambda block: self._winners(self.model.scores(block), len(block)), X)]

    def answer(self, X: Table, classes: np.ndarray | None = None) -> Answers:
        """`classes` are those to score, sorted. They may include some that it never saw, whose score is NaN."""
        X, classes = Blocks.of(X), self.classes if classes is None else classes
        parts = [self._answer(X[rows], classes) for rows in X.slices]
        return Answers(*map(np.concatenate, zip(*parts, strict=True)))

    def _answer(self, X: np.ndarray, classes: np.ndarray) -> Answers:
        scores, confidences = self.model.scores_and_confidences(X)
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
        return held_out(self.model, X, self.classes, labels)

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

    def divided(self, train: np.ndarray, test: np.ndarray) -> tuple[Self, Table]:
        X = Blocks.of(self.X)
        return type(self)(X.take(train)), X.take(test)

    def with_rows_left_out(self, kept: np.ndarray) -> Self:
        """As the training side of `divided`, but with the projections of all rows."""
        reductions = {key: Reduction(projection, own.take(kept)) for key, (projection, own) in self.reductions.items()}
        return type(self)(Blocks.of(self.X).take(kept), reductions)

    def fit(self, classifier: Classifier, labels: np.ndarray, seed: int) -> TrainedClassifier:
        reducing = Reducing.of(classifier)
        if not reducing:
            return fit_classifier(classifier, self.X, labels, seed)
        if (reducing, seed) not in self.reductions:
            projection = fit_projection(self.X, *reducing, seed)
            self.reductions[reducing, seed] = Reduction(
                projection, Blocks.of(self.X).mapped(projection.of_block).held()
            )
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
