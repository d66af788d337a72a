"""Confusion matrices, in which the errors are shaded and the right answers are not."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from lvqflow.core.predictions import Predictions
from lvqflow.core.samples import Rows
from lvqflow.report import plots
from lvqflow.report.content import Plot

Counts = Counter[tuple[str, str]]  # by true class and answer
_MOST_CLASSES = 10
_WIDEST_LABEL = 0.95  # inches
_FROM_WHITE_TEXT = 0.6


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
