"""Whether the claims of de Vries & Biehl's section 3 hold in this run."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from lvqflow.report.html import Verdict

Result = Mapping[str, Any]
_LIMITS = ["asymptote", "asymptote_small_eta"]


def verdicts(results: Sequence[Result], dimensions: int) -> Iterator[Verdict]:
    curves, softness, priors = (
        pd.concat([result[table] for result in results]) for table in ("curves", "softness", "priors")
    )
    yield _simulations_agree(results, dimensions)

    spread = (
        softness.groupby(["scenario", "rule"])[_LIMITS].agg(lambda errors: errors.max() - errors.min())
        if len(softness)
        else softness
    )
    scanned = len(softness) and softness["v_soft"].nunique() > 1
    yield _small(
        "Softness does not affect the asymptotic error",
        spread if scanned else spread[:0],
        0.001,
        "Largest range over softness",
    )

    by_rule = {rule: rows.set_index(["scenario", "p_plus"]) for rule, rows in priors.groupby("rule")}
    soft, phi, nothing = by_rule.get("rslvq"), by_rule.get("rslvq_phi"), priors[:0]
    excess = nothing if soft is None else soft[_LIMITS].sub(soft["best_linear_error"], axis=0)
    yield _small("RSLVQ is close to optimal", excess, 0.01, "Largest excess over the best linear error")
    gap = nothing if soft is None or phi is None else (soft[_LIMITS] - phi[_LIMITS]).abs()
    yield _small(
        "Replacing the logistic by Phi leaves the error unaffected", gap, 0.001, "Largest difference of the asymptotes"
    )

    claim = "At finite time, a large softness raises the error again"
    if scanned:
        finals = softness.groupby(["scenario", "rule"])["final_error"]
        rise = finals.last() - finals.min()
        risen = int((rise.groupby("scenario").min() > 0.001).sum())
        yield Verdict(
            claim,
            True if risen == len(results) else risen > 0 and f"in {risen} of {len(results)} scenarios",
            f"The largest softness is {rise.min():.4f} to {rise.max():.4f} above the best.",
        )
    else:
        yield Verdict(claim, None, "Needs RSLVQ and two values of softness.")
    yield _lvq21_diverges(results, curves)


def _small(claim: str, values: pd.DataFrame, bound: float, what: str) -> Verdict:
    claim += f" (within {bound})"
    if values.empty:
        return Verdict(claim, None, "The rules or values that it needs were not run.")
    finite, limit = values[_LIMITS].max()
    holds = True if finite <= bound else "only as eta goes to 0" if limit <= bound else False
    return Verdict(claim, holds, f"{what}: {finite:.4f} at the scenarios' eta, and {limit:.4f} as eta goes to 0.")


def _simulations_agree(results: Sequence[Result], dimensions: int) -> Verdict:
    claim, inside, left_out = f"Simulations with N = {dimensions} match the equations", [], 0
    for result in results:
        rows, scenario = result["curves"], result["scenario"]
        if "simulation_error" in rows:
            # Known effects of finite N: chance imbalance drives LVQ2.1 away, and large RSLVQ steps are biased.
            drifting = (
                (rows["rule"] == "lvq21")
                & (scenario["p_plus"] == 0.5)
                & (scenario["eta"] * rows["alpha"] > dimensions / 200)
            )
            coarse = rows["rule"].str.startswith("rslvq") & (scenario["eta"] / scenario["v_soft"] > dimensions / 50)
            rows, left_out = rows[~(drifting | coarse)], left_out + int((drifting | coarse).sum())
            inside += (
                (rows["simulation_error"] - rows["error"]).abs() <= 4 * rows["simulation_se"] + 0.25 / dimensions
            ).tolist()
    if not inside:
        return Verdict(claim, None, "No comparable simulation was run.")
    evidence = f"{sum(inside)} of {len(inside)} means lie within 4 standard errors + 0.25/N."
    exceptions = f" Left out: {left_out} points of LVQ2.1 at equal priors or of large RSLVQ steps."
    return Verdict(claim, all(inside), evidence + exceptions * bool(left_out))


def _lvq21_diverges(results: Sequence[Result], curves: pd.DataFrame) -> Verdict:
    claim, findings, growing = "LVQ2.1 diverges for unequal priors", [], []
    for scenario in (result["scenario"] for result in results if result["scenario"]["p_plus"] != 0.5):
        rows = curves[(curves["scenario"] == scenario["name"]) & (curves["rule"] == "lvq21")]
        if len(rows):
            best, last = rows.iloc[rows["error"].argmin()], rows.iloc[-1]
            length = "past 1000" if last["diverged"] else f"to {max(last['Q_pp'], last['Q_mm']) ** 0.5:.3g}"
            growing.append(bool(last["diverged"] or last["error"] > best["error"]))
            findings.append(
                f"{scenario['name']}: a prototype's length grows {length}, and the error goes from {best['error']:.3f} "
                f"at time {best['alpha']:g} to {last['error']:.3f}."
            )
    if not findings:
        return Verdict(claim, None, "Needs LVQ2.1 and a scenario with unequal priors.")
    return Verdict(
        claim, True if all(growing) else None, " ".join(findings) + " A longer run would tell." * (not all(growing))
    )
