"""Each verdict on the theory, in scenarios for which it has to hold, to fail, and to stay open."""

from dataclasses import replace

import pytest

from lvqflow.config.resolve import resolve
from lvqflow.report.theory import theory_section
from lvqflow.storage import work_files
from lvqflow.theory.claims import findings_beyond_the_paper, verdicts
from lvqflow.theory.settings import ScenarioResult
from lvqflow.workflow.theory import run_scenario

HOLDS, FAILS, OPEN = "holds", "does not hold", "inconclusive"
CLAIMS = ["optimal", "simulations", "softness", "finite time", "phi"]


def solved(scenario, rules, **survey):
    config = {"points": 10, "runs": 0, "priors": [], "softness": [], "rules": rules, "scenarios": {"S": scenario}}
    study = resolve({"theory": config | survey}).theory
    run_scenario("scenario.h5", "S", study.scenarios["S"], study.survey(), 0)
    return work_files.read("scenario.h5", ScenarioResult), study.survey()


def judged(result, survey):
    return dict(zip(CLAIMS, verdicts([result], survey), strict=True))


UNEQUAL_VARIANCES = {"eta": 0, "separation": 0.5, "v_minus": 9}


@pytest.mark.parametrize(
    ("claim", "scenario", "rules", "survey", "expected"),
    [
        ("optimal", {"eta": 0}, ["rslvq"], {}, HOLDS),
        ("optimal", {}, ["rslvq"], {}, HOLDS),  # though it is 6 points worse at the scenario's own eta
        ("optimal", UNEQUAL_VARIANCES, ["rslvq"], {}, FAILS),
        ("simulations", {}, ["rslvq", "lvq21"], {"runs": 40, "points": 1}, HOLDS),  # though LVQ2.1 runs away
        ("simulations", {}, ["rslvq"], {"runs": 3, "alpha": 2, "points": 2}, OPEN),
        ("simulations", {"eta": 10}, ["rslvq"], {"runs": 30, "alpha": 2, "points": 2}, OPEN),
        ("simulations", {"eta": 0.04}, ["rslvq"], {"runs": 30, "dimensions": 4, "points": 2}, OPEN),
        ("softness", {}, ["rslvq"], {"softness": [0.5, 2]}, HOLDS),
        ("finite time", {"p_plus": 0.7}, ["rslvq"], {"softness": [0.1, 3, 30]}, HOLDS),
        ("finite time", {"p_plus": 0.7}, ["rslvq"], {"softness": [0.1, 0.5]}, OPEN),  # both have converged
        ("phi", {}, ["rslvq", "rslvq_phi"], {}, HOLDS),
    ],
)
def test_verdicts_follow_the_run(claim, scenario, rules, survey, expected):
    assert judged(*solved(scenario, rules, **survey))[claim].wording == expected


def test_what_was_not_run_is_not_judged():
    for verdict in judged(*solved({}, ["lvq1"])).values():
        assert (verdict.wording, verdict.findings) == (OPEN, [])


@pytest.mark.parametrize(
    ("claim", "table", "column"),
    [
        ("simulations", "curves", "simulation_error"),
        ("softness", "softness", "asymptote_small_eta"),
        ("finite time", "softness", "asymptote"),
        ("phi", "priors", "asymptote_small_eta"),
    ],
)
def test_each_fails_on_figures_that_contradict_it(claim, table, column):
    result, survey = solved({}, ["rslvq", "rslvq_phi"], softness=[0.5, 2], runs=10, alpha=2, points=1)
    wrong = [row | {column: 0.7 + number / 20} for number, row in enumerate(getattr(result, table))]
    assert judged(replace(result, **{table: wrong}), survey)[claim].outcome.value == FAILS


def test_a_large_eta_and_other_rules_are_shown_beside_the_papers_case():
    """At eta 0.5 RSLVQ ends at 30.2%, and the best plane has 24.0%."""
    result, survey = solved({}, ["rslvq", "lfm", "lvq21"], runs=30, points=2)
    beyond = findings_beyond_the_paper([result], survey)
    finite_eta, simulations, _ = map(" ".join, beyond.values())
    assert "6.20 points" in finite_eta
    assert ("imbalance" in simulations, "RSLVQ" in simulations) == (True, False)
    [table] = theory_section([result], survey, verdicts([result], survey), beyond).tables
    assert table.rows[:2] == [["RSLVQ", "24.0", "30.2"], ["LFM", "n/a", "32.6"]]
