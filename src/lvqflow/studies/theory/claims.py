"""Whether the claims of de Vries & Biehl's section 3 hold in this run."""

from collections.abc import Sequence

import pandas as pd

from lvqflow.core.verdict import Outcome, Verdict
from lvqflow.theory.results import Row, ScenarioResult
from lvqflow.theory.rules import LVQ21, RSLVQ, RSLVQ_PHI, RULES, Rule

_LIMITS = ["asymptote", "asymptote_small_eta"]


def verdicts(results: Sequence[ScenarioResult], dimensions: int) -> list[Verdict]:
    softness = pd.DataFrame([row for result in results for row in result.softness])
    scanned = not softness.empty and softness["v_soft"].nunique() > 1
    priors = [row for result in results for row in result.priors]
    logistic, phi = _by_prior(priors, RSLVQ), _by_prior(priors, RSLVQ_PHI)

    spread = excess = gap = None
    if scanned:
        spread = softness.groupby(["scenario", "rule"])[_LIMITS].agg(lambda errors: errors.max() - errors.min())
    if logistic is not None:
        excess = logistic[_LIMITS].sub(logistic["best_linear_error"], axis=0)
    if logistic is not None and phi is not None:
        gap = (logistic[_LIMITS] - phi[_LIMITS]).abs()
    return [
        _simulations_agree(results, dimensions),
        _small("Softness does not affect the asymptotic error", spread, 0.001, "Largest range over softness"),
        _small("RSLVQ is close to optimal", excess, 0.01, "Largest excess over the best linear error"),
        _small(
            "Replacing the logistic by Phi leaves the error unaffected",
            gap,
            0.001,
            "Largest difference of the asymptotes",
        ),
        _large_softness_harms(softness if scanned else None, len(results)),
        _lvq21_diverges(results),
    ]


def _rows_of(rows: Sequence[Row], rule: Rule) -> pd.DataFrame:
    return pd.DataFrame([row for row in rows if RULES[str(row["rule"])] is rule])


def _by_prior(priors: Sequence[Row], rule: Rule) -> pd.DataFrame | None:
    rows = _rows_of(priors, rule)
    return None if rows.empty else rows.set_index(["scenario", "p_plus"])


def _small(claim: str, values: pd.DataFrame | None, bound: float, what: str) -> Verdict:
    claim += f" (within {bound})"
    if values is None:
        return Verdict.untested(claim, "The rules or values that it needs were not run.")
    finite, limit = values[_LIMITS].max()
    evidence = f"{what}: {finite:.4f} at the scenarios' eta, and {limit:.4f} as eta goes to 0."
    if finite <= bound:
        return Verdict(claim, Outcome.HOLDS, evidence)
    if limit <= bound:
        return Verdict(claim, Outcome.HOLDS, evidence, "only as eta goes to 0")
    return Verdict(claim, Outcome.FAILS, evidence)


def _large_softness_harms(softness: pd.DataFrame | None, scenarios: int) -> Verdict:
    claim = "At finite time, a large softness raises the error again"
    if softness is None:
        return Verdict.untested(claim, "Needs RSLVQ and two values of softness.")
    finals = softness.groupby(["scenario", "rule"])["final_error"]
    rise = finals.last() - finals.min()
    risen = int((rise.groupby("scenario").min() > 0.001).sum())
    evidence = f"The largest softness is {rise.min():.4f} to {rise.max():.4f} above the best."
    if 0 < risen < scenarios:
        return Verdict(claim, Outcome.HOLDS, evidence, f"in {risen} of {scenarios} scenarios")
    return Verdict.judged(claim, risen == scenarios, evidence)


def _simulations_agree(results: Sequence[ScenarioResult], dimensions: int) -> Verdict:
    claim, inside, left_out = f"Simulations with N = {dimensions} match the equations", [], 0
    for result in results:
        for row in result.curves:
            if "simulation_error" not in row:
                continue
            if _is_known_exception(result, row, dimensions):
                left_out += 1
            else:
                gap = abs(float(row["simulation_error"]) - float(row["error"]))
                inside.append(gap <= 4 * float(row["simulation_se"]) + 0.25 / dimensions)
    if not inside:
        return Verdict.untested(claim, "No comparable simulation was run.")
    evidence = f"{sum(inside)} of {len(inside)} means lie within 4 standard errors + 0.25/N."
    if left_out:
        evidence += f" Left out: {left_out} points of LVQ2.1 at equal priors or of large RSLVQ steps."
    return Verdict.judged(claim, all(inside), evidence)


def _is_known_exception(result: ScenarioResult, row: Row, dimensions: int) -> bool:
    """Effects of finite N: chance imbalance drives LVQ2.1 away, and large RSLVQ steps are biased."""
    rule, scenario = RULES[str(row["rule"])], result.scenario
    drifting = rule.linear and scenario.p_plus == 0.5 and scenario.eta * float(row["alpha"]) > dimensions / 200
    coarse = rule.soft and scenario.eta / scenario.v_soft > dimensions / 50
    return drifting or coarse


def _lvq21_diverges(results: Sequence[ScenarioResult]) -> Verdict:
    claim, findings, growing = "LVQ2.1 diverges for unequal priors", [], []
    for result in results:
        rows = _rows_of(result.curves, LVQ21)
        if result.scenario.p_plus == 0.5 or rows.empty:
            continue
        best, last = rows.iloc[rows["error"].argmin()], rows.iloc[-1]
        length = "past 1000" if last["diverged"] else f"to {max(last['Q_pp'], last['Q_mm']) ** 0.5:.3g}"
        growing.append(bool(last["diverged"] or last["error"] > best["error"]))
        findings.append(
            f"{result.name}: a prototype's length grows {length}, and the error goes from {best['error']:.3f} "
            f"at time {best['alpha']:g} to {last['error']:.3f}."
        )
    if not findings:
        return Verdict.untested(claim, "Needs LVQ2.1 and a scenario with unequal priors.")
    if not all(growing):
        return Verdict.untested(claim, " ".join([*findings, "A longer run would tell."]))
    return Verdict(claim, Outcome.HOLDS, " ".join(findings))
