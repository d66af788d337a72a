"""What all plots share: their style, their layout and their way into the page."""

import base64
import io
import math
import warnings
from collections.abc import Sequence

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

matplotlib.rcParams.update(
    {
        "axes.grid": True,
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.titlesize": 10,
        "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
        "font.size": 9,
        "grid.color": "#e6e6e6",
        "svg.fonttype": "none",  # the browser draws the text, in any script
        "svg.hashsalt": "lvqflow",  # the same ids on every run
        "text.parse_math": False,  # users' names stay text
    }
)
warnings.filterwarnings("ignore", "Glyph .* missing")
# The colour-blind can tell these apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")


def colour(number: int) -> str:
    return _COLOURS[number % len(_COLOURS)]


def panels(count: int, per_row: int = 3, height: float = 3.0) -> tuple[Figure, list[Axes]]:
    rows = math.ceil(count / per_row)
    figure = Figure((10, height * rows + 0.4), layout="constrained")
    return figure, [figure.add_subplot(rows, per_row, number + 1) for number in range(count)]


def linear_axis(axes: Axes, ticks: Sequence[float]) -> None:
    axes.set_xticks(ticks)


def log_axis(axes: Axes, ticks: Sequence[float]) -> None:
    axes.set_xscale("log")
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.minorticks_off()


def finished(figure: Figure) -> str:
    """Add one legend for all panels, and return a data URI."""
    lines = {
        line.get_label(): line
        for axes in figure.axes
        for line in axes.lines
        if not str(line.get_label()).startswith(("_child", "_nolegend_"))
    }
    if lines:
        figure.legend(
            list(lines.values()),
            list(map(str, lines)),
            loc="outside lower center",
            ncols=min(len(lines), 7),
            frameon=False,
        )
    content = io.BytesIO()
    figure.savefig(content, format="svg", metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(content.getvalue()).decode()
