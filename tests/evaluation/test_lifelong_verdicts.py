"""Each verdict on life-long learning, on streams for which it has to hold, to fail, and to stay open."""

from dataclasses import dataclass, replace

import numpy as np
import pytest
from scipy import stats

from lvqflow.core.objects import ViewRows
from lvqflow.evaluation.lifelong_claims import verdicts
from lvqflow.evaluation.stream import Curves, StreamResult
from lvqflow.evaluation.stream_scores import GroupAccuracy, group_accuracy, over_orders
from lvqflow.lifelong import LEARNERS
from lvqflow.report.content import tally
from lvqflow.report.lifelong import leader_in_words
from lvqflow.report.lifelong_features import recurring

HOLDS, FAILS, OPEN = "holds", "does not hold", "inconclusive"
CLAIMS = ["high", "colour", "shape", "beats slp", "features", "nodes", "100 times", "a few times", "forgets"]
GROUPS = ["colour", "colour", "colour", "shape"]


@dataclass(frozen=True)
class Scores:
    colour: float
    shape: float
    features: tuple = (716, 716)  # in a colour, and in the shape
    nodes: int = 200
    seconds: tuple = (3, 3.1, 2.9)  # for each order
    forgetting: float = 0.01


AS_PUBLISHED = {
    "clvq": Scores(0.95, 0.85, (10, 30), 100, (1, 1.02, 0.98)),
    "clvq_star": Scores(0.7, 0.89, seconds=(100, 104, 97)),
    "slp": Scores(0.8, 0.75),
}


def views_of(objects):
    names = np.array([f"{number:03}" for number in range(objects)])
    targets = np.tile(np.where(np.arange(objects) % 2, 1, -1)[:, None], 4)
    return ViewRows(names, names, np.zeros(objects, bool), targets, list("abcd"), GROUPS, [])


def streams(scores, rows):
    last = np.array([getattr(scores, group) for group in GROUPS])
    features = np.array([[scores.features[group == "shape"] for group in GROUPS]] * 2)
    accuracy, yes = np.array([last + scores.forgetting, last]), np.where(rows.T > 0, last, 1 - last)
    for run, seconds in enumerate(scores.seconds):
        introduced, nodes = np.ones((2, 4), bool), np.full(2, scores.nodes)
        taught = np.array([[True] * 4, [False] * 4])
        curves = Curves(
            np.array([1, 2]), np.array([0, seconds]), nodes, accuracy, introduced, features, accuracy, taught
        )
        yield StreamResult("", run, rows.object, curves, rows.object, yes, [], [])


def verdicts_on(objects=20, orders=3, groups=GROUPS, slp_settings=(), **changes):
    rows, runs = replace(views_of(objects), groups=groups), {}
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

    rows = views_of(400)
    right = np.tile((np.arange(400) // 2 % 5 > 0)[:, None], 4)  # four in five objects, on either side
    runs = [replace(run, yes_counts=right == (rows.T > 0)) for run in streams(Scores(0.8, 0.8), rows)]
    found = group_accuracy(runs, rows, "shape", 0).estimate()
    assert (found.value, found.high - found.value) == pytest.approx((0.8, 1.96 * (0.8 * 0.2 / 400) ** 0.5), rel=0.05)


def test_other_data_refutes_nothing_and_says_which_way_it_went():
    found = verdicts_on(slp={"shape": 0.95}, clvq_star={"seconds": (0.5, 0.52, 0.49)})
    assert found["beats slp"].wording == "does not carry over for shape (slp is ahead); carries over for colour"
    assert found["100 times"].wording == "does not carry over (it is slower)"
    assert "hold" not in tally(list(found.values()))


def accuracy_of(*orders):
    return GroupAccuracy(np.array(orders), np.zeros(2))


def test_intervals_stay_within_what_is_possible():
    wide = accuracy_of(0.1, 1)
    assert (wide.estimate().low, wide.estimate().high) == (0, 1)
    lead = wide.minus(accuracy_of(1, 0.1)).estimate()
    assert (lead.low, lead.high) == (-1, 1)


@pytest.mark.parametrize(
    ("first", "second", "named"),
    [
        ((0.9, 0.91), (0.7, 0.71), "first reached"),
        ((0.7,), (0.9,), "second reached"),
        ((0.9, 0.91), (0.91, 0.9), "first and second tied"),
        ((0.5,), (0.4,), "no learner"),
        ((0.45, 0.65), (0.5, 0.5), "no learner"),
    ],
)
def test_nobody_leads_in_a_tie_or_at_chance(first, second, named):
    assert leader_in_words({"first": accuracy_of(*first), "second": accuracy_of(*second)}).startswith(named)


def test_the_features_shown_are_those_that_recur():
    chosen, weights = [[1, 2], [3, 4], [4, 3], [4, 1], [3, 4]], [[1, 1], [0.9, 0.2], [0.4, 0.7], [0.3, 1], [0.8, 0.3]]
    run = next(streams(Scores(0.8, 0.8), views_of(4)))
    runs = [replace(run, chosen=[own], weights=[weight]) for own, weight in zip(chosen, weights, strict=True)]
    np.testing.assert_allclose(recurring(runs, 0), [(4, 4, 0.3), (3, 3, 0.8)])
    assert [each.feature for each in recurring(runs[:1], 0)] == [1, 2]
