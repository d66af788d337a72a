import re

import numpy as np
import pytest

from lvqflow.config.resolve import resolve
from lvqflow.core.verdict import Outcome
from lvqflow.evaluation.stream_scores import GroupSummary
from lvqflow.extractors.colour_parts import ColourAndParts
from lvqflow.extractors.object_table import Detectors
from lvqflow.lifelong import LEARNERS
from lvqflow.report.html import Section
from lvqflow.store import work_files
from lvqflow.studies.lifelong.claims import scaling_note, verdicts
from lvqflow.studies.theory.scenario import run_scenario
from lvqflow.studies.theory.section import write_section

HOLDS = {Outcome.HOLDS: True, Outcome.FAILS: False, Outcome.UNTESTED: None}


def theory_verdicts(**config):
    study = resolve({"theory": {"points": 10, "runs": 0, "priors": [], "softness": [0.5, 2, 30]} | config}).theory
    [(name, scenario)] = study.scenarios.items()
    run_scenario("scenario.h5", name, scenario, study.survey(), 0)
    write_section(["scenario.h5"], "section.h5", [name], study.survey())
    html = work_files.read("section.h5", Section).html
    return [text.removeprefix("holds ") for text in re.findall(r'class="verdict[^>]*>([^<]+)', html)]


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        (
            {"scenarios": {"B": {"p_plus": 0.7}}, "runs": 30},
            ["holds", *["only as eta goes to 0"] * 3, "holds", "holds"],
        ),
        (
            {"scenarios": {"<limit>": {"eta": 0}}, "rules": ["rslvq"], "runs": 30},
            ["not tested", "holds", "holds", "not tested", "does not hold", "not tested"],
        ),
        ({"scenarios": {"A": {}}, "rules": ["lvq1"], "softness": []}, ["not tested"] * 6),
    ],
)
def test_theory_verdicts_follow_the_run(config, expected):
    assert theory_verdicts(**config) == expected


def test_lifelong_verdicts_follow_the_figures():
    columns = "learner group balanced_accuracy_mean features_per_category nodes train_seconds forgetting"
    rows = [
        ("mine", "colour", 0.9, 3, 100, 1, 0),
        ("mine", "shape", 0.6, 40, 100, 1, 0),
        ("clvq_star", "colour", 0.6, 716, 200, 10, 0),
        ("clvq_star", "shape", 0.8, 716, 200, 10, 0),
        ("slp", "colour", 0.7, 716, 0, 2, 0.01),
        ("slp", "shape", 0.7, 716, 0, 2, 0.04),
    ]
    summary = [GroupSummary(**dict(zip(columns.split(), row, strict=True)), balanced_accuracy_sd=0) for row in rows]
    learners = [LEARNERS.read(entry) for entry in ({"name": "mine", "preset": "clvq"}, "clvq_star", "slp")]
    assert [HOLDS[v.outcome] for v in verdicts(summary, learners, 716)] == [True, False, False, True, False, True, True]
    assert [HOLDS[v.outcome] for v in verdicts(summary[:2], learners[:1], 1000)] == [None, None, True, *[None] * 4]


def test_the_verdicts_name_their_scaling():
    detectors = Detectors(ColourAndParts(colour_bins=1), np.empty((2, 128)), thresholds=np.zeros(2))
    X = np.array([[1.0, 3, 4]])
    plain, scaled = LEARNERS.read("slp"), LEARNERS.read({"preset": "clvq_star", "scale_blocks": True})
    note = scaling_note([plain, scaled], X, detectors)
    assert "25.0 for SLP (not rescaled), 1.0 for cLVQ* (scaled alike)" in note
    assert ("scale_blocks: true" in note, "scale_blocks: true" in scaling_note([scaled], X, detectors)) == (True, False)
