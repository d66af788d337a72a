"""Whether the claims of de Vries & Biehl's section 3 hold under its conditions: for RSLVQ, as eta goes to 0."""

import math
from collections.abc import Iterator, Sequence

from lvqflow.core.verdict import Claim, Estimate, Finding, Outcome, Verdict
from lvqflow.studies.theory import gaps
from lvqflow.theory.results import ScenarioResult
from lvqflow.theory.rules import RULES
from lvqflow.theory.settings import Survey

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


def verdicts(results: Sequence[ScenarioResult], survey: Survey) -> list[Verdict]:
    """The first is the paper's main claim."""
    excess, of_softness, of_phi = (
        measure(results, gaps.IN_THE_LIMIT)
        for measure in (gaps.largest_excess, gaps.largest_effect_of_softness, gaps.largest_effect_of_phi)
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
        if (scan := gaps.softness_scan(result)) is None:
            continue
        softest = scan.iloc[-1]
        last, asymptote = softest["final_error"], softest[gaps.AT_OWN_ETA]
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
            if gaps.simulated_as_in_the_paper(rule, result.scenario, survey)
            and (gap := gaps.simulation_gap(result, rule, survey.runs))
        }
        if not found:
            continue
        refuting = [name for name, gap in found.items() if gap.within(most=_COINCIDE) is Outcome.FAILS]
        widest = max(refuting or found, key=lambda name: found[name].high)
        scope = f"for {rule.title} in {' and '.join(refuting)}" if refuting else f"for {rule.title}"
        evidence = f"The widest gap, in {widest}, is {found[widest].in_words(' points')}."
        yield Finding(scope, found[widest].within(most=_COINCIDE), evidence)
