"""The theory study's jobs: one for each scenario, then the result tables, and the report's section."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from lvqflow.core.errors import InputError
from lvqflow.core.progress import progress
from lvqflow.report.theory import theory_section
from lvqflow.storage import work_files
from lvqflow.storage.tsv import write_tsv
from lvqflow.theory.claims import findings_beyond_the_paper, verdicts
from lvqflow.theory.curves import asymptotic_error
from lvqflow.theory.dynamics import trajectory
from lvqflow.theory.model import ORDER_PARAMETERS, STANDARD_START, Clusters, Learning, boundary, simulate
from lvqflow.theory.settings import RULES, Row, Scenario, ScenarioResult, Survey

DIVERGED_AT = 1e6  # LVQ2.1's largest Q, past which the order parameters are left empty
_START = np.array(STANDARD_START)
_KEYS = ("scenario", "rule")
_SIMULATED = ("simulation_error", "simulation_se", *(f"simulation_{name}" for name in ORDER_PARAMETERS))
_ASYMPTOTES = ("asymptote", "asymptote_small_eta")
_CURVES = (*_KEYS, "alpha", "error", "diverged", *ORDER_PARAMETERS, *_SIMULATED, "error_small_eta")
_SOFTNESS = (*_KEYS, "v_soft", "final_error", *_ASYMPTOTES)
_PRIORS = (*_KEYS, "p_plus", "best_linear_error", *_ASYMPTOTES)


def run_scenario(result: str, name: str, scenario: Scenario, survey: Survey, seed: int) -> None:
    clusters = Clusters(scenario.separation, scenario.p_plus, scenario.v_plus, scenario.v_minus)
    learnings = [Learning(RULES[rule], scenario.eta, scenario.v_soft) for rule in survey.rules]
    steps = np.unique(np.rint(np.linspace(0, survey.alpha, survey.points + 1) * survey.dimensions).astype(int))
    runs = None
    if survey.runs and scenario.eta > 0:  # the small-eta limit cannot be simulated
        runs = _simulations(clusters, learnings, steps.tolist(), survey, seed)

    found = ScenarioResult(name, scenario, clusters.best_linear_error(), curves=[], softness=[], priors=[])
    for number, learning in enumerate(learnings):
        keys: Row = {"scenario": name, "rule": learning.rule.name}
        simulated = None if runs is None else runs[:, number]
        found.curves.extend(keys | row for row in _curve(clusters, learning, steps / survey.dimensions, simulated))
        found.priors.extend(keys | row for row in _prior_scan(clusters, learning, survey))
        if learning.rule.soft:
            found.softness.extend(keys | row for row in _softness_scan(clusters, learning, survey))
    work_files.write(result, found)


def _simulations(
    clusters: Clusters, learnings: list[Learning], steps: list[int], survey: Survey, seed: int
) -> np.ndarray:
    """The states, indexed [run, rule, step]."""
    runs = []
    for run in progress("simulating", survey.runs, range(survey.runs), "run"):
        runs.append(simulate(clusters, learnings, steps, survey.dimensions, np.random.default_rng([seed, run])))
    return np.array(runs)


def _curve(clusters: Clusters, learning: Learning, times: np.ndarray, simulated: np.ndarray | None) -> Iterator[Row]:
    in_the_limit = _errors_at_small_eta(clusters, learning, learning.taus(times))
    for step, state in enumerate(trajectory(clusters, learning, _START, learning.taus(times))):
        diverged = learning.rule.linear and bool(state[4:].max() > DIVERGED_AT)
        row: Row = {"alpha": float(times[step]), "error": clusters.error(*boundary(state)), "diverged": diverged}
        row["error_small_eta"] = in_the_limit[step]
        if not diverged:
            row |= _order_parameters(state)
        if simulated is not None:
            errors = [clusters.error(*boundary(each)) for each in simulated[:, step]]
            row["simulation_error"] = float(np.mean(errors))
            row["simulation_se"] = float(np.std(errors, ddof=1) / len(errors) ** 0.5)
            if not diverged:
                row |= _order_parameters(simulated[:, step].mean(axis=0), prefix="simulation_")
        yield row


def _errors_at_small_eta(clusters: Clusters, learning: Learning, taus: np.ndarray) -> list[float]:
    """After as much learning, in ever more and ever smaller steps."""
    try:
        states = trajectory(clusters, replace(learning, eta=0), _START, taus)
    except InputError:  # the rule has no such limit
        return [math.nan] * len(taus)
    return [clusters.error(*boundary(state)) for state in states]


def _order_parameters(state: np.ndarray, prefix: str = "") -> Row:
    return {prefix + name: value for name, value in zip(ORDER_PARAMETERS, state.tolist(), strict=True)}


def _softness_scan(clusters: Clusters, learning: Learning, survey: Survey) -> Iterator[Row]:
    for v_soft in sorted(survey.softness):
        variant = replace(learning, v_soft=v_soft)
        [final] = trajectory(clusters, variant, _START, learning.taus(np.array([survey.alpha])))
        yield {"v_soft": v_soft, "final_error": clusters.error(*boundary(final)), **_asymptotes(clusters, variant)}


def _prior_scan(clusters: Clusters, learning: Learning, survey: Survey) -> Iterator[Row]:
    for p_plus in sorted({*survey.priors, clusters.p_plus}):
        variant = replace(clusters, p_plus=p_plus)
        yield {"p_plus": p_plus, "best_linear_error": variant.best_linear_error(), **_asymptotes(variant, learning)}


def _asymptotes(clusters: Clusters, learning: Learning) -> Row:
    def at(eta: float) -> float:
        try:
            return asymptotic_error(clusters, replace(learning, eta=eta), _START)
        except InputError:  # the rule has no such limit; the table shows an empty cell
            return math.nan

    return {"asymptote": at(learning.eta), "asymptote_small_eta": at(0)}


def aggregate_scenarios(results: list[str], curves: str, softness: str, priors: str, names: list[str]) -> None:
    found = read_results(results, names)
    write_tsv(curves, (row for result in found for row in result.curves), _CURVES)
    write_tsv(softness, (row for result in found for row in result.softness), _SOFTNESS)
    write_tsv(priors, (row for result in found for row in result.priors), _PRIORS)


def read_results(files: Sequence[str], names: Sequence[str]) -> list[ScenarioResult]:
    """In the order of `names`."""
    results = [work_files.read(file, ScenarioResult) for file in files]
    by_name = {result.name: result for result in results}
    return [by_name[name] for name in names]


def write_section(results: list[str], section: str, names: list[str], survey: Survey) -> None:
    found = read_results(results, names)
    beyond = findings_beyond_the_paper(found, survey)
    work_files.write(section, theory_section(found, survey, verdicts(found, survey), beyond))
