"""The report's section on the theory."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from lvqflow.classifiers import heuristic, rslvq
from lvqflow.core.verdict import Verdict
from lvqflow.report import plots
from lvqflow.report.content import (
    Plot,
    ReportTable,
    Section,
    Sentence,
    file_stem,
    listed_settings,
    main_verdict,
    percent,
    tally,
    terms_of,
)
from lvqflow.report.page import render
from lvqflow.report.references import FIRST_PAPER
from lvqflow.theory.model import ORDER_PARAMETERS
from lvqflow.theory.settings import RSLVQ, RULES, AnalysedRule, Row, ScenarioResult, Survey

_TITLE = "Learning dynamics"
_OPTIMUM = "best linear"
_SOFTNESS_CURVES = {
    "final_error": "at the last time",
    "asymptote": "asymptote",
    "asymptote_small_eta": "as eta goes to 0",
}


def theory_section(
    results: Sequence[ScenarioResult], survey: Survey, verdicts: Sequence[Verdict], beyond: Mapping[str, list[str]]
) -> Section:
    """`beyond` has sentences by topic, on what the paper does not claim."""
    plots = {
        "errors": list(map(error_plot, results)),
        "softness": [softness_plot(result) for result in results if result.softness],
        "priors": list(map(prior_plot, results)),
        "paths": list(map(path_plot, results)),
        "order_parameters": [plot for result in results for plot in order_parameter_plots(result)],
    }
    errors = _error_table(results, survey)
    html = render(
        "theory",
        survey=survey,
        verdicts=verdicts,
        beyond=beyond,
        errors=errors,
        scenarios=_scenarios(results),
        plots=plots,
    )
    return Section(
        "theory",
        _TITLE,
        html,
        findings=[*_findings(results), *main_verdict(verdicts)],
        tables=[errors],
        methods=list(_methods(results, survey)),
        plots=[plot for group in plots.values() for plot in group],
        terms=terms_of([heuristic.LVQ1(), heuristic.LVQ21(), heuristic.LFM(), rslvq.RSLVQ()]),
        paper=FIRST_PAPER,
        tally=tally(verdicts),
    )


def _last_errors(result: ScenarioResult, column: str) -> dict[str, float]:
    return {RULES[str(row["rule"])].title: float(row[column]) for row in result.curves}


def _error_table(results: Sequence[ScenarioResult], survey: Survey) -> ReportTable:
    header, columns = ["Rule"], []
    for result in results:
        etas = {"error_small_eta": "to 0"} | ({"error": f"{result.scenario.eta:g}"} if result.scenario.eta else {})
        for column, eta in etas.items():
            header.append(f"{result.name}, eta {eta}")
            columns.append(_last_errors(result, column) | {"best linear": result.best_linear_error})
    rows = [[rule, *(percent(errors[rule]) for errors in columns)] for rule in columns[0]]
    note = f"From the equations for two synthetic clusters, at time {survey.alpha:g}."
    if len(columns) > len(results):
        note += " Each scenario is shown as eta goes to 0, which is the paper's case, and at its own eta. Both have the"
        note += " same product of eta and time."
    return ReportTable(f"{_TITLE}. Error (%)", header, rows, note, name="theory-errors")


def _scenarios(results: Sequence[ScenarioResult]) -> ReportTable:
    header = ["Scenario", "Separation", "Prior of +", "Variance of +", "Variance of -", "eta", "Softness"]
    rows = [[result.name, *(f"{value:g}" for value in dict(result.scenario).values())] for result in results]
    return ReportTable("", header, rows)


def _findings(results: Sequence[ScenarioResult]) -> Iterator[str]:
    yield "Two prototypes learned two synthetic clusters."
    if in_the_limit := _largest_excesses(results, "error_small_eta"):
        yield (
            "As the learning rate eta goes to 0, which is the paper's case, the last error lies above the best linear "
            f"one by at most these points: {in_the_limit}."
        )
    if finite := [result for result in results if result.scenario.eta]:
        etas = " or ".join(f"{eta:g}" for eta in sorted({result.scenario.eta for result in finite}))
        yield f"Beyond the paper, at an eta of {etas}, the excess is at most {_largest_excesses(finite, 'error')}."


def _largest_excesses(results: Sequence[ScenarioResult], column: str) -> str:
    excess: dict[str, float] = {}
    for result in results:
        for rule, error in _last_errors(result, column).items():
            if not math.isnan(error):
                excess[rule] = max(excess.get(rule, 0), error - result.best_linear_error)
    return ", ".join(f"{percent(excess[rule])} for {rule}" for rule in sorted(excess, key=lambda rule: excess[rule]))


def _methods(results: Sequence[ScenarioResult], survey: Survey) -> Iterator[Sentence]:
    rules = ", ".join(RULES[rule].title for rule in survey.rules)
    yield Sentence(
        f"Two prototypes learned on-line from two synthetic Gaussian clusters, by the rules {rules}",
        ("biehl2007", FIRST_PAPER),
    )
    yield Sentence(
        "The equations of their seven order parameters were solved for infinitely many dimensions, up to the time "
        f"{survey.alpha:g}, both at each scenario's eta and as eta goes to 0"
    )
    for result in results:
        yield Sentence(f"Scenario {result.name} had {listed_settings(dict(result.scenario))}")
    if any(result.softness for result in results):
        yield Sentence(f"The softness was also varied over {', '.join(f'{value:g}' for value in survey.softness)}")
    if survey.priors:
        yield Sentence(
            f"Asymptotes were also found for the priors {', '.join(f'{value:g}' for value in survey.priors)}"
        )
    if survey.runs and any(result.scenario.eta for result in results):
        yield Sentence(f"Each with an eta above 0 was simulated {survey.runs} times in {survey.dimensions} dimensions")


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


def _by_rule(table: Sequence[Row]) -> Iterator[tuple[pd.DataFrame, AnalysedRule, plots.Style]]:
    for name, rows in pd.DataFrame(table).groupby("rule", sort=False):
        yield rows, RULES[name], plots.style(list(RULES).index(name))


def _draw_optimum(axes: Axes, result: ScenarioResult) -> None:
    axes.axhline(100 * result.best_linear_error, color="black", ls=":", label=_OPTIMUM)


def _marked(rows: pd.DataFrame) -> pd.DataFrame:
    """About eight of the times, up to the last, so that the marks do not hide the lines."""
    return rows.iloc[: 0 : -max(1, len(rows) // 8)]


def _time_label(result: ScenarioResult) -> str:
    return "time, in examples per dimension" if result.scenario.eta else "time, multiplied by eta"
