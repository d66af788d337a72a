"""Fitting a classifier again and again: to choose its settings and threshold by inner folds, or for the sweeps."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from pydantic import Field

from lvqflow.classifiers.auto import AutoLVQ
from lvqflow.classifiers.base import Classifier
from lvqflow.classifiers.calibration import OWN_FOLDS, Threshold
from lvqflow.classifiers.lvq import PrototypeCount
from lvqflow.classifiers.rslvq import Softness
from lvqflow.classifiers.trained import TrainedClassifier, TrainingData
from lvqflow.core.blocks import Table
from lvqflow.core.bounds import Distinct
from lvqflow.core.errors import InputError
from lvqflow.core.measures import ROC_AUC, Marked, measure_for, needs_class_weights
from lvqflow.core.samples import TRAIN, Rows, held_out_by_subject
from lvqflow.core.settings import Settings

_SOFTNESS = [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0]
_ENOUGH_NEGATIVES = 5000


class Aim(Settings):
    """What a study wants of a model. A job is given only what its result depends on."""

    metric: str | None = None  # for tuning; None suits the training rows' balance
    positive: str | None = None
    specificity: float | None = None

    def measure(self, training: Rows) -> str:
        return self.metric or measure_for(training.label)


def trained_for(aim: Aim, classifier: Classifier, data: TrainingData, rows: Rows, seed: int) -> TrainedClassifier:
    """The whole pipeline on these training rows: tuning, the fit, and the threshold."""
    chosen = tuned(classifier, data, rows, seed, aim)
    return replace(data.fit(chosen, rows.label, seed), threshold=threshold_for(aim, chosen, data, rows, seed))


def tuned(classifier: Classifier, data: TrainingData, rows: Rows, seed: int, aim: Aim) -> Classifier:
    """The candidate with the best pooled answers on inner folds, or the classifier itself if it has no choice."""
    if not classifier.chooses_settings():
        return classifier
    measure, folds = aim.measure(rows), inner_folds(rows, classifier.inner_folds, seed)
    if needs_class_weights(measure, rows.label) and aim.specificity is None:  # a threshold does their work
        classifier = classifier.for_unbalanced_classes()
    if isinstance(classifier, AutoLVQ):
        return classifier.searched(data, rows.label, folds, measure, seed).chosen
    if any(len(set(rows.label[~held_out])) < 2 for held_out in folds):
        raise InputError(f"{classifier.name}: there are too few subjects per class to tune. Set `tune: false`.")
    candidates, classes = classifier.candidates(), np.unique(rows.label)
    answers: list[list[Marked]] = [[] for _ in candidates]
    for held_out in folds:
        training, queries = data.divided(np.flatnonzero(~held_out), np.flatnonzero(held_out))
        for own, candidate in zip(answers, candidates, strict=True):
            marked = training.fit(candidate, rows.label[~held_out], seed).marked(queries, rows.label[held_out], classes)
            own.append(marked if measure == ROC_AUC else marked.without_scores())
        del training  # a large table would be held once more
    return candidates[int(np.argmax([Marked.joined(own).score(measure) for own in answers]))]


def threshold_for(aim: Aim, classifier: Classifier, data: TrainingData, rows: Rows, seed: int) -> Threshold | None:
    """From inner folds, since a model scores its own training rows too well."""
    if aim.specificity is None:
        return None
    classes, negatives = np.unique(rows.label), list[float]()
    positive = int(np.searchsorted(classes, str(aim.positive)))
    for held_out in inner_folds(rows, OWN_FOLDS, seed):
        labels, asked = rows.label[~held_out], np.flatnonzero(held_out & (rows.label != aim.positive))
        if aim.positive in labels and len(set(labels)) > 1 and len(asked) and len(negatives) < _ENOUGH_NEGATIVES:
            training, queries = data.divided(np.flatnonzero(~held_out), asked)
            negatives += training.fit(classifier, labels, seed).answer(queries, classes).scores[:, positive].tolist()
            del training
    if not negatives:
        raise InputError(
            f"A split's training rows have too few subjects with and without the label {aim.positive!r} to choose a "
            "threshold. Add subjects, or leave out `specificity`."
        )
    return Threshold.of(positive, np.array(negatives), aim.specificity)


def inner_folds(rows: Rows, most: int, seed: int) -> list[np.ndarray]:
    """For each fold, which of these training rows it holds out."""
    return held_out_by_subject(inner_subjects(rows), rows.label, most, seed)


def inner_subjects(rows: Rows) -> np.ndarray:
    """Those that stay together when training rows are divided further.

    In a set without subjects, a stand-in's name may be that of a copy among the test rows, or count those too.
    """
    rows = rows.with_copies_joined()
    if rows.has_subjects or rows.split is None or (rows.split != TRAIN).any():
        return rows.subject
    _, first_rows, subject_of = np.unique(rows.subject, return_index=True, return_inverse=True)
    return first_rows[subject_of]


class Sweeps(Settings):
    """The values of each curve. They are scored on the test rows, so they are shown but never used."""

    softness: Annotated[Distinct[Softness], Field(description="for RSLVQ's first curve")] = _SOFTNESS
    prototypes_per_class: Annotated[Distinct[PrototypeCount], Field(description="and for its second")] = [1, 2, 3, 5]

    @classmethod
    def none(cls) -> "Sweeps":
        return cls(softness=[], prototypes_per_class=[])

    def variants(self) -> list[tuple[str, float]]:
        """Each setting with each of its values."""
        return [(setting, value) for setting, values in self for value in values]


@dataclass(frozen=True)
class SweepPoint:
    setting: str
    value: float
    hits: np.ndarray  # per test row, whether its answer is right


def sweep(
    classifier: Classifier,
    sweeps: Sweeps,
    training: tuple[TrainingData, np.ndarray],
    test: tuple[Table, np.ndarray],
    seed: int,
) -> list[SweepPoint]:
    """The two sides of `TrainingData.divided`, each with its labels."""
    (data, labels), (queries, test_labels) = training, test
    points = []
    for setting, value in sweeps.variants():
        variant = data.fit(classifier.changed(**{setting: value}), labels, seed)
        points.append(SweepPoint(setting, value, variant.predict(queries) == test_labels))
    return points
