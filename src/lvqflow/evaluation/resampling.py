"""Intervals for scores that are no mean over the answers, from resamples of whole subjects."""

from typing import NamedTuple

import numpy as np

from lvqflow.core.measures import ROC_AUC, Marked, from_tallies, mean_of_scored, ranked_last_if_unknown, roc_auc
from lvqflow.core.verdict import Estimate
from lvqflow.evaluation.metrics import LEAST_SUBJECTS, RESAMPLES, interval

_MOST_GROUPS = 1000
_MOST_LEVELS = 128  # of a score, for the members of a class and again for the others


class Ranking(NamedTuple):
    """How many members of a class, and how many others, reach each threshold. The last axis runs from none to all."""

    members: np.ndarray
    others: np.ndarray

    @classmethod
    def of_counts(cls, members: np.ndarray, others: np.ndarray) -> "Ranking":
        """From those at each level, the highest first."""
        start = np.zeros((*members.shape[:-1], 1))
        return cls(*(np.concatenate([start, each], axis=-1).cumsum(axis=-1) for each in (members, others)))

    @classmethod
    def of(cls, members: np.ndarray, levels: np.ndarray) -> "Ranking":
        return cls.of_counts(*(np.bincount(levels[side], minlength=levels.max() + 1) for side in (members, ~members)))

    def roc_auc(self) -> np.ndarray:
        areas = np.diff(self.others) * (self.members[..., 1:] + self.members[..., :-1]) / 2
        with np.errstate(invalid="ignore"):
            return areas.sum(axis=-1) / (self.members[..., -1] * self.others[..., -1])

    def precisions(self) -> np.ndarray:
        return self.members / np.maximum(self.members + self.others, 1)

    def average_precision(self) -> np.ndarray:
        return (np.diff(self.members) * self.precisions()[..., 1:]).sum(axis=-1) / self.members[..., -1]


def exact_levels(scores: np.ndarray) -> np.ndarray:
    """0 for the highest score, 1 for the next, and so on."""
    return np.unique(-ranked_last_if_unknown(scores), return_inverse=True)[1]


def coarse_levels(members: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Close ones are merged, so that a resample's work does not grow with the answers."""
    levels, shares = exact_levels(scores), np.linspace(0, 1, _MOST_LEVELS)
    if levels.max() < 2 * _MOST_LEVELS:
        return levels
    kept = np.union1d(*(np.quantile(levels[side], shares, method="nearest") for side in (members, ~members)))
    return np.searchsorted(kept, levels)


class Resamples:
    """The same subjects and seed give the same draws, so the differences between two classifiers are paired."""

    def __init__(self, subjects: np.ndarray, seed: int) -> None:
        """`subjects` has an entry for each answer. Very many are first pooled into random groups."""
        rng, subject_of = np.random.default_rng(seed), np.unique(subjects, return_inverse=True)[1]
        groups = min(subject_of.max() + 1, _MOST_GROUPS)
        self._group_of = rng.permutation(subject_of.max() + 1)[subject_of] % groups
        self._suffice = groups >= LEAST_SUBJECTS
        drawn = rng.integers(groups, size=(RESAMPLES, groups)) + groups * np.arange(RESAMPLES)[:, None]
        self._times_drawn = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(np.float32)

    def suffice_for(self, members: np.ndarray) -> bool:
        """A class's curve varies only as far as its own subjects, and the others', are drawn anew."""
        return all(len(np.unique(self._group_of[side])) >= LEAST_SUBJECTS for side in (members, ~members))

    def counts(self, cells: np.ndarray, count: int, counted: np.ndarray | None = None) -> np.ndarray:
        """Shape (resamples, count): how many answers lie in each cell, among those that are `counted`."""
        by_group = np.bincount(self._group_of * count + cells, counted, self._times_drawn.shape[1] * count)
        return (self._times_drawn @ by_group.reshape(-1, count).astype(np.float32)).astype(float)

    def rankings(self, members: np.ndarray, levels: np.ndarray) -> Ranking:
        return Ranking.of_counts(*(self.counts(levels, levels.max() + 1, side) for side in (members, ~members)))

    def scores(self, answers: Marked, measure: str) -> np.ndarray:
        """One for each resample."""
        true, predicted, scores = answers
        count = scores.shape[1]
        if measure == ROC_AUC:
            return mean_of_scored(np.column_stack([self._aucs(true == c, scores[:, c]) for c in range(count)]))
        hits = self.counts(true, count, true == predicted)
        return from_tallies(measure, hits, self.counts(true, count), self.counts(predicted, count))

    def estimate(self, value: float, resampled: np.ndarray) -> Estimate:
        """A resample without a score, as one that lacks a rare class, is passed over."""
        defined = resampled[~np.isnan(resampled)]
        return Estimate(value, *(interval(defined) if self._suffice and len(defined) else (np.nan, np.nan)))

    def _aucs(self, members: np.ndarray, scores: np.ndarray) -> np.ndarray:
        if members.all() or not members.any():
            return np.full(RESAMPLES, np.nan)
        levels = coarse_levels(members, scores)
        lost_by_merging = roc_auc(members, scores) - Ranking.of(members, levels).roc_auc()
        return np.clip(self.rankings(members, levels).roc_auc() + lost_by_merging, 0, 1)
