"""The report's section on the theory."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from lvqflow.core.verdict import Verdict
from lvqflow.report import plots
from lvqflow.report.html import Section, render
from lvqflow.theory.model import ORDER_PARAMETERS
from lvqflow.theory.results import Row, ScenarioResult
from lvqflow.theory.rules import RSLVQ, RULES, Rule
from lvqflow.theory.settings import Survey

_OPTIMUM = "best linear"


def theory_section(results: Sequence[ScenarioResult], survey: Survey, verdicts: Sequence[Verdict]) -> Section:
    html = render(
        "theory",
        study=survey,
        results=results,
        verdicts=verdicts,
        errors=_per_scenario(results, _draw_errors),
        paths=_per_scenario(results, _draw_paths),
        softness=_per_scenario(results, _draw_softness) if results[0].softness else None,
        priors=_per_scenario(results, _draw_priors),
        order_parameters={result.name: _order_parameters(result) for result in results},
    )
    return Section("Learning dynamics", html)


def _per_scenario(results: Sequence[ScenarioResult], draw: Callable[[Axes, ScenarioResult], None]) -> str:
    figure, panels = plots.panels(len(results))
    for axes, result in zip(panels, results, strict=True):
        axes.set_title(result.name)
        draw(axes, result)
    return plots.finished(figure)


def _by_rule(table: Sequence[Row]) -> Iterator[tuple[pd.DataFrame, Rule, str]]:
    """Each rule's rows, the rule, and its colour."""
    for name, rows in pd.DataFrame(table).groupby("rule", sort=False):
        yield rows, RULES[name], plots.colour(list(RULES).index(name))


def _draw_optimum(axes: Axes, result: ScenarioResult) -> None:
    axes.axhline(result.best_linear_error, color="black", ls=":", label=_OPTIMUM)


def _marked(rows: pd.DataFrame) -> pd.DataFrame:
    """About ten of the times, so that the marks do not hide the lines."""
    return rows.iloc[1 :: max(1, len(rows) // 10)]


def _time_label(result: ScenarioResult) -> str:
    return "examples per dimension, alpha" if result.scenario.eta else "eta * alpha"


def _draw_errors(axes: Axes, result: ScenarioResult) -> None:
    for rows, rule, colour in _by_rule(result.curves):
        axes.plot(rows["alpha"], rows["error"], color=colour, label=rule.title, lw=1.2)
        marks = _marked(rows)
        if "simulation_error" in marks:
            axes.errorbar(
                marks["alpha"],
                marks["simulation_error"],
                2 * marks["simulation_se"],
                fmt="o",
                ms=2.5,
                lw=0.8,
                color=colour,
            )
    _draw_optimum(axes, result)
    axes.set(xlabel=_time_label(result), ylabel="generalisation error")


def _draw_paths(axes: Axes, result: ScenarioResult) -> None:
    separation = result.scenario.separation
    for rows, rule, colour in _by_rule(result.curves):
        axes.plot(rows["R_pp"], rows["R_pm"], color=colour, label=rule.title, marker="o", ms=4, markevery=[-1])
        axes.plot(rows["R_mp"], rows["R_mm"], "--", color=colour, marker="o", ms=4, markevery=[-1])
    axes.plot([separation, 0], [0, separation], "k*", ms=9, label="centres")
    reach = (-1.5 * separation, 2 * separation)
    axes.set(xlabel="along B+", ylabel="along B-", xlim=reach, ylim=reach, aspect="equal")


def _draw_softness(axes: Axes, result: ScenarioResult) -> None:
    rows, rule, _ = next(_by_rule(result.softness))
    for number, (column, label) in enumerate(
        (
            ("final_error", "at the last time"),
            ("asymptote", "asymptote"),
            ("asymptote_small_eta", "asymptote as eta goes to 0"),
        )
    ):
        axes.plot(rows["v_soft"], rows[column], "o-", ms=3, color=plots.colour(number), label=label)
    _draw_optimum(axes, result)
    plots.log_axis(axes, rows["v_soft"])
    axes.set(xlabel="v_soft", ylabel=f"error of {rule.title}")


def _draw_priors(axes: Axes, result: ScenarioResult) -> None:
    for rows, rule, colour in _by_rule(result.priors):
        axes.plot(rows["p_plus"], rows["asymptote"], "o-", ms=3, color=colour, label=rule.title)
        if rule is RSLVQ:
            axes.plot(rows["p_plus"], rows["asymptote_small_eta"], "--", color=colour, label="RSLVQ as eta goes to 0")
    axes.plot(rows["p_plus"], rows["best_linear_error"], color="black", ls=":", label=_OPTIMUM)
    axes.set(xlabel="prior of class +", ylabel="asymptotic error")


def _order_parameters(result: ScenarioResult) -> str:
    rules = list(_by_rule(result.curves))
    figure, panels = plots.panels(len(rules), height=2.4)
    for axes, (rows, rule, _) in zip(panels, rules, strict=True):
        marks = _marked(rows)
        for number, name in enumerate(ORDER_PARAMETERS):
            label = name.replace("_", "").replace("p", "+").replace("m", "-")
            axes.plot(rows["alpha"], rows[name], color=plots.colour(number), label=label, lw=1.2)
            if f"simulation_{name}" in marks:
                axes.plot(marks["alpha"], marks[f"simulation_{name}"], "o", ms=2.5, color=plots.colour(number))
        if np.nanmax(rows["Q_mm"] + rows["Q_pp"]) > 100:
            axes.set_yscale("symlog")
            axes.yaxis.set_major_formatter("{x:g}")
        title = f"{rule.title} (diverges)" if rows["diverged"].any() else rule.title
        axes.set(title=title, xlabel=_time_label(result))
    return plots.finished(figure)
