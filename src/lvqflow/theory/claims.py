"""Whether the claims of de Vries & Biehl's section 3 hold in a run, and what it finds where they make none."""

import math
from collections.abc import Iterator, Sequence

import pandas as pd
from scipy.special import stdtrit

from lvqflow.core.verdict import Claim, Estimate, Finding, Outcome, Verdict
from lvqflow.theory.settings import LVQ21, RSLVQ, RSLVQ_PHI, RULES, AnalysedRule, Row, Scenario, ScenarioResult, Survey

_SOLVER_ERROR = 2e-5  # the equations have no sampling error, so this is their interval
_UNAFFECTED, _CLOSE, _COINCIDE = 0.001, 0.01, 0.02
_RESCALING = (
    " This follows from a rescaling: in that limit, softness only stretches the gap between the prototypes, and "
    "leaves their border where it is. So it checks the solver, and is no new evidence."
)
_OPTIMAL = Claim(
    "RSLVQ is very close to optimal",
    "In simulations within a controlled environment RSLVQ performed very close to optimal",
    "As eta goes to 0, its asymptotic error is at most 1 point above the best linear error, for every scenario and "
    "prior.",
)
_SIMULATIONS = Claim(
    "Simulations of RSLVQ coincide with the equations",
    "We compared the analytical results with simulations and found that they coincide",
    "With small steps in at least 100 dimensions, the simulations' mean error is within 2 points of the equations' at "
    "every time. The intervals hold for all times of a curve at once.",
)
_SOFTNESS = Claim(
    "Softness has no influence on the asymptotic error",
    "there is no influence of the hyperparameter on the asymptotic generalization error",
    "As eta goes to 0, the errors for all values of softness lie within 0.1 points of each other.",
)
_FINITE_TIME = Claim(
    "With finite training time, a large softness leaves the error above its asymptote",
    "in practice (with finite training time), larger softness values tend to lead to larger generalization error",
    "At the largest softness, the error at the last time lies at least 0.1 points above the asymptote. A scenario "
    "that has converged even there is left out.",
    second_quote="the system had, because of finite training time, not converged fully for large softness settings",
)
_PHI = Claim(
    "Replacing the logistic function by Phi does not affect the error",
    "The generalization error (the parameter of main interest), however, is not affected",
    "As eta goes to 0, the two asymptotic errors lie within 0.1 points of each other, for every scenario and prior.",
)
_CLEAR_GAP = 0.02

IN_THE_LIMIT, AT_OWN_ETA = "asymptote_small_eta", "asymptote"  # the columns of the two asymptotes
_PAPERS_DIMENSIONS = 100
_SMALL_STEP = 0.02  # of the way to an example


def verdicts(results: Sequence[ScenarioResult], survey: Survey) -> list[Verdict]:
    """The first is the paper's main claim."""
    excess, of_softness, of_phi = (
        measure(results, IN_THE_LIMIT)
        for measure in (largest_excess, largest_effect_of_softness, largest_effect_of_phi)
    )
    small_steps = "runs of rslvq in 100 dimensions or more, with eta / v_soft above 0 and at most a fiftieth of those"
    scan = "the rule rslvq, and two values of softness"
    return [
        Verdict(_OPTIMAL, _at_most(excess, _CLOSE, "excess"), "the rule rslvq"),
        Verdict(_SIMULATIONS, list(_simulations(results, survey)), small_steps),
        Verdict(_SOFTNESS, _at_most(of_softness, _UNAFFECTED, "range", _RESCALING), scan),
        Verdict(_FINITE_TIME, list(_at_finite_time(results)), f"{scan}, of which one is too large to converge in time"),
        Verdict(_PHI, _at_most(of_phi, _UNAFFECTED, "difference"), "the rules rslvq and rslvq_phi"),
    ]


def _solved(value: float) -> Estimate:
    return Estimate(value, value - _SOLVER_ERROR, value + _SOLVER_ERROR)


def _at_most(largest: float | None, bound: float, what: str, remark: str = "") -> list[Finding]:
    if largest is None:
        return []
    if math.isnan(largest):
        return [Finding("", Outcome.INCONCLUSIVE, "The equations gave no asymptote.")]
    evidence = f"The largest {what} is {100 * largest:.2f} points.{remark}"
    return [Finding("", _solved(largest).within(most=bound), evidence)]


def _at_finite_time(results: Sequence[ScenarioResult]) -> Iterator[Finding]:
    for result in results:
        if (scan := softness_scan(result)) is None:
            continue
        softest = scan.iloc[-1]
        last, asymptote = softest["final_error"], softest[AT_OWN_ETA]
        if abs(last - asymptote) >= _UNAFFECTED:
            evidence = (
                f"At a softness of {softest['v_soft']:g}, the error is {last:.1%} at the last time, and "
                f"{asymptote:.1%} in the end."
            )
            yield Finding(f"in {result.name}", _solved(last - asymptote).within(least=_UNAFFECTED), evidence)


def _simulations(results: Sequence[ScenarioResult], survey: Survey) -> Iterator[Finding]:
    for rule in (RULES[name] for name in survey.rules):
        found = {
            result.name: gap
            for result in results
            if simulated_as_in_the_paper(rule, result.scenario, survey)
            and (gap := simulation_gap(result, rule, survey.runs))
        }
        if not found:
            continue
        refuting = [name for name, gap in found.items() if gap.within(most=_COINCIDE) is Outcome.FAILS]
        widest = max(refuting or found, key=lambda name: found[name].high)
        scope = f"for {rule.title} in {' and '.join(refuting)}" if refuting else f"for {rule.title}"
        evidence = f"The widest gap, in {widest}, is {found[widest].in_words(' points')}."
        yield Finding(scope, found[widest].within(most=_COINCIDE), evidence)


def findings_beyond_the_paper(results: Sequence[ScenarioResult], survey: Survey) -> dict[str, list[str]]:
    """Sentences, by topic."""
    topics = {
        "RSLVQ at a finite eta": list(_at_finite_eta([result for result in results if result.scenario.eta])),
        "Other simulations against the equations": list(_other_simulations(results, survey)),
        "LVQ2.1, which the paper found unstable on faces": list(_course_of_lvq21(results)),
    }
    return {topic: sentences for topic, sentences in topics.items() if sentences}


def _at_finite_eta(results: Sequence[ScenarioResult]) -> Iterator[str]:
    for measure, sentence in (
        (largest_excess, "Its asymptotic error lies up to {} points above the best linear error."),
        (largest_effect_of_softness, "Softness changes it by up to {} points, as it depends on eta / softness²."),
        (largest_effect_of_phi, "Replacing the logistic function by Phi changes it by up to {} points."),
    ):
        largest = measure(results, AT_OWN_ETA)
        if largest is not None and not math.isnan(largest):
            yield sentence.format(f"{100 * largest:.2f}")


def _other_simulations(results: Sequence[ScenarioResult], survey: Survey) -> Iterator[str]:
    for rule in (RULES[name] for name in survey.rules):
        found = [
            (gap, result)
            for result in results
            if not simulated_as_in_the_paper(rule, result.scenario, survey)
            and (gap := simulation_gap(result, rule, survey.runs))
        ]
        if not found:
            continue
        gap, result = max(found, key=lambda pair: pair[0].value)
        sentence = f"For {rule.title}, the widest gap is {gap.in_words(' points')}, in {result.name}."
        if gap.low > _CLEAR_GAP and rule.linear and result.scenario.p_plus == 0.5:
            sentence += (
                f" At equal priors, a chance imbalance of labels drives it away in {survey.dimensions} dimensions."
            )
        elif gap.low > _CLEAR_GAP and rule.soft:
            sentence += f" Its steps are large, or {survey.dimensions} dimensions too few."
        yield sentence


def _course_of_lvq21(results: Sequence[ScenarioResult]) -> Iterator[str]:
    for result in results:
        curve, priors = rows_of(result.curves, LVQ21), rows_of(result.priors, LVQ21)
        if curve.empty:
            continue
        end = priors.loc[priors["p_plus"] == result.scenario.p_plus, AT_OWN_ETA].item()
        least, last = min(curve["error"].min(), end), curve["error"].iloc[-1]
        sentence = f"In {result.name}, its error is {least:.1%} at best, {last:.1%} at the last time, "
        sentence += f"and {end:.1%} in the end."
        if "simulation_error" in curve and curve["simulation_error"].iloc[-1] > last + _CLEAR_GAP:
            sentence += f" Its simulations have risen to {curve['simulation_error'].iloc[-1]:.1%} by the last time."
        yield sentence


def rows_of(rows: Sequence[Row], rule: AnalysedRule) -> pd.DataFrame:
    return pd.DataFrame([row for row in rows if RULES[str(row["rule"])] is rule])


def largest_excess(results: Sequence[ScenarioResult], column: str) -> float | None:
    """Of RSLVQ's asymptote over the best linear error, at any prior. None if RSLVQ was not run."""
    rows = rows_of([row for result in results for row in result.priors], RSLVQ)
    return None if rows.empty else float((rows[column] - rows["best_linear_error"]).clip(lower=0).max())


def largest_effect_of_phi(results: Sequence[ScenarioResult], column: str) -> float | None:
    logistic, phi = (rows_of([row for each in results for row in each.priors], rule) for rule in (RSLVQ, RSLVQ_PHI))
    return None if logistic.empty or phi.empty else float((logistic[column] - phi[column]).abs().max())


def largest_effect_of_softness(results: Sequence[ScenarioResult], column: str) -> float | None:
    scans = [scan[column] for scan in map(softness_scan, results) if scan is not None]
    return float(pd.Series([scan.max() - scan.min() for scan in scans]).max()) if scans else None


def softness_scan(result: ScenarioResult) -> pd.DataFrame | None:
    """That of the first soft rule, which the figure shows."""
    if not result.softness:
        return None
    rows = rows_of(result.softness, RULES[str(result.softness[0]["rule"])])
    return rows if rows["v_soft"].nunique() > 1 else None


def simulation_gap(result: ScenarioResult, rule: AnalysedRule, runs: int) -> Estimate | None:
    """The widest between simulations and equations. Bonferroni's correction makes its interval hold for the curve."""
    rows = rows_of(result.curves, rule)
    if "simulation_error" not in rows:
        return None
    gaps = (rows["simulation_error"] - rows["error"]).abs()
    reaches = stdtrit(runs - 1, 1 - 0.025 / len(rows)) * rows["simulation_se"]
    return Estimate(gaps.max(), (gaps - reaches).max(), (gaps + reaches).max()).cut_to(0, 1)


def simulated_as_in_the_paper(rule: AnalysedRule, scenario: Scenario, survey: Survey) -> bool:
    """The limit of a small eta cannot be simulated, so small steps stand for it."""
    step = scenario.eta / (scenario.v_soft * survey.dimensions)
    return rule.soft and survey.dimensions >= _PAPERS_DIMENSIONS and step <= _SMALL_STEP
