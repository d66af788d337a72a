"""Scores, and intervals that resample whole subjects or objects."""

import numpy as np

from lvqflow.core.measures import mean_of_scored
from lvqflow.core.verdict import Estimate

LEAST_SUBJECTS = 5  # from fewer, a resampled interval cannot be trusted
RESAMPLES, _AT_ONCE = 2000, 50
_MOST_GROUPS_DRAWN_SINGLY = 5000


def deviation(values: np.ndarray | list[float]) -> float:
    """The sample standard deviation, or NaN for a single value."""
    return float(np.std(values, ddof=1)) if len(values) > 1 else np.nan


def over_orders(values: np.ndarray | list[float]) -> Estimate:
    """The mean, with Student's interval. One order gives none."""
    from scipy.special import stdtrit

    mean = float(np.mean(values))
    reach = float(stdtrit(len(values) - 1, 0.975)) * deviation(values) / len(values) ** 0.5
    return Estimate(mean, mean - reach, mean + reach)


def balanced_accuracy(labels: np.ndarray, predicted: np.ndarray) -> float:
    return float(
        mean_of_scored(np.array([np.mean(predicted[labels == label] == label) for label in np.unique(labels)]))
    )


def forgetting(accuracies: np.ndarray, taught: np.ndarray) -> float:
    """The mean fall in a category's accuracy from each of its positive objects until just before the next, or the end.

    Both have a row for each epoch and a column for each category. No score is picked for being high, so noise cancels.
    """
    falls = np.full(taught.shape[1], np.nan)
    for c in np.flatnonzero(taught.any(axis=0)):
        starts = np.flatnonzero(taught[:, c])
        ends = np.append(starts[1:], len(taught)) - 1
        falls[c] = mean_of_scored((accuracies[starts, c] - accuracies[ends, c])[ends > starts])
    return float(mean_of_scored(falls))


def resampled_means(totals: np.ndarray, sizes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Bootstrap means per sample, drawing groups that have the given totals and sizes.

    `totals` may have several columns, which then share their draws.
    """
    if len(sizes) > _MOST_GROUPS_DRAWN_SINGLY:  # many are alike, so it is enough to draw how often each kind comes up
        kinds, counts = np.unique(np.column_stack([totals, sizes]), axis=0, return_counts=True)
        sums = rng.multinomial(len(sizes), counts / len(sizes), RESAMPLES) @ kinds
        return (sums[:, :-1] / sums[:, -1:]).reshape(RESAMPLES, *totals.shape[1:])
    draws = (rng.integers(len(sizes), size=(_AT_ONCE, len(sizes))) for _ in range(RESAMPLES // _AT_ONCE))
    return np.concatenate([(totals[draw].sum(axis=1).T / sizes[draw].sum(axis=1)).T for draw in draws])


def interval(resampled: np.ndarray) -> tuple[float, float]:
    """The central 95%."""
    low, high = np.quantile(resampled, (0.025, 0.975))
    return float(low), float(high)


def mean_with_interval(values: np.ndarray, subjects: np.ndarray, seed: int) -> tuple[float, float, float]:
    """Subjects are resampled, since one's samples are not independent. A few give no interval."""
    _, subject_of, sizes = np.unique(subjects, return_inverse=True, return_counts=True)
    totals = np.bincount(subject_of, values)
    low, high = interval(resampled_means(totals, sizes, np.random.default_rng(seed)))
    mean = float(totals.sum() / sizes.sum())
    return (mean, low, high) if len(sizes) >= LEAST_SUBJECTS else (mean, np.nan, np.nan)


def balanced_with_interval(
    values: np.ndarray, labels: np.ndarray, subjects: np.ndarray, seed: int
) -> tuple[float, float, float]:
    """The mean of the classes' means, taken anew in each resample. A class that one lacks keeps its own mean."""
    from scipy.sparse import csr_array, vstack

    y, subject_of = (np.unique(names, return_inverse=True)[1] for names in (labels, subjects))
    means, count, rng = np.bincount(y, values) / np.bincount(y), subject_of.max() + 1, np.random.default_rng(seed)
    if count < LEAST_SUBJECTS:
        return float(means.mean()), np.nan, np.nan
    sums = vstack([csr_array((each, (y, subject_of)), dtype=float) for each in (values, np.ones(len(y)))], "csc")
    # Subjects with equal sums are of one kind, and it is enough to draw how often each kind comes up.
    _, firsts, frequencies = np.unique(rng.random(sums.shape[0]) @ sums, return_index=True, return_counts=True)
    kinds = sums[:, firsts]
    draws = (rng.multinomial(count, frequencies / count, _AT_ONCE) for _ in range(RESAMPLES // _AT_ONCE))
    drawn = np.concatenate([(kinds @ draw.T).T for draw in draws])
    totals, sizes = np.hsplit(drawn, 2)
    return float(means.mean()), *interval(np.where(sizes > 0, totals / np.maximum(sizes, 1), means).mean(axis=1))


def range_with_interval(columns: np.ndarray, subjects: np.ndarray, seed: int) -> tuple[float, float, float]:
    """The gap between the highest and the lowest of the columns' means.

    Noise alone opens such a gap, so its own quantiles would be too high. Instead, the interval reaches as far as
    the largest error among all the pairs' differences does in 95% of the resamples.
    """
    _, subject_of, sizes = np.unique(subjects, return_inverse=True, return_counts=True)
    totals = np.column_stack([np.bincount(subject_of, weights=column) for column in columns.T])
    means = columns.mean(axis=0)
    errors = np.ptp(resampled_means(totals, sizes, np.random.default_rng(seed)) - means, axis=1)
    gap, reach = float(np.ptp(means)), float(np.quantile(errors, 0.95))
    return (gap, max(gap - reach, 0), gap + reach) if len(sizes) > 1 else (gap, np.nan, np.nan)
