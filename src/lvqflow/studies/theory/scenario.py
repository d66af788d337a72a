"""One scenario: learning curves from the equations and from simulation, and the scans over softness and priors."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lvqflow.core.errors import InputError
from lvqflow.core.progress import progress
from lvqflow.store import work_files
from lvqflow.theory.asymptote import asymptotic_error
from lvqflow.theory.dynamics import trajectory
from lvqflow.theory.model import ORDER_PARAMETERS, STANDARD_START, Clusters, Learning, boundary
from lvqflow.theory.results import Row, ScenarioResult
from lvqflow.theory.rules import RULES
from lvqflow.theory.settings import Scenario, Survey
from lvqflow.theory.simulation import simulate

DIVERGED_AT = 1e6  # LVQ2.1's largest Q, past which the order parameters are left empty
_START = np.array(STANDARD_START)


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
