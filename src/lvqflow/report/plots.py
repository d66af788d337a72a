"""What all plots share. Each is one column of a journal wide, and so also fits a phone."""

import io
import math
import os
import re
from collections.abc import Sequence
from typing import TypedDict

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator

from lvqflow.report.content import Plot
from lvqflow.report.pictures import without_font_warnings
from lvqflow.storage.keeping import signature

matplotlib.rcParams.update(
    {
        "axes.grid": True,
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.unicode_minus": False,  # that sign would cost a second embedded font
        "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
        "font.size": 8,
        "grid.color": "#e6e6e6",
        "lines.linewidth": 1.2,
        "lines.markersize": 3.5,
        "pdf.fonttype": 42,  # journals refuse type 3
        "svg.fonttype": "none",  # the browser draws the text, in any script
        "svg.hashsalt": "lvqflow",  # the same ids on every run
        "text.parse_math": False,  # users' names stay text
    }
)
# Lengths are in inches.
WIDTH = 3.4
_LEFT, _RIGHT, _BELOW, _ABOVE, _AXES_HEIGHT = 0.6, 0.14, 0.42, 0.08, 1.85
_LEGEND_ROW, _LEGEND_SAMPLE = 0.165, 0.52
_MOST_LETTERS_AT_AN_END = 25
_PICTURE_DPI = 135
_PRINTED_FONTS = ["STIXGeneral", "DejaVu Sans"]  # like a journal's Times, and three times as quick to embed
# The colour-blind can tell the colours apart, and none is pale. Dashes and markers tell the lines apart in grey.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#882255", "#997700", "#332288", "#555555")
_DASHES = ((), (4, 1.5), (5, 1.2, 1, 1.2), (2, 1), (8, 2), (4, 1, 1, 1, 1, 1))
_MARKERS = "os^vDPX"


class Style(TypedDict):
    color: str
    dashes: Sequence[float]
    marker: str


def style(number: int) -> Style:
    return Style(
        color=_COLOURS[number % len(_COLOURS)],
        dashes=_DASHES[number % len(_DASHES)],
        marker=_MARKERS[number % len(_MARKERS)],
    )


def text_width(text: str) -> float:
    with without_font_warnings():
        return text_to_path.get_text_width_height_descent(text, FontProperties(), ismath=False)[0] / 72


def shortened(text: str, widest: float) -> str:
    """Names often differ at their ends, so the middle goes."""
    fitting = text = " ".join(text.split())
    kept = min(len(text) // 2, _MOST_LETTERS_AT_AN_END)
    while kept and text_width(fitting) > widest:
        fitting, kept = f"{text[:kept]}…{text[-kept:]}", kept - 1
    return fitting


def shortened_apart(texts: Sequence[str], widest: float) -> list[str]:
    """Names that would come out alike lose the words that they share instead, or else are numbered."""
    labels = [shortened(text, widest) for text in texts]
    for label in [label for label in dict.fromkeys(labels) if labels.count(label) > 1]:
        places = [place for place, own in enumerate(labels) if own == label]
        alike = [texts[place] for place in places]
        start, end = (_shared_start([text[::step] for text in alike]) for step in (1, -1))
        cut = [f"{'…' * (start > 0)}{text[start : len(text) - end]}{'…' * (end > 0)}" for text in alike]
        if len({shortened(text, widest) for text in cut}) < len(places):
            cut = [f"{place + 1}. {texts[place]}" for place in places]
        for place, text in zip(places, cut, strict=True):
            labels[place] = shortened(text, widest)
    return labels


def _shared_start(texts: list[str]) -> int:
    """Its length, without a word that goes on differently, or with only a little of a long one."""
    shared = os.path.commonprefix(texts)  # noqa: RUF071 - these are no paths
    return len(re.sub(r"[^\W_]{0,4}$", "", shared))


def new_axes(xlabel: str, ylabel: str) -> Axes:
    axes = Figure().add_subplot(xlabel=xlabel, ylabel=ylabel)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    return axes


def linear_axis(axes: Axes, ticks: Sequence[float]) -> None:
    axes.set_xticks(_thinned(ticks))


def log_axis(axes: Axes, ticks: Sequence[float]) -> None:
    axes.set_xscale("log")
    axes.set_xticks(_thinned(ticks), [f"{tick:g}" for tick in _thinned(ticks)])
    axes.minorticks_off()


def line_plot(axes: Axes, name: str, caption: str) -> Plot:
    """With a legend below."""
    lines = [line for line in axes.lines if not str(line.get_label()).startswith(("_child", "_nolegend_"))]
    return finished(with_margins(axes, lines), name, caption)


def with_margins(axes: Axes, legend_lines: Sequence[Line2D]) -> Figure:
    """They are fixed, since a layout engine would triple the time."""
    figure = axes.get_figure()
    assert isinstance(figure, Figure)
    legend = add_legend(figure, legend_lines)
    height = legend + _BELOW + _AXES_HEIGHT + _ABOVE
    figure.set_size_inches(WIDTH, height)
    figure.subplots_adjust(_LEFT / WIDTH, (legend + _BELOW) / height, 1 - _RIGHT / WIDTH, 1 - _ABOVE / height)
    return figure


def add_legend(figure: Figure, lines: Sequence[Line2D]) -> float:
    """At the bottom. Returns its height."""
    labels = [shortened(str(line.get_label()), WIDTH - _LEGEND_SAMPLE) for line in lines]
    columns = max(1, int(WIDTH / (_LEGEND_SAMPLE + max(map(text_width, labels), default=0))))
    if lines:
        spacing = {"handlelength": 3, "handletextpad": 0.5, "columnspacing": 1, "borderaxespad": 0.1}
        figure.legend(lines, labels, loc="lower center", ncols=columns, frameon=False, **spacing)
    return 0.06 + _LEGEND_ROW * math.ceil(len(labels) / columns)


def finished(figure: Figure, name: str, caption: str) -> Plot:
    svg, pdf = io.StringIO(), io.BytesIO()
    with without_font_warnings():
        figure.savefig(svg, format="svg", dpi=_PICTURE_DPI, metadata={"Date": None, "Creator": signature(name)})
        with matplotlib.rc_context({"font.sans-serif": _PRINTED_FONTS}):
            figure.savefig(
                pdf, format="pdf", dpi=_PICTURE_DPI, metadata={"CreationDate": None, "Creator": signature(name)}
            )
    return Plot(name, caption, svg.getvalue(), np.frombuffer(pdf.getvalue(), np.uint8))


def _thinned(ticks: Sequence[float]) -> list[float]:
    return list(ticks)[:: math.ceil(len(ticks) / 7)]
