"""Each verdict on life-long learning, on streams for which it has to hold, to fail, and to stay open."""

import re
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from lvqflow.evaluation.lifelong_claims import verdicts
from lvqflow.evaluation.metrics import over_orders
from lvqflow.evaluation.stream_scores import group_accuracy
from lvqflow.lifelong import LEARNERS
from lvqflow.report.content import tally
from tests.support.streams import GROUPS, Scores, accuracy_of, streams, view_rows

HOLDS, FAILS, OPEN = "holds", "does not hold", "inconclusive"
CLAIMS = ["high", "colour", "shape", "beats slp", "features", "nodes", "100 times", "a few times", "forgets"]


AS_PUBLISHED = {
    "clvq": Scores(0.95, 0.85, (10, 30), 100, (1, 1.02, 0.98)),
    "clvq_star": Scores(0.7, 0.89, seconds=(100, 104, 97)),
    "slp": Scores(0.8, 0.75),
}


def verdicts_on(objects=20, orders=3, groups=GROUPS, slp_settings=(), **changes):
    rows, runs = replace(view_rows(objects), groups=groups), {}
    for name, scores in AS_PUBLISHED.items():
        if changes.get(name, {}) is not None:
            runs[name] = list(streams(replace(scores, **changes.get(name, {})), rows))[:orders]
    learners = [LEARNERS.read({"preset": name} | dict(slp_settings if name == "slp" else ())) for name in runs]
    return dict(zip(CLAIMS, verdicts(runs, learners, rows, 716, 0), strict=True))


def judged(**changes):
    return {claim: verdict.outcome.value for claim, verdict in verdicts_on(**changes).items()}


def test_all_hold_on_figures_like_the_papers():
    assert set(judged().values()) == {HOLDS}


@pytest.mark.parametrize(
    ("claim", "changes"),
    [
        ("high", {"clvq": {"shape": 0.7}}),
        ("colour", {"slp": {"colour": 0.6}}),
        ("colour", {"clvq_star": {"colour": 0.9}, "slp": {"colour": 0.92}}),  # in order, but not "much better"
        ("colour", {"clvq": {"colour": 0.9002}, "slp": {"colour": 0.9001}, "clvq_star": {"colour": 0.9}}),
        ("shape", {"clvq_star": {"shape": 0.99}}),  # more than "slightly"
        ("shape", {"slp": {"shape": 0.87}}),
        ("beats slp", {"slp": {"shape": 0.83}}),
        ("features", {"clvq": {"features": (45, 20)}}),
        ("nodes", {"clvq": {"nodes": 150}}),
        ("100 times", {"clvq_star": {"seconds": (10, 11, 10)}}),
        ("a few times", {"slp": {"seconds": (1.18, 1.2, 1.17)}}),
        ("forgets", {"slp": {"forgetting": 0.1}}),
        ("forgets", {"slp": {"colour": 0.5, "shape": 0.5, "forgetting": 0.4}}),
    ],
)
def test_each_can_fail(claim, changes):
    assert judged(**changes)[claim] == FAILS


@pytest.mark.parametrize(
    ("claim", "changes"),
    [
        ("colour", {"clvq": {"colour": 0.5002}, "slp": {"colour": 0.5001}, "clvq_star": {"colour": 0.5}}),
        ("colour", {"slp": {"colour": 0.53}, "clvq_star": {"colour": 0.47}}),
        ("a few times", {"slp": {"seconds": (1.5, 3, 4.5)}}),
        ("forgets", {"slp": {"shape": 0.5}}),  # it had nothing to forget
        ("high", {"objects": 6}),
        *((claim, {"groups": ["colour"] * 4}) for claim in ("high", "beats slp", "forgets")),
        ("shape", {"slp": None}),
        ("beats slp", {"slp_settings": {"scale_blocks": False}}),
        ("beats slp", {"slp_settings": {"transform": "dense"}}),
    ],
)
def test_weak_evidence_is_inconclusive(claim, changes):
    assert judged(**changes)[claim] == OPEN


def test_one_order_decides_nothing():
    assert set(judged(orders=1).values()) == {OPEN}


def test_features_are_averaged_over_all_categories():
    """(3 * 10 + 100) / 4 is 32.5, which is under 5% of 716, though the shape's 100 are not."""
    assert judged(clvq={"features": (10, 100)})["features"] == HOLDS


def test_intervals_are_students_over_orders_and_binomial_over_objects():
    values = np.array([0.7, 0.74, 0.69, 0.8])
    found = over_orders(values)
    assert (found.low, found.high) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())

    rows = view_rows(400)
    right = np.tile((np.arange(400) // 2 % 5 > 0)[:, None], 4)  # four in five objects, on either side
    runs = [replace(run, yes_counts=right == (rows.T > 0)) for run in streams(Scores(0.8, 0.8), rows)]
    found = group_accuracy(runs, rows, "shape", 0).estimate()
    assert (found.value, found.high - found.value) == pytest.approx((0.8, 1.96 * (0.8 * 0.2 / 400) ** 0.5), rel=0.05)


def test_other_data_refutes_nothing_and_says_which_way_it_went():
    found = verdicts_on(slp={"shape": 0.95}, clvq_star={"seconds": (0.5, 0.52, 0.49)})
    assert re.search("not carry over.*shape.*slp is ahead.*carries over.*colour", found["beats slp"].wording)
    assert re.search("not carry over.*slower", found["100 times"].wording)
    assert "hold" not in tally(list(found.values()))


def test_intervals_stay_within_what_is_possible():
    wide = accuracy_of(0.1, 1)
    assert (wide.estimate().low, wide.estimate().high) == (0, 1)
    lead = wide.minus(accuracy_of(1, 0.1)).estimate()
    assert (lead.low, lead.high) == (-1, 1)
