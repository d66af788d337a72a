"""Whether the claims of de Vries & Biehl's section 3 hold in this run."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from lvqflow.core.verdict import Claim, Estimate, Finding, Outcome, Verdict
from lvqflow.theory.results import Row, ScenarioResult
from lvqflow.theory.rules import LVQ21, RSLVQ, RSLVQ_PHI, RULES, Rule
from lvqflow.theory.settings import Survey

_SOLVER_ERROR = 2e-5  # the equations have no sampling error, so this is their interval
_UNAFFECTED, _CLOSE, _COINCIDE = 0.001, 0.01, 0.02
_LIMITS = {"asymptote_small_eta": "as eta goes to 0", "asymptote": "at the scenarios' eta"}

_OPTIMAL = Claim(
    "RSLVQ is very close to optimal",
    "In simulations within a controlled environment RSLVQ performed very close to optimal",
    "For every scenario and prior, its asymptotic error is at most 1 point above the best linear error.",
)
_SIMULATIONS = Claim(
    "Simulations coincide with the equations",
    "We compared the analytical results with simulations and found that they coincide",
    "At every time, the simulations' mean error is within 2 points of the equations'. The intervals hold for all times "
    "of a curve at once. The paper says this of RSLVQ, and here it is put to every rule.",
)
_SOFTNESS = Claim(
    "Softness has no influence on the asymptotic error",
    "there is no influence of the hyperparameter on the asymptotic generalization error",
    "The errors for all values of softness lie within 0.1 points of each other.",
)
_FINITE_TIME = Claim(
    "With finite training time, a larger softness gives a larger error",
    "in practice (with finite training time), larger softness values tend to lead to larger generalization error",
    "At the last time, the error rises by at least 0.1 points from the smallest softness to the largest. A curve that "
    "falls and then rises is judged on either side of its lowest point.",
)
_PHI = Claim(
    "Replacing the logistic function by Phi does not affect the error",
    "The generalization error (the parameter of main interest), however, is not affected",
    "For every scenario and prior, the two asymptotic errors lie within 0.1 points of each other.",
)
_UNSTABLE = Claim(
    "LVQ2.1 is unstable",
    "LVQ2.1 showed severe stability issues",
    "In the equations, its error falls and then rises again by at least 1 point. The interval runs from the rise by "
    "the last time to that in the end. The paper says this of its experiment, and here it is put to the model.",
)


def verdicts(results: Sequence[ScenarioResult], survey: Survey) -> list[Verdict]:
    """The first is the paper's main claim."""
    return [
        Verdict(_OPTIMAL, list(_near_the_optimum(results)), "the rule rslvq"),
        Verdict(_SIMULATIONS, list(_simulations(results, survey)), "runs, and a scenario with an eta above 0"),
        Verdict(_SOFTNESS, list(_over_softness(results)), "the rule rslvq, and two values of softness"),
        Verdict(_FINITE_TIME, list(_at_finite_time(results)), "the rule rslvq, and two values of softness"),
        Verdict(_PHI, list(_with_phi(results)), "the rules rslvq and rslvq_phi"),
        Verdict(_UNSTABLE, list(_rise_of_lvq21(results)), "the rule lvq21"),
    ]


def _rows_of(rows: Sequence[Row], rule: Rule) -> pd.DataFrame:
    return pd.DataFrame([row for row in rows if RULES[str(row["rule"])] is rule])


def _solved(value: float) -> Estimate:
    return Estimate(value, value - _SOLVER_ERROR, value + _SOLVER_ERROR)


def _in_both_limits(results: Sequence[ScenarioResult], gaps: pd.DataFrame, most: float, what: str) -> Iterator[Finding]:
    """`gaps` has a column for each limit."""
    for column, scope in _LIMITS.items():
        if column == "asymptote" and not any(result.scenario.eta for result in results):
            continue
        largest = float(gaps[column].max())
        if math.isnan(largest):
            yield Finding(scope, Outcome.INCONCLUSIVE, "The equations gave no asymptote.")
        else:
            yield Finding(scope, _solved(largest).within(most=most), f"{what} is {100 * largest:.2f} points.")


def _near_the_optimum(results: Sequence[ScenarioResult]) -> Iterator[Finding]:
    rows = _rows_of([row for result in results for row in result.priors], RSLVQ)
    if not rows.empty:
        excess = rows[list(_LIMITS)].sub(rows["best_linear_error"], axis=0).clip(lower=0)
        yield from _in_both_limits(results, excess, _CLOSE, "The largest excess")


def _with_phi(results: Sequence[ScenarioResult]) -> Iterator[Finding]:
    logistic, phi = (_rows_of([row for each in results for row in each.priors], rule) for rule in (RSLVQ, RSLVQ_PHI))
    if not logistic.empty and not phi.empty:
        logistic, phi = (rows.set_index(["scenario", "p_plus"])[list(_LIMITS)] for rows in (logistic, phi))
        yield from _in_both_limits(results, (logistic - phi).abs(), _UNAFFECTED, "The largest difference")


def _softness_scan(result: ScenarioResult) -> pd.DataFrame | None:
    """That of the first soft rule, which the figure shows."""
    if not result.softness:
        return None
    rows = _rows_of(result.softness, RULES[str(result.softness[0]["rule"])])
    return rows if rows["v_soft"].nunique() > 1 else None


def _over_softness(results: Sequence[ScenarioResult]) -> Iterator[Finding]:
    scans = [scan[list(_LIMITS)] for scan in map(_softness_scan, results) if scan is not None]
    if not scans:
        return
    ranges = pd.DataFrame([scan.max() - scan.min() for scan in scans])
    in_the_limit, *at_finite_eta = _in_both_limits(results, ranges, _UNAFFECTED, "The largest range")
    rescaling = (
        " This follows from a rescaling: in that limit, softness only stretches the gap between the prototypes, and "
        "leaves their border where it is. So it checks the solver, and is no new evidence."
    )
    yield Finding(in_the_limit.scope, in_the_limit.outcome, in_the_limit.evidence + rescaling)
    yield from at_finite_eta


def _at_finite_time(results: Sequence[ScenarioResult]) -> Iterator[Finding]:
    for result in results:
        if (scan := _softness_scan(result)) is None:
            continue
        first, best, last = scan.iloc[0], scan.iloc[scan["final_error"].argmin()], scan.iloc[-1]
        falls = _solved(first["final_error"] - best["final_error"]).within(least=_UNAFFECTED) is Outcome.HOLDS
        rises = _solved(last["final_error"] - best["final_error"]).within(least=_UNAFFECTED) is Outcome.HOLDS
        stretches = [("", first, last)]
        if falls and rises:
            stretches = [(f" below {best['v_soft']:g}", first, best), (f" above {best['v_soft']:g}", best, last)]
        for where, start, end in stretches:
            course = " to ".join(f"{100 * each['final_error']:.1f}% at {each['v_soft']:g}" for each in (start, end))
            outcome = _solved(end["final_error"] - start["final_error"]).within(least=_UNAFFECTED)
            yield Finding(f"in {result.name}{where}", outcome, f"The error goes from {course}.")


def _simulations(results: Sequence[ScenarioResult], survey: Survey) -> Iterator[Finding]:
    for rule in (RULES[name] for name in survey.rules):
        curves = [(result, _rows_of(result.curves, rule)) for result in results]
        gaps = [(_largest_gap(rows, survey.runs), result) for result, rows in curves if "simulation_error" in rows]
        if not gaps:
            continue
        refuting = [(gap, result) for gap, result in gaps if gap.within(most=_COINCIDE) is Outcome.FAILS]
        gap, result = max(refuting or gaps, key=lambda pair: pair[0].high)
        scope, evidence = f"for {rule.title}", f"The widest gap, in {result.name}, is {gap.in_words(' points')}."
        if refuting:
            scope += f" in {' and '.join(each.name for _, each in refuting)}"
            evidence += _known_cause(rule, result, survey.dimensions)
        yield Finding(scope, gap.within(most=_COINCIDE), evidence)


def _largest_gap(rows: pd.DataFrame, runs: int) -> Estimate:
    """Bonferroni's correction makes the interval hold for the whole curve."""
    gaps = (rows["simulation_error"] - rows["error"]).abs()
    reaches = stdtrit(runs - 1, 1 - 0.025 / len(rows)) * rows["simulation_se"]
    return Estimate(gaps.max(), max((gaps - reaches).max(), 0), (gaps + reaches).max())


def _known_cause(rule: Rule, result: ScenarioResult, dimensions: int) -> str:
    """Effects of a finite number of dimensions."""
    scenario = result.scenario
    if rule.linear and scenario.p_plus == 0.5:
        return f" At equal priors, a chance imbalance of labels drives it away in {dimensions} dimensions."
    if rule.soft and scenario.eta / scenario.v_soft > dimensions / 50:
        return f" Steps of eta / v_soft = {scenario.eta / scenario.v_soft:g} are large for {dimensions} dimensions."
    return ""


def _rise_of_lvq21(results: Sequence[ScenarioResult]) -> Iterator[Finding]:
    for result in results:
        curve, priors = _rows_of(result.curves, LVQ21), _rows_of(result.priors, LVQ21)
        if curve.empty:
            continue
        least, last = curve["error"].min(), curve["error"].iloc[-1]
        end = priors.loc[priors["p_plus"] == result.scenario.p_plus, "asymptote"].item()
        rise = Estimate(last - least, last - least, float(np.fmax(last, end)) - least)
        evidence = f"Its error is {100 * least:.1f}% at best, {100 * last:.1f}% at the last time, "
        evidence += f"and {100 * end:.1f}% in the end."
        if "simulation_error" in curve and curve["simulation_error"].iloc[-1] > last + _COINCIDE:
            evidence += f" But its simulations rise to {100 * curve['simulation_error'].iloc[-1]:.1f}%."
            yield Finding(f"in {result.name}", Outcome.INCONCLUSIVE, evidence)
        else:
            yield Finding(f"in {result.name}", rise.within(least=_CLOSE), evidence)
