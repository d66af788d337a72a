"""ROC and precision-recall curves of the pooled test answers, for one class against the rest, with their bands."""

from dataclasses import dataclass

import numpy as np

from lvqflow.core.samples import Rows
from lvqflow.evaluation.predictions import Predictions
from lvqflow.evaluation.resampling import Ranking, Resamples, coarse_levels, exact_levels

GRID = np.arange(101) / 100  # of specificities, and of recalls
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Area:
    """A row of areas.tsv."""

    features: str
    classifier: str
    label: str
    roc_auc: float
    low: float
    high: float
    average_precision: float
    precision_low: float
    precision_high: float
    prevalence: float


@dataclass(frozen=True)
class ClassCurves:
    """Each curve has three rows over the GRID: its value, and the low and high end of its band."""

    area: Area
    sensitivity: np.ndarray
    precision: np.ndarray


def class_curves(predictions: Predictions, rows: Rows, label: str, resamples: Resamples) -> ClassCurves | None:
    """None if the class, or all others, were not tested."""
    members = rows.label[predictions.row] == label
    if members.all() or not members.any():
        return None
    scores = predictions.scores[:, np.searchsorted(np.unique(rows.label), label)]
    levels = coarse_levels(members, scores)
    exact, coarse = Ranking.of(members, exact_levels(scores)), Ranking.of(members, levels)
    drawn = resamples.rankings(members, levels)
    has_both = (drawn.members[:, -1] > 0) & (drawn.others[:, -1] > 0)
    drawn, areas, curves = Ranking(drawn.members[has_both], drawn.others[has_both]), [], []
    suffice = resamples.suffice_for(members)
    for area in (Ranking.roc_auc, Ranking.average_precision):
        resampled = np.clip(area(drawn) + area(exact) - area(coarse), 0, 1) if suffice else np.empty(0)
        areas.append(resamples.estimate(float(area(exact)), resampled))
    for curve in (_sensitivities, _precisions):
        [values], band = curve(Ranking(exact.members[None], exact.others[None])), np.full((2, len(GRID)), np.nan)
        if suffice:
            band = np.quantile(curve(drawn), (0.025, 0.975), axis=0)
        curves.append(np.array([values, np.minimum(band[0], values), np.maximum(band[1], values)]))
    (roc, precision), key = areas, (predictions.features, predictions.classifier, label)
    return ClassCurves(Area(*key, *roc.with_ends(), *precision.with_ends(), float(members.mean())), *curves)


def _sensitivities(rankings: Ranking) -> np.ndarray:
    """The highest at each specificity. Through tied scores the curve is a straight line."""
    false, true = (counts / counts[:, -1:] for counts in (rankings.others, rankings.members))
    before = _places(false, 1 - GRID + _ROUNDING) - 1
    after = np.minimum(before + 1, false.shape[1] - 1)
    (left, right), (low, high) = ([np.take_along_axis(each, at, 1) for at in (before, after)] for each in (false, true))
    return low + (high - low) * np.maximum(1 - GRID - left, 0) / np.maximum(right - left, _ROUNDING)


def _precisions(rankings: Ranking) -> np.ndarray:
    """At the highest threshold that reaches each recall."""
    recalls = rankings.members / rankings.members[:, -1:]
    return np.take_along_axis(rankings.precisions(), _places(recalls, np.maximum(GRID - _ROUNDING, _ROUNDING)), 1)


def _places(rising: np.ndarray, values: np.ndarray) -> np.ndarray:
    """`searchsorted` within each row, for numbers from 0 to 1."""
    rows = np.arange(len(rising))[:, None]
    return np.searchsorted((rising + 2 * rows).ravel(), values + 2 * rows) - rising.shape[1] * rows
