"""Each verdict on the theory, in scenarios for which it has to hold, to fail, and to stay open."""

from dataclasses import replace

import pytest

from lvqflow.config.resolve import resolve
from lvqflow.store import work_files
from lvqflow.studies.theory.claims import verdicts
from lvqflow.studies.theory.scenario import run_scenario
from lvqflow.theory.results import ScenarioResult

HOLDS, FAILS, OPEN = "holds", "does not hold", "inconclusive"
ONLY_IN_THE_LIMIT = "does not hold at the scenarios' eta; holds as eta goes to 0"
CLAIMS = ["optimal", "simulations", "softness", "finite time", "phi", "unstable"]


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
        ("optimal", {}, ["rslvq"], {}, ONLY_IN_THE_LIMIT),
        ("optimal", UNEQUAL_VARIANCES, ["rslvq"], {}, FAILS),
        ("simulations", {}, ["lvq1"], {"runs": 60, "alpha": 10, "points": 2}, HOLDS),
        ("simulations", {}, ["lvq1"], {"runs": 3, "alpha": 2, "points": 2}, OPEN),
        (
            "simulations",
            {},
            ["lvq1", "lvq21"],
            {"runs": 30, "points": 2},
            "does not hold for LVQ2.1 in S; holds for LVQ1",
        ),
        ("softness", {"eta": 0}, ["rslvq"], {"softness": [0.5, 2]}, HOLDS),
        ("softness", {}, ["rslvq"], {"softness": [0.5, 2]}, ONLY_IN_THE_LIMIT),
        ("finite time", {"p_plus": 0.7}, ["rslvq"], {"softness": [3, 30]}, HOLDS),
        ("finite time", {"p_plus": 0.7}, ["rslvq"], {"softness": [0.5, 3]}, FAILS),
        (
            "finite time",
            {"p_plus": 0.7},
            ["rslvq"],
            {"softness": [1, 3, 30]},
            f"{FAILS} in S below 3; holds in S above 3",
        ),
        ("phi", {"eta": 0}, ["rslvq", "rslvq_phi"], {}, HOLDS),
        ("phi", {}, ["rslvq", "rslvq_phi"], {}, ONLY_IN_THE_LIMIT),
        ("unstable", {"p_plus": 0.7}, ["lvq21"], {}, HOLDS),
        ("unstable", {}, ["lvq21"], {}, FAILS),
        ("unstable", {"p_plus": 0.7}, ["lvq21"], {"alpha": 2}, OPEN),
        ("unstable", {}, ["lvq21"], {"runs": 30, "points": 2}, OPEN),  # its simulations do run away
    ],
)
def test_verdicts_follow_the_run(claim, scenario, rules, survey, expected):
    assert judged(*solved(scenario, rules, **survey))[claim].wording == expected


def test_what_was_not_run_is_not_judged():
    for verdict in judged(*solved({}, ["lvq1"])).values():
        assert (verdict.wording, verdict.findings) == (OPEN, [])


def test_softness_in_the_limit_is_called_a_rescaling_and_would_fail_with_a_wrong_solver():
    result, survey = solved({"eta": 0}, ["rslvq"], softness=[0.5, 2])
    assert "follows from a rescaling" in judged(result, survey)["softness"].findings[0].evidence
    wrong = [row | {"asymptote_small_eta": row["v_soft"] / 10} for row in result.softness]
    assert judged(replace(result, softness=wrong), survey)["softness"].wording == FAILS
