"""The report's section on the theory."""

from collections.abc import Iterator, Sequence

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


def theory_section(results: Sequence[ScenarioResult], survey: Survey, verdicts: Sequence[Verdict]) -> Section:
    plots = {
        "errors": list(map(theory_plots.error_plot, results)),
        "softness": [theory_plots.softness_plot(result) for result in results if result.softness],
        "priors": list(map(theory_plots.prior_plot, results)),
        "paths": list(map(theory_plots.path_plot, results)),
        "order_parameters": [plot for result in results for plot in theory_plots.order_parameter_plots(result)],
    }
    errors = _error_table(results, survey)
    html = render("theory", survey=survey, verdicts=verdicts, errors=errors, scenarios=_scenarios(results), plots=plots)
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


def _last_errors(result: ScenarioResult) -> dict[str, float]:
    return {RULES[str(row["rule"])].title: float(row["error"]) for row in result.curves}


def _error_table(results: Sequence[ScenarioResult], survey: Survey) -> Table:
    errors = list(map(_last_errors, results))
    rows = [[rule, *(percent(own[rule]) for own in errors)] for rule in errors[0]]
    rows.append(["best linear", *(percent(result.best_linear_error) for result in results)])
    note = f"From the equations for two synthetic clusters, at time {survey.alpha:g}. Each column is a scenario."
    return Table(
        f"{_TITLE}. Error (%)", ["Rule", *(result.name for result in results)], rows, note, name="theory-errors"
    )


def _scenarios(results: Sequence[ScenarioResult]) -> Table:
    header = ["Scenario", "Separation", "Prior of +", "Variance of +", "Variance of -", "eta", "Softness"]
    rows = [[result.name, *(f"{value:g}" for value in dict(result.scenario).values())] for result in results]
    return Table("", header, rows)


def _findings(results: Sequence[ScenarioResult]) -> Iterator[str]:
    excess: dict[str, float] = {}
    for result in results:
        for rule, error in _last_errors(result).items():
            excess[rule] = max(excess.get(rule, 0), error - result.best_linear_error)
    ranked = ", ".join(f"{percent(excess[rule])} for {rule}" for rule in sorted(excess, key=lambda rule: excess[rule]))
    yield "Two prototypes learned two synthetic clusters."
    yield f"In the equations, the last error lies above the best linear one by at most these points: {ranked}."


def _methods(results: Sequence[ScenarioResult], survey: Survey) -> Iterator[Sentence]:
    rules = ", ".join(RULES[rule].title for rule in survey.rules)
    yield Sentence(
        f"Two prototypes learned on-line from two synthetic Gaussian clusters, by the rules {rules}",
        ("biehl2007", FIRST_PAPER),
    )
    yield Sentence(
        "The equations of their seven order parameters were solved for infinitely many dimensions, up to the time "
        f"{survey.alpha:g}"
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
