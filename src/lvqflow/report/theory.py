"""The report's section on the theory."""

import math
from collections.abc import Iterator, Mapping, Sequence

from lvqflow.classifiers.lfm import Lfm
from lvqflow.classifiers.lvq1 import Lvq1
from lvqflow.classifiers.lvq21 import Lvq21
from lvqflow.classifiers.rslvq import Rslvq
from lvqflow.core.verdict import Verdict
from lvqflow.report import theory_plots
from lvqflow.report.content import Section, Sentence, Table, main_verdict, percent, tally
from lvqflow.report.html import render
from lvqflow.report.methods import listed_settings, terms_of
from lvqflow.report.references import FIRST_PAPER
from lvqflow.theory.results import ScenarioResult
from lvqflow.theory.rules import RULES
from lvqflow.theory.settings import Survey

_TITLE = "Learning dynamics"


def theory_section(
    results: Sequence[ScenarioResult], survey: Survey, verdicts: Sequence[Verdict], beyond: Mapping[str, list[str]]
) -> Section:
    """`beyond` has sentences by topic, on what the paper does not claim."""
    plots = {
        "errors": list(map(theory_plots.error_plot, results)),
        "softness": [theory_plots.softness_plot(result) for result in results if result.softness],
        "priors": list(map(theory_plots.prior_plot, results)),
        "paths": list(map(theory_plots.path_plot, results)),
        "order_parameters": [plot for result in results for plot in theory_plots.order_parameter_plots(result)],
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
        terms=terms_of([Lvq1(), Lvq21(), Lfm(), Rslvq()]),
        paper=FIRST_PAPER,
        tally=tally(verdicts),
    )


def _last_errors(result: ScenarioResult, column: str) -> dict[str, float]:
    return {RULES[str(row["rule"])].title: float(row[column]) for row in result.curves}


def _error_table(results: Sequence[ScenarioResult], survey: Survey) -> Table:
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
    return Table(f"{_TITLE}. Error (%)", header, rows, note, name="theory-errors")


def _scenarios(results: Sequence[ScenarioResult]) -> Table:
    header = ["Scenario", "Separation", "Prior of +", "Variance of +", "Variance of -", "eta", "Softness"]
    rows = [[result.name, *(f"{value:g}" for value in dict(result.scenario).values())] for result in results]
    return Table("", header, rows)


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
