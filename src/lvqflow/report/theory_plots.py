"""The theory's plots, each for one scenario."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from lvqflow.report import plots
from lvqflow.report.content import Plot, file_stem
from lvqflow.theory.model import ORDER_PARAMETERS
from lvqflow.theory.results import Row, ScenarioResult
from lvqflow.theory.rules import RSLVQ, RULES, Rule

_OPTIMUM = "best linear"
_SOFTNESS_CURVES = {
    "final_error": "at the last time",
    "asymptote": "asymptote",
    "asymptote_small_eta": "as eta goes to 0",
}


def error_plot(result: ScenarioResult) -> Plot:
    axes = plots.new_axes(_time_label(result), "error (%)")
    for rows, rule, style in _by_rule(result.curves):
        simulated, marks = "simulation_error" in rows, _marked(rows)
        axes.plot(rows["alpha"], 100 * rows["error"], label=rule.title, markevery=[] if simulated else 0.2, **style)
        if simulated:
            errors, bars = 100 * marks["simulation_error"], 200 * marks["simulation_se"]
            axes.errorbar(marks["alpha"], errors, bars, fmt=style["marker"], ms=3, lw=0.7, color=style["color"])
    _draw_optimum(axes, result)
    return _finished(axes, result, "errors")


def path_plot(result: ScenarioResult) -> Plot:
    axes, separation = (
        plots.new_axes("along the centre of class +", "along the centre of class -"),
        result.scenario.separation,
    )
    for rows, rule, style in _by_rule(result.curves):
        axes.plot(rows["R_pp"], rows["R_pm"], label=rule.title, markevery=[-1], **style)
        axes.plot(rows["R_mp"], rows["R_mm"], markevery=[-1], markerfacecolor="white", **style)
    axes.plot([separation, 0], [0, separation], "k*", ms=8, label="centres")
    reach = (-1.5 * separation, 2 * separation)
    axes.set(xlim=reach, ylim=reach, aspect="equal")
    return _finished(axes, result, "paths")


def softness_plot(result: ScenarioResult) -> Plot:
    rows, rule, _ = next(_by_rule(result.softness))
    axes = plots.new_axes("softness", f"error of {rule.title} (%)")
    for number, (column, label) in enumerate(_SOFTNESS_CURVES.items()):
        axes.plot(rows["v_soft"], 100 * rows[column], label=label, **plots.style(number))
    _draw_optimum(axes, result)
    plots.log_axis(axes, rows["v_soft"].tolist())
    return _finished(axes, result, "softness")


def prior_plot(result: ScenarioResult) -> Plot:
    axes = plots.new_axes("prior of class +", "asymptotic error (%)")
    for rows, rule, style in _by_rule(result.priors):
        axes.plot(rows["p_plus"], 100 * rows["asymptote"], label=rule.title, **style)
        if rule is RSLVQ:
            limit = 100 * rows["asymptote_small_eta"]
            axes.plot(rows["p_plus"], limit, label="RSLVQ, eta to 0", markerfacecolor="white", **style)
    axes.plot(rows["p_plus"], 100 * rows["best_linear_error"], color="black", ls=":", label=_OPTIMUM)
    return _finished(axes, result, "priors")


def order_parameter_plots(result: ScenarioResult) -> Iterator[Plot]:
    for rows, rule, _ in _by_rule(result.curves):
        axes, marks = plots.new_axes(_time_label(result), "order parameter"), _marked(rows)
        for number, name in enumerate(ORDER_PARAMETERS):
            label, style = name.replace("_", "").replace("p", "+").replace("m", "-"), plots.style(number)
            simulated = f"simulation_{name}" in marks
            axes.plot(rows["alpha"], rows[name], label=label, markevery=[] if simulated else 0.2, **style)
            if simulated:
                axes.plot(marks["alpha"], marks[f"simulation_{name}"], style["marker"], ms=3, color=style["color"])
        if np.nanmax(rows["Q_mm"] + rows["Q_pp"]) > 100:
            axes.set_yscale("symlog")
            axes.yaxis.get_major_locator().set_params(numticks=7)  # type: ignore[call-arg]
            axes.yaxis.set_major_formatter(lambda value, position: f"{value:.3g}".replace("e+0", "e"))
        caption = f"{rule.title} in {result.name}"
        yield plots.line_plot(axes, file_stem("theory", result.name, "order_parameters", rule.name), caption)


def _finished(axes: Axes, result: ScenarioResult, what: str) -> Plot:
    return plots.line_plot(axes, file_stem("theory", result.name, what), f"Scenario {result.name}")


def _by_rule(table: Sequence[Row]) -> Iterator[tuple[pd.DataFrame, Rule, plots.Style]]:
    for name, rows in pd.DataFrame(table).groupby("rule", sort=False):
        yield rows, RULES[name], plots.style(list(RULES).index(name))


def _draw_optimum(axes: Axes, result: ScenarioResult) -> None:
    axes.axhline(100 * result.best_linear_error, color="black", ls=":", label=_OPTIMUM)


def _marked(rows: pd.DataFrame) -> pd.DataFrame:
    """About eight of the times, up to the last, so that the marks do not hide the lines."""
    return rows.iloc[: 0 : -max(1, len(rows) // 8)]


def _time_label(result: ScenarioResult) -> str:
    return "time, in examples per dimension" if result.scenario.eta else "time, multiplied by eta"
