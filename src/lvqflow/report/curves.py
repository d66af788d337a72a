"""The plots of a comparison of classifiers."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from lvqflow.evaluation.calibration import CalibrationBin
from lvqflow.evaluation.comparison import SweepSummary, sweep_curves
from lvqflow.report import plots
from lvqflow.report.content import Plot

FileName = Callable[..., str]  # from what a file shows to its name
_AXES = {
    "softness": (plots.log_axis, "softness"),
    "prototypes_per_class": (plots.linear_axis, "prototypes per class"),
    "jitter": (plots.linear_axis, "noise on the eyes, as a share of their distance"),
    "resolution": (plots.log_axis, "resolution, as a share of the full one"),
}
_LARGEST_MARK = 120  # in square points


def sweep_plots(sweeps: Sequence[SweepSummary], file_name: FileName) -> Iterator[Plot]:
    """Accuracy against each setting or disturbance."""
    for setting, (mark_values, title) in _AXES.items():
        curves = sweep_curves(sweeps, setting)
        if not curves:
            continue
        axes = plots.new_axes(title, "accuracy (%)")
        for number, (name, values, mean, sd) in enumerate(curves):
            style = plots.style(number)
            axes.plot(values, 100 * mean, label=name, **style)
            band = 100 * np.clip([mean - sd, mean + sd], 0, 1)
            axes.fill_between(values, *band, color=style["color"], alpha=0.1, lw=0)
        mark_values(axes, curves[0].values.tolist())
        yield plots.line_plot(axes, file_name(setting), f"Accuracy against {title.partition(',')[0]}")


def calibration_plots(bins: Sequence[CalibrationBin], classes: Sequence[str], file_name: FileName) -> Iterator[Plot]:
    """One for each feature set. Two classes make one curve, of the second's probability."""
    points: dict[str, dict[str, list[tuple[float, float, int]]]] = defaultdict(lambda: defaultdict(list))
    is_risk = len(classes) == 2
    for each in bins:
        shares = np.array([each.confidence, each.accuracy])
        given, found = 100 * (1 - shares if is_risk and each.label == classes[0] else shares)
        points[each.features][each.classifier].append((given, found, each.tested))
    classifiers = list(dict.fromkeys(each.classifier for each in bins))
    for features, by_classifier in points.items():
        if is_risk:
            axes = plots.new_axes(f"probability of {classes[1]} (%)", f"share that is {classes[1]} (%)")
        else:
            axes = plots.new_axes("probability of the answer (%)", "accuracy (%)")
        axes.plot([0, 100], [0, 100], ":", color="black", lw=0.8)
        for classifier, own in by_classifier.items():
            given, found, tested = np.transpose(own)
            style, tenth = (
                plots.style(classifiers.index(classifier)),
                np.unique(given // 10.001, return_inverse=True)[1],
            )
            line = (np.bincount(tenth, tested * values) / np.bincount(tenth, tested) for values in (given, found))
            axes.plot(*line, label=classifier, markersize=2, **style)
            axes.scatter(
                given, found, _LARGEST_MARK * tested / tested.sum(), color=style["color"], marker=style["marker"]
            )
        yield plots.line_plot(axes, file_name("calibration", features), f"Calibration on {features}")
