"""What the verdicts and the findings beyond the paper measure in the scenarios' results."""

from collections.abc import Sequence

import pandas as pd
from scipy.special import stdtrit

from lvqflow.core.verdict import Estimate
from lvqflow.theory.results import Row, ScenarioResult
from lvqflow.theory.rules import RSLVQ, RSLVQ_PHI, RULES, Rule
from lvqflow.theory.settings import Scenario, Survey

IN_THE_LIMIT, AT_OWN_ETA = "asymptote_small_eta", "asymptote"  # the columns of the two asymptotes
_PAPERS_DIMENSIONS = 100
_SMALL_STEP = 0.02  # of the way to an example


def rows_of(rows: Sequence[Row], rule: Rule) -> pd.DataFrame:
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


def simulation_gap(result: ScenarioResult, rule: Rule, runs: int) -> Estimate | None:
    """The widest between simulations and equations. Bonferroni's correction makes its interval hold for the curve."""
    rows = rows_of(result.curves, rule)
    if "simulation_error" not in rows:
        return None
    gaps = (rows["simulation_error"] - rows["error"]).abs()
    reaches = stdtrit(runs - 1, 1 - 0.025 / len(rows)) * rows["simulation_se"]
    return Estimate(gaps.max(), (gaps - reaches).max(), (gaps + reaches).max()).cut_to(0, 1)


def simulated_as_in_the_paper(rule: Rule, scenario: Scenario, survey: Survey) -> bool:
    """The limit of a small eta cannot be simulated, so small steps stand for it."""
    step = scenario.eta / (scenario.v_soft * survey.dimensions)
    return rule.soft and survey.dimensions >= _PAPERS_DIMENSIONS and step <= _SMALL_STEP
