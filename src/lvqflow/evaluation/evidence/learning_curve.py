"""The learning curve: the same test rows, answered after training on a growing share of the training subjects."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lvqflow.classifiers.base import Classifier
from lvqflow.classifiers.trained import TrainingData
from lvqflow.core.errors import InputError
from lvqflow.core.measures import Marked
from lvqflow.core.samples import Rows, Split, subject_folds
from lvqflow.core.verdict import Estimate
from lvqflow.evaluation.comparison import Summary
from lvqflow.evaluation.predictions import Predictions
from lvqflow.evaluation.resampling import Resamples
from lvqflow.evaluation.tuning import Aim, trained_for

_PARTS = 8
SHARES = (0.125, 0.25, 0.5, 0.75)


@dataclass(frozen=True)
class SmallerFit:
    share: float
    subjects: int
    predicted: np.ndarray
    scores: np.ndarray


@dataclass(frozen=True)
class SmallerFits:
    """Of one classifier on one split. The answers follow the test rows in rising order."""

    features: str
    classifier: str
    split: int
    subjects: int  # of all its training rows
    fits: list[SmallerFit]


@dataclass(frozen=True)
class LearningPoint:
    """A row of learning_curve.tsv."""

    features: str
    classifier: str
    share: float
    subjects: float  # the mean over the splits
    score: float
    low: float
    high: float
    gain: float  # of all the training subjects over this share
    gain_low: float
    gain_high: float
    metric: str


@dataclass(frozen=True)
class LearningCurves:
    points: list[LearningPoint]


def subjects_in(rows: Rows) -> int:
    """Without subjects, each row counts."""
    return len(np.unique(rows.subject)) if rows.has_subjects else len(rows)


def smaller_fits(
    classifier: Classifier, data: TrainingData, rows: Rows, split: Split, aim: Aim, seed: int
) -> Iterator[SmallerFit]:
    """Each share holds the smaller ones, and keeps the classes' balance. One that cannot be trained on is left out."""
    training, classes, test = rows.take(split.train), np.unique(rows.label), np.sort(split.test)
    part_of = subject_folds(training.with_copies_joined().subject, training.label, _PARTS, seed)
    for share in SHARES:
        train = split.train[part_of < share * _PARTS]
        kept = rows.take(train)
        if len(train) == len(split.train) or len(np.unique(kept.label)) < 2:
            continue
        own, queries = data.divided(train, test)
        try:
            answers = trained_for(aim, classifier, own, kept, seed).answer(queries, classes)
        except InputError:  # too few rows for its tuning, threshold or settings; other faults stop the split's own job
            continue
        yield SmallerFit(share, subjects_in(kept), answers.predicted, answers.scores)


def learning_curve(
    whole: Predictions, splits: Sequence[SmallerFits], rows: Rows, summary: Summary, resamples: Resamples
) -> Iterator[LearningPoint]:
    """`splits` are those that have test rows, in order. A share counts only if all of them could be trained on it."""
    classes, labels, measure = np.unique(rows.label), rows.label[whole.row], summary.metric
    points = []
    for share in SHARES:
        fits = [fit for split in splits for fit in split.fits if fit.share == share]
        if len(fits) == len(splits):
            predicted, scores = np.concatenate([fit.predicted for fit in fits]), np.vstack([fit.scores for fit in fits])
            points.append((share, [fit.subjects for fit in fits], Marked.of(classes, labels, predicted, scores)))
    full = whole.marked(rows)
    full_score, full_drawn = full.score(measure), resamples.scores(full, measure)
    for share, subjects, answers in [*points, (1.0, [split.subjects for split in splits], full)]:
        drawn = resamples.scores(answers, measure)
        own = resamples.estimate(answers.score(measure), drawn)
        if answers is full:  # one score has one interval
            own = Estimate(summary.score, summary.score_low, summary.score_high)
        gain = resamples.estimate(full_score - answers.score(measure), full_drawn - drawn)
        size = share, float(np.mean(subjects))
        yield LearningPoint(whole.features, whole.classifier, *size, *own.with_ends(), *gain.with_ends(), measure)
