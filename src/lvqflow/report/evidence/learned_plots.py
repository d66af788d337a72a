"""The plots of what a table's models have learned. Each shows the leading features, however many there are."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from lvqflow.evaluation.evidence.learned import Plane, Profiles
from lvqflow.report import plots

MOST_BARS, MOST_IN_A_MATRIX, MOST_PANELS, MOST_CLASSES = 15, 12, 8, 7
_MOST_POINTS, _MOST_ALONG, _MOST_EIGENVALUES, _MOST_PROTOTYPES = 1500, 500, 10, 100
_MOST_PROFILES = 9  # of a class
_ROW, _WIDEST_LABEL = 0.17, 1.25  # inches
_INK, _PALE = plots.style(0)["color"], "#9ecae1"


def bars(names: Sequence[str], values: np.ndarray, title: str, beside: tuple[str, list[str]] | None = None) -> Figure:
    """`values` has three rows: the mean, and the ends of the spread. `beside` is a further column, with its title."""
    axes = _with_rows(names, right=0.62 if beside else 0.15, above=0.3 if beside else 0.06)
    mean, low, high = 100 * values
    axes.barh(range(len(names)), mean, height=0.7, color=_PALE)
    axes.hlines(range(len(names)), low, high, color="black", lw=0.8)
    axes.axvline(0, color="black", lw=0.6)
    axes.set_xlabel(title)
    if beside:
        write = partial(axes.text, transform=axes.get_yaxis_transform(), ha="right", size=7)
        edge = 1 + 0.58 / (axes.get_position().width * plots.WIDTH)
        write(edge, -0.6, beside[0], va="bottom")
        for row, text in enumerate(beside[1]):
            write(edge, row, text, va="center")
    return _figure(axes)


def along_the_columns(names: Sequence[str], relevances: np.ndarray) -> Axes:
    """Of very many, each stretch of columns shows its most relevant one."""
    stretches = np.array_split(np.arange(len(names)), min(len(names), _MOST_ALONG))
    shown = np.array([stretch[relevances[0, stretch].argmax()] for stretch in stretches])
    axes = plots.new_axes("feature, in the table's order", "relevance (%)")
    mean, low, high = 100 * relevances[:, shown]
    axes.fill_between(shown, low, high, color=_PALE, lw=0, step="mid")
    axes.step(shown, mean, where="mid", color=_INK, lw=0.9)
    axes.set_ylim(bottom=0)
    _name_some_columns(axes, names)
    return axes


def heat_map(values: np.ndarray, rows: Sequence[str], columns: Sequence[str], is_signed: bool) -> Figure:
    labels = plots.shortened_apart(columns, 0.95)
    axes = _with_rows(rows, right=0.55, below=0.2 + max(map(plots.text_width, labels)), least_height=1.2, widest=0.95)
    most = 100 * float(np.nanmax(np.abs(values))) or 1
    colours, least = ("RdBu_r", -most) if is_signed else ("Blues", 0)
    mesh = axes.pcolormesh(range(len(columns)), range(len(rows)), 100 * values, cmap=colours, vmin=least, vmax=most)
    axes.set_xticks(range(len(columns)), labels, rotation=90)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.grid(False)
    figure, place = _figure(axes), axes.get_position()
    bar = figure.colorbar(mesh, figure.add_axes((place.x1 + 0.02, place.y0, 0.025, place.height)), ticks=MaxNLocator(4))
    assert bar.solids
    bar.solids.set_rasterized(False)
    return figure


def eigenvalue_bars(eigenvalues: np.ndarray) -> Axes:
    axes, shown = plots.new_axes("eigenvector", "eigenvalue (% of their sum)"), eigenvalues[:_MOST_EIGENVALUES]
    axes.bar(range(1, len(shown) + 1), 100 * shown, color=_PALE)
    axes.set_xticks(range(1, len(shown) + 1))
    axes.grid(False, axis="x")
    axes.set_axisbelow(True)
    return axes


def in_own_units(profiles: Profiles, names: Sequence[str], classes: Sequence[str]) -> Figure:
    """A small panel for each leading feature, with its own axis."""
    names, shown = names[:MOST_PANELS], range(min(len(classes), MOST_CLASSES))
    handles = [Line2D([], [], color=plots.style(c)["color"], lw=5, alpha=0.45, label=classes[c]) for c in shown]
    panel, rows = 0.13 * len(shown) + 0.06, math.ceil(len(names) / 2)
    figure = Figure()
    legend = plots.add_legend(figure, handles)
    height = legend + rows * (panel + 0.46)
    figure.set_size_inches(plots.WIDTH, height)
    for place, name in enumerate(plots.shortened_apart(names, 0.46 * plots.WIDTH)):
        row, column = divmod(place, 2)
        bottom = legend + (rows - row - 1) * (panel + 0.46) + 0.24
        axes = figure.add_axes((0.05 + column / 2, bottom / height, 0.4, panel / height))
        for c in shown:
            colour, (least, low, median, high, most) = plots.style(c)["color"], profiles.quantiles[c, :, place]
            axes.hlines([c, c], [least, low], [most, high], colour, lw=[0.8, 6.5], alpha=0.45)
            axes.plot([median], [c], "|", color="white", markersize=6.5)
            own = _some(profiles.prototypes[profiles.prototype_classes == c, place], _MOST_PROTOTYPES)
            axes.plot(own, np.full(len(own), c), "o", color="black", markersize=2, markeredgewidth=0, alpha=0.7)
        axes.set(yticks=[], ylim=(len(shown) - 0.4, -0.6))
        axes.set_title(name, size=8, pad=2)
        axes.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter("{x:.6g}")
        axes.tick_params(labelsize=7, pad=1.5)
        axes.spines["left"].set_visible(False)
    return figure


def profile_lines(profiles: Profiles, columns: np.ndarray, names: Sequence[str], classes: Sequence[str]) -> Figure:
    """In standard deviations. Some dozens of features run in the table's order, as a spectrum needs."""
    is_spectrum = 2 * MOST_BARS < len(names) == len(columns)
    places = np.argsort(columns) if is_spectrum else np.arange(min(len(columns), MOST_BARS))
    title, along = "SDs from the mean", np.arange(len(places))
    handles = [Line2D([], [], label=label, **plots.style(c)) for c, label in enumerate(classes[:MOST_CLASSES])]
    if is_spectrum:
        axes = plots.new_axes("feature, in the table's order", title)
        _name_some_columns(axes, names)
        plots.with_margins(axes, handles)
    else:
        axes = _with_rows([names[column] for column in columns[places]], right=0.3, handles=handles)
        axes.set_xlabel(title)
    for c in np.intersect1d(list(profiles.centres), range(MOST_CLASSES)):
        style, own = plots.style(c), _some(profiles.shown(c), _MOST_PROFILES)
        values = np.vstack([profiles.quantiles[c, [1, 3]], own])
        low, high, *lines = ((values - profiles.mean) / profiles.deviations)[:, places]
        shade = axes.fill_between if is_spectrum else axes.fill_betweenx
        shade(along, low, high, color=style["color"], alpha=0.3 / len(handles), lw=0)
        for line in lines:
            points = (along, line) if is_spectrum else (line, along)
            axes.plot(*points, markevery=10 if is_spectrum else 1, alpha=len(lines) ** -0.4, **style)
    return _figure(axes)


def plane_plot(plane: Plane, y: np.ndarray, classes: Sequence[str]) -> Figure:
    """`y` has the class of each of the plane's rows. Classes past the colours are grey."""
    axes, shown = plots.new_axes("first eigenvector", "second eigenvector"), _some(np.arange(len(y)), _MOST_POINTS)
    handles = []
    for c in np.unique(np.minimum(y, MOST_CLASSES))[::-1]:
        is_named = c < MOST_CLASSES
        colour, marker = (plots.style(c)["color"], plots.style(c)["marker"]) if is_named else ("#bbbbbb", ".")
        own = plane.positions[shown][np.minimum(y[shown], MOST_CLASSES) == c]
        label = classes[c] if is_named else "others"
        handles += axes.plot(*own.T, marker, color=colour, markersize=3, markeredgewidth=0, alpha=0.55, label=label)
        prototypes = _some(
            plane.prototypes[plane.prototype_classes == c], _MOST_PROTOTYPES // min(len(classes), MOST_CLASSES)
        )
        if is_named:
            axes.plot(
                *prototypes.T, "*", color=colour, markersize=9, markeredgecolor="black", markeredgewidth=0.5, zorder=3
            )
    axes.set_aspect("equal", adjustable="datalim")
    plots.with_margins(axes, handles[::-1])
    return _figure(axes)


def _with_rows(
    names: Sequence[str],
    right: float,
    above: float = 0.06,
    below: float = 0.42,
    least_height: float = 0.5,
    widest: float = _WIDEST_LABEL,
    handles: Sequence[Line2D] = (),
) -> Axes:
    """Axes with a named row for each, the first on top. The margins are in inches."""
    labels, figure = plots.shortened_apart(names, widest), Figure()
    left, inner = 0.16 + max(map(plots.text_width, labels)), max(least_height, _ROW * len(names))
    below += plots.add_legend(figure, handles)
    height = below + inner + above
    figure.set_size_inches(plots.WIDTH, height)
    axes = figure.add_axes((left / plots.WIDTH, below / height, 1 - (left + right) / plots.WIDTH, inner / height))
    axes.set_yticks(range(len(names)), labels)
    axes.set(ylim=(len(names) - 0.4, -0.6), axisbelow=True)
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.grid(False, axis="y")
    return axes


def _name_some_columns(axes: Axes, names: Sequence[str]) -> None:
    ticks = np.linspace(0.06, 0.94, 4) * (len(names) - 1)
    axes.set_xticks(ticks.round(), plots.shortened_apart([names[round(tick)] for tick in ticks], 0.65))


def _some(values: np.ndarray, most: int) -> np.ndarray:
    return values if len(values) <= most else values[np.sort(np.random.default_rng(0).permutation(len(values))[:most])]


def _figure(axes: Axes) -> Figure:
    figure = axes.get_figure()
    assert isinstance(figure, Figure)
    return figure
