"""The plots of a comparison of classifiers: confusions, curves, and where in the image each prototype stands out."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from lvqflow.classifiers.trained import TrainedClassifier
from lvqflow.core.samples import Rows
from lvqflow.evaluation.comparison import SweepSummary, sweep_curves
from lvqflow.evaluation.predictions import Predictions
from lvqflow.evaluation.scores import CalibrationBin
from lvqflow.report import plots
from lvqflow.report.content import Plot
from lvqflow.report.pictures import in_grey
from lvqflow.vision.features.base import Extractor

Counts = Counter[tuple[str, str]]  # by true class and answer
_MOST_CLASSES = 10
_WIDEST_LABEL = 0.95  # inches
_FROM_WHITE_TEXT = 0.6

FileName = Callable[..., str]  # from what a file shows to its name
_AXES = {
    "softness": (plots.log_axis, "softness"),
    "prototypes_per_class": (plots.linear_axis, "prototypes per class"),
    "jitter": (plots.linear_axis, "noise on the eyes, as a share of their distance"),
    "resolution": (plots.log_axis, "resolution, as a share of the full one"),
}
_LARGEST_MARK = 120  # in square points
_PER_ROW, _MOST_PICTURED_CLASSES = 4, 12
_LABEL_HEIGHT = 0.2  # inches


def confusion_counts(predictions: Predictions, rows: Rows) -> Counts:
    return Counter(zip(rows.label[predictions.row].tolist(), predictions.predicted.tolist(), strict=True))


def error_shares(counts: Counts) -> dict[tuple[str, str], float]:
    """Each confusion, as a share of its true class's answers."""
    totals = Counter[str]()
    for (label, _), count in counts.items():
        totals[label] += count
    return {(label, answer): count / totals[label] for (label, answer), count in counts.items() if label != answer}


def confusion_plot(counts: Counts, classes: list[str], darkest: float, name: str) -> Plot:
    """`darkest` is the share that gets the strongest shade."""
    shares = error_shares(counts)
    shown = _most_confused(shares, classes)
    labels = [plots.shortened(label, _WIDEST_LABEL) for label in shown]
    widest = max(map(plots.text_width, labels))
    margin = 0.36 + widest
    side = min(plots.WIDTH - margin - 0.05, 0.55 * len(shown))
    left, below = (plots.WIDTH - side + margin) / 2 - 0.025, 0.14 + 0.75 * margin
    height = below + side + 0.05
    figure = Figure((plots.WIDTH, height))
    axes = figure.add_axes((left / plots.WIDTH, below / height, side / plots.WIDTH, side / height))

    shades = np.array([[shares.get((label, answer), 0) / darkest for answer in shown] for label in shown])
    axes.pcolormesh(np.ma.masked_equal(shades, 0), cmap="Reds", vmin=-0.1, vmax=1)
    for row, label in enumerate(shown):
        for column, answer in enumerate(shown):
            if label == answer:
                axes.fill(
                    column + np.array([0, 1, 1, 0]), row + np.array([0, 0, 1, 1]), fill=False, ec="#bbbbbb", lw=0.6
                )
            if count := counts[label, answer]:
                ink = "#666666" if label == answer else "black"
                ink = "white" if shades[row, column] > _FROM_WHITE_TEXT else ink
                axes.text(column + 0.5, row + 0.5, _short(count), ha="center", va="center", color=ink, size=7)
    middles = np.arange(len(shown)) + 0.5
    if widest < side / len(shown):
        axes.set_xticks(middles, labels)
    else:
        axes.set_xticks(middles, labels, rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(middles, labels)
    axes.set(xlabel="answer", ylabel="true class", xlim=(0, len(shown)), ylim=(len(shown), 0))
    axes.grid(False)
    caption = "Confusions"
    if len(shown) < len(classes):
        caption = f"Confusions among the {len(shown)} most confused of {len(classes)} classes"
    return plots.finished(figure, name, caption)


def _most_confused(shares: Mapping[tuple[str, str], float], classes: list[str]) -> list[str]:
    worst_first = [label for pair in sorted(shares, key=lambda pair: (-shares[pair], pair)) for label in pair]
    return sorted(list(dict.fromkeys(worst_first + classes))[:_MOST_CLASSES])


def _short(count: int) -> str:
    return str(count) if count < 10_000 else f"{count / 1000:.0f}k"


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


def calibration_plots(
    bins: Sequence[CalibrationBin], classes: Sequence[str], positive: str | None, file_name: FileName
) -> Iterator[Plot]:
    """One for each feature set. Two classes make one curve, of the positive or else the second's probability."""
    classes = sorted(classes, key=lambda label: label == positive)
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


def prototype_plot(
    trained: TrainedClassifier, extractor: Extractor, mean_image: np.ndarray | None, name: str
) -> Plot | None:
    """None if the features have no place. Stronger is darker, and the image is pale, so it reads in grey too."""
    centres = trained.model.class_centres()
    if centres is None or trained.preprocessing is None:
        return None
    size = trained.preprocessing.cropping.size
    coverage = extractor.pixel_map(np.ones(centres.shape[1]), size)
    if coverage is None:
        return None
    shown = list(zip(trained.classes, centres - centres.mean(axis=0), strict=True))[:_MOST_PICTURED_CLASSES]
    rows, cell_width = math.ceil(len(shown) / _PER_ROW), plots.WIDTH / _PER_ROW
    cell_height = min(cell_width * size[1] / size[0], 2 * cell_width) + _LABEL_HEIGHT
    figure = Figure((plots.WIDTH, rows * cell_height))
    label_share = _LABEL_HEIGHT / cell_height
    for number, (label, deviation) in enumerate(shown):
        values = extractor.pixel_map(deviation**2, size)
        assert values is not None
        row, column = divmod(number, _PER_ROW)
        left, bottom = column / _PER_ROW, (rows - row - 1) / rows
        axes = figure.add_axes(
            (left + 0.005, bottom + label_share / rows, 1 / _PER_ROW - 0.01, (1 - label_share) / rows)
        )
        axes.imshow(_overlay(values / np.maximum(coverage, 1e-9), mean_image))
        axes.set_axis_off()
        text = plots.shortened(str(label), 0.95 * cell_width)
        figure.text(left + 0.5 / _PER_ROW, bottom + 0.3 * label_share / rows, text, ha="center")
    caption = f"Prototypes on {extractor.name}"
    if len(shown) < len(trained.classes):
        caption += f", for the first {len(shown)} of {len(trained.classes)} classes"
    return plots.finished(figure, name, caption)


def _overlay(values: np.ndarray, mean_image: np.ndarray | None) -> np.ndarray:
    colours = colormaps["Reds"](0.85 * (values - values.min()) / (np.ptp(values) or 1))[..., :3]
    return colours if mean_image is None else colours * (0.5 + 0.5 * in_grey(mean_image))
