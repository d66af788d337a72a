"""What the theory study finds where de Vries & Biehl make no claim: at a finite eta, and for the other rules."""

import math
from collections.abc import Iterator, Sequence

from lvqflow.studies.theory import gaps
from lvqflow.theory.results import ScenarioResult
from lvqflow.theory.rules import LVQ21, RULES
from lvqflow.theory.settings import Survey

_CLEAR_GAP = 0.02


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
        (gaps.largest_excess, "Its asymptotic error lies up to {} points above the best linear error."),
        (gaps.largest_effect_of_softness, "Softness changes it by up to {} points, as it depends on eta / softness²."),
        (gaps.largest_effect_of_phi, "Replacing the logistic function by Phi changes it by up to {} points."),
    ):
        largest = measure(results, gaps.AT_OWN_ETA)
        if largest is not None and not math.isnan(largest):
            yield sentence.format(f"{100 * largest:.2f}")


def _other_simulations(results: Sequence[ScenarioResult], survey: Survey) -> Iterator[str]:
    for rule in (RULES[name] for name in survey.rules):
        found = [
            (gap, result)
            for result in results
            if not gaps.simulated_as_in_the_paper(rule, result.scenario, survey)
            and (gap := gaps.simulation_gap(result, rule, survey.runs))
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
        curve, priors = gaps.rows_of(result.curves, LVQ21), gaps.rows_of(result.priors, LVQ21)
        if curve.empty:
            continue
        end = priors.loc[priors["p_plus"] == result.scenario.p_plus, gaps.AT_OWN_ETA].item()
        least, last = min(curve["error"].min(), end), curve["error"].iloc[-1]
        sentence = f"In {result.name}, its error is {least:.1%} at best, {last:.1%} at the last time, "
        sentence += f"and {end:.1%} in the end."
        if "simulation_error" in curve and curve["simulation_error"].iloc[-1] > last + _CLEAR_GAP:
            sentence += f" Its simulations have risen to {curve['simulation_error'].iloc[-1]:.1%} by the last time."
        yield sentence
