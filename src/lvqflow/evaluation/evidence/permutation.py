"""The permutation test: how often the whole pipeline scores as well on labels that mean nothing."""

from dataclasses import dataclass, replace

import numpy as np

from lvqflow.classifiers.base import Classifier
from lvqflow.classifiers.trained import TrainingData
from lvqflow.core.measures import Marked
from lvqflow.core.samples import TRAIN, Rows
from lvqflow.evaluation.comparison import Summary
from lvqflow.evaluation.protocols import Protocol
from lvqflow.evaluation.tuning import Aim, trained_for

_ROUNDING = 1e-12
_STREAM = 7  # keeps these draws apart from those of the repeats


@dataclass(frozen=True)
class NullScores:
    """Those of some permutations, by each measure."""

    features: str
    classifier: str
    by_measure: dict[str, list[float]]


@dataclass(frozen=True)
class PermutationTest:
    """A row of permutation.tsv."""

    features: str
    classifier: str
    score: float
    p: float
    metric: str
    permutations: int
    null_mean: float
    null_high: float  # 95% of the permuted scores are at most this


@dataclass(frozen=True)
class PermutationTests:
    tests: list[PermutationTest]
    null_scores: list[np.ndarray]  # of each


def permuted_labels(rows: Rows, keeps_sides: bool, rng: np.random.Generator) -> np.ndarray:
    """Subjects with one label trade it among themselves. Any other subject's labels are shuffled among its rows.

    Copies count as one subject. `keeps_sides` lets no label cross a given split.
    """
    _, first, subject_of = np.unique(rows.with_copies_joined().subject, return_index=True, return_inverse=True)
    side = (rows.split == TRAIN) + 2 * rows.are_given_for_testing() if keeps_sides else np.zeros(len(rows), int)
    is_mixed = np.bincount(subject_of, rows.label != rows.label[first][subject_of]) > 0
    sides = np.zeros(len(first), int)
    np.bitwise_or.at(sides, subject_of, side)
    by_subject = rows.label[first][_shuffled_within(np.where(is_mixed, -1, sides), rng)]
    within = rows.label[_shuffled_within(4 * subject_of + side, rng)]
    return np.where(is_mixed[subject_of], within, by_subject[subject_of])


def _shuffled_within(groups: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """For each place, another of its group."""
    sources = np.empty(len(groups), int)
    sources[np.argsort(groups, kind="stable")] = np.lexsort((rng.random(len(groups)), groups))
    return sources


def permuted_answers(
    classifier: Classifier, data: TrainingData, rows: Rows, protocol: Protocol, aim: Aim, seed: int, number: int
) -> Marked:
    """The splits are made anew, since they too follow the labels."""
    rng = np.random.default_rng([seed, number, _STREAM])
    rows = replace(rows, label=permuted_labels(rows, protocol.follows_given_split(rows), rng))
    classes, parts = np.unique(rows.label), []
    for split in protocol.checked_splits(rows, seed):
        training, queries = data.divided(split.train, split.test)
        trained = trained_for(aim, classifier, training, rows.take(split.train), seed)
        parts.append(trained.marked(queries, rows.label[split.test], classes))
    return Marked.joined(parts)


def permutation_test(observed: Summary, null: np.ndarray) -> PermutationTest:
    """The true labels count as one of the permutations, so p is never 0."""
    p = (1 + int(np.count_nonzero(~(null < observed.score - _ROUNDING)))) / (1 + len(null))
    usual = float(null.mean()), float(np.quantile(null, 0.95, method="higher"))
    return PermutationTest(
        observed.features, observed.classifier, observed.score, p, observed.metric, len(null), *usual
    )
