"""The report's section on the theory."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lvqflow.report import plots
from lvqflow.report.html import save_section
from lvqflow.report.theory_claims import verdicts
from lvqflow.store import hdf5
from lvqflow.theory.model import ORDER_PARAMETERS, RULES

_TITLES = {"lvq1": "LVQ1", "lvq21": "LVQ2.1", "lfm": "LFM", "rslvq": "RSLVQ", "rslvq_phi": "RSLVQ (Phi)"}
_OPTIMUM = {"color": "black", "ls": ":", "label": "best linear"}
Result = Mapping[str, Any]


def write_section(scenarios: Sequence[str], section: str, study: Mapping[str, Any]) -> None:
    results = [hdf5.read(file, "scenario")[1] for file in scenarios]
    for result in results:
        result.update({table: pd.DataFrame(result[table]) for table in ("curves", "softness", "priors")})
    scanned = not results[0]["softness"].empty
    save_section(
        section,
        "Learning dynamics",
        "theory",
        study=study,
        results=results,
        verdicts=list(verdicts(results, study["dimensions"])),
        errors=_per_scenario(results, _draw_errors),
        paths=_per_scenario(results, _draw_paths),
        softness=_per_scenario(results, _draw_softness) if scanned else None,
        priors=_per_scenario(results, _draw_priors),
        order_parameters=[_order_parameters(result) for result in results],
    )


def _per_scenario(results: Sequence[Result], draw: Any) -> str:
    figure, panels = plots.panels(len(results))
    for axes, result in zip(panels, results, strict=True):
        axes.set_title(result["scenario"]["name"])
        draw(axes, result)
    return plots.finished(figure)


def _by_rule(table: pd.DataFrame) -> Iterator[tuple[pd.DataFrame, str, str]]:
    for rule, rows in table.groupby("rule", sort=False):
        yield rows, _TITLES[rule], plots.colour(RULES.index(rule))


def _marked(rows: pd.DataFrame) -> pd.DataFrame:
    """About ten of the times, so that the marks do not hide the lines."""
    return rows.iloc[1 :: max(1, len(rows) // 10)]


def _time_label(result: Result) -> str:
    return "examples per dimension, alpha" if result["scenario"]["eta"] else "eta * alpha"


def _draw_errors(axes: Any, result: Result) -> None:
    for rows, title, colour in _by_rule(result["curves"]):
        axes.plot(rows["alpha"], rows["error"], color=colour, label=title, lw=1.2)
        if "simulation_error" in (marks := _marked(rows)):
            axes.errorbar(
                marks["alpha"],
                marks["simulation_error"],
                2 * marks["simulation_se"],
                fmt="o",
                ms=2.5,
                lw=0.8,
                color=colour,
            )
    axes.axhline(result["best_linear_error"], **_OPTIMUM)
    axes.set(xlabel=_time_label(result), ylabel="generalisation error")


def _draw_paths(axes: Any, result: Result) -> None:
    separation = result["scenario"]["separation"]
    for rows, title, colour in _by_rule(result["curves"]):
        axes.plot(rows["R_pp"], rows["R_pm"], color=colour, label=title, marker="o", ms=4, markevery=[-1])
        axes.plot(rows["R_mp"], rows["R_mm"], "--", color=colour, marker="o", ms=4, markevery=[-1])
    axes.plot([separation, 0], [0, separation], "k*", ms=9, label="centres")
    reach = (-1.5 * separation, 2 * separation)
    axes.set(xlabel="along B+", ylabel="along B-", xlim=reach, ylim=reach, aspect="equal")


def _draw_softness(axes: Any, result: Result) -> None:
    rows = next(_by_rule(result["softness"]))[0]
    for number, (column, label) in enumerate(
        (
            ("final_error", "at the last time"),
            ("asymptote", "asymptote"),
            ("asymptote_small_eta", "asymptote as eta goes to 0"),
        )
    ):
        axes.plot(rows["v_soft"], rows[column], "o-", ms=3, color=plots.colour(number), label=label)
    axes.axhline(result["best_linear_error"], **_OPTIMUM)
    plots.log_axis(axes, rows["v_soft"])
    axes.set(xlabel="v_soft", ylabel=f"error of {_TITLES[rows['rule'].iloc[0]]}")


def _draw_priors(axes: Any, result: Result) -> None:
    for rows, title, colour in _by_rule(result["priors"]):
        axes.plot(rows["p_plus"], rows["asymptote"], "o-", ms=3, color=colour, label=title)
        if title == _TITLES["rslvq"]:
            axes.plot(rows["p_plus"], rows["asymptote_small_eta"], "--", color=colour, label="RSLVQ as eta goes to 0")
    axes.plot(rows["p_plus"], rows["best_linear_error"], **_OPTIMUM)
    axes.set(xlabel="prior of class +", ylabel="asymptotic error")


def _order_parameters(result: Result) -> str:
    rules = list(_by_rule(result["curves"]))
    figure, panels = plots.panels(len(rules), height=2.4)
    for axes, (rows, title, _) in zip(panels, rules, strict=True):
        for number, name in enumerate(ORDER_PARAMETERS):
            label = name.replace("_", "").replace("p", "+").replace("m", "-")
            axes.plot(rows["alpha"], rows[name], color=plots.colour(number), label=label, lw=1.2)
            if f"simulation_{name}" in (marks := _marked(rows)):
                axes.plot(marks["alpha"], marks[f"simulation_{name}"], "o", ms=2.5, color=plots.colour(number))
        if np.nanmax(rows["Q_mm"] + rows["Q_pp"]) > 100:
            axes.set_yscale("symlog")
            axes.yaxis.set_major_formatter("{x:g}")
        axes.set(title=title + " (diverges)" * bool(rows["diverged"].any()), xlabel=_time_label(result))
    return plots.finished(figure)
