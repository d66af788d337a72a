"""The plots of a comparison of classifiers."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from lvqflow.evaluation.calibration import CalibrationBin
from lvqflow.evaluation.comparison import SweepSummary, sweep_curves
from lvqflow.report import plots

_AXES = {
    "softness": (plots.log_axis, "softness"),
    "prototypes_per_class": (plots.linear_axis, "prototypes per class"),
    "jitter": (plots.linear_axis, "noise on the eyes, as a share of their distance"),
    "resolution": (plots.log_axis, "resolution, as a share of the full one"),
}
_LARGEST_DOT = 150  # in square points


def sweep_plot(sweeps: Sequence[SweepSummary]) -> str | None:
    """Accuracy against each setting or disturbance."""
    settings = [setting for setting in _AXES if sweep_curves(sweeps, setting)]
    if not settings:
        return None
    figure, panels = plots.panels(len(settings), 2)
    for axes, setting in zip(panels, settings, strict=True):
        curves, (mark_values, title) = sweep_curves(sweeps, setting), _AXES[setting]
        for number, (name, values, mean, sd) in enumerate(curves):
            colour = plots.colour(number)
            axes.plot(values, 100 * mean, "o-", color=colour, label=name)
            axes.fill_between(values, 100 * (mean - sd), 100 * np.minimum(mean + sd, 1), color=colour, alpha=0.12, lw=0)
        mark_values(axes, curves[0].values.tolist())
        axes.set(xlabel=title, ylabel="accuracy (%)")
    return plots.finished(figure)


def calibration_plot(bins: Sequence[CalibrationBin]) -> str | None:
    """A panel for each feature set."""
    if not bins:
        return None
    points: dict[str, dict[str, list[tuple[float, float, int]]]] = defaultdict(lambda: defaultdict(list))
    for each in bins:
        points[each.features][each.classifier].append((100 * each.confidence, 100 * each.accuracy, each.tested))
    classifiers = list(dict.fromkeys(each.classifier for each in bins))
    figure, panels = plots.panels(len(points))
    for axes, (features, by_classifier) in zip(panels, points.items(), strict=True):
        axes.plot([0, 100], [0, 100], ":", color="grey")
        for classifier, own in by_classifier.items():
            confidence, accuracy, tested = np.transpose(own)
            colour = plots.colour(classifiers.index(classifier))
            axes.plot(confidence, accuracy, color=colour, label=classifier)
            axes.scatter(confidence, accuracy, _LARGEST_DOT * tested / tested.sum(), color=colour)
        axes.set(title=features, xlabel="probability of the answer (%)", ylabel="accuracy (%)")
    return plots.finished(figure)
