"""Each verdict on faces, on answers for which it has to hold, to fail, and to stay open."""

import re

import numpy as np
import pytest

from lvqflow.classifiers import CLASSIFIERS
from lvqflow.core.samples import Rows
from lvqflow.core.verdict import Claim, Estimate, Finding, Outcome, Verdict
from lvqflow.evaluation.comparison import compare
from lvqflow.evaluation.expression_claims import verdicts
from lvqflow.evaluation.metrics import range_with_interval
from lvqflow.evaluation.predictions import Predictions, SplitResult
from lvqflow.evaluation.tuning import SweepPoint
from lvqflow.report.content import tally

HOLDS, FAILS, OPEN = Outcome.HOLDS, Outcome.FAILS, Outcome.INCONCLUSIVE


def judged(accuracies, swept=(), samples=4000, subjects=100, entries=None, values=(1, 10, 20)):
    """Of two equal classes. A better classifier is right wherever a worse one is."""
    labels, numbers = np.array(["a", "b"])[np.arange(samples) % 2], np.arange(samples)
    rows = Rows(numbers.astype(str), (numbers // 2 % subjects).astype(str), labels)
    difficulty = np.random.default_rng(0).permutation(samples) / samples
    classifiers, results = [CLASSIFIERS.read(entry) for entry in entries or accuracies], []
    for name, accuracy in accuracies.items():
        predicted = np.where(difficulty < accuracy, labels, labels[numbers ^ 1])
        zeros = np.zeros(samples, int)
        answers = Predictions("d", "f", name, zeros, numbers, predicted, zeros, np.zeros((samples, 2)), zeros > 0)
        points = []
        for setting in ("softness", "prototypes_per_class") if name == "rslvq" else ():
            points += [
                SweepPoint(setting, value, difficulty < each) for value, each in zip(values, swept, strict=False)
            ]
        results.append(SplitResult(0, answers, False, {}, points, []))
    return verdicts(compare(results, {"f": rows}, list(accuracies), 0), classifiers, rows)


@pytest.mark.parametrize(
    ("accuracies", "options", "expected"),
    [
        ({"rslvq": 0.90, "svm": 0.91}, {}, HOLDS),
        ({"svm": 0.80, "rslvq": 0.95}, {"samples": 100, "subjects": 50}, HOLDS),
        ({"rslvq": 0.85, "svm": 0.91}, {}, FAILS),
        ({"svm": 0.91, "rslvq": 0.85}, {}, FAILS),
        ({"rslvq": 0.50, "svm": 0.91}, {}, FAILS),
        ({"rslvq": 0.89, "svm": 0.91}, {}, OPEN),
        ({"rslvq": 0.5002, "svm": 0.5}, {}, OPEN),
        ({"rslvq": 0.53, "svm": 0.51}, {}, OPEN),
        ({"rslvq": 1, "svm": 1}, {"samples": 40, "subjects": 20}, OPEN),
        ({"rslvq": 0.9, "svm": 0.9}, {"subjects": 3}, OPEN),
        ({"rslvq": 0.9, "svm": 0.9}, {"subjects": 1}, OPEN),
        ({"rslvq": 0.9, "svm": 0.8}, {"entries": [{"preset": "rslvq", "tune": True}, "svm"]}, OPEN),
        ({"rslvq": 0.9}, {}, OPEN),
    ],
)
def test_rslvq_competes_with_the_svm(accuracies, options, expected):
    verdict = judged(accuracies, **options)[0]
    assert (verdict.outcome, "svm is ahead" in verdict.wording) == (expected, expected is FAILS)


def test_of_several_entries_those_on_equal_terms_are_judged():
    entries = [{"name": "tuned", "preset": "rslvq", "tune": True}, "rslvq", "svm"]
    [finding] = judged({"tuned": 0.95, "rslvq": 0.8, "svm": 0.9}, entries=entries)[0].findings
    assert finding.outcome is FAILS and re.match(r"rslvq.*svm\D*-10\.0", finding.evidence)


@pytest.mark.parametrize(
    ("swept", "expected", "named"),
    [
        ([0.9, 0.91, 0.9], HOLDS, ""),
        ([0.9, 0.91, 0.8], FAILS, r"best\D+10\D+worst\D+20"),
        ([0.9, 0.9, 0.8], FAILS, r"best\D+1\D+10\D+worst\D+20"),
        ([0.9, 0.93], OPEN, ""),
        ([0.5002, 0.5001, 0.5], OPEN, ""),
        ([0.9], OPEN, ""),
    ],
)
def test_a_setting_matters_little(swept, expected, named):
    _, softness, prototypes = judged({"rslvq": swept[0]}, swept)
    for verdict in (softness, prototypes):
        assert verdict.outcome is expected and re.search(named, verdict.wording)


def test_a_sweep_that_does_not_cover_the_claim_decides_nothing():
    assert [verdict.outcome for verdict in judged({"rslvq": 0.9}, [0.9, 0.9], values=(2, 3))[1:]] == [OPEN, OPEN]


@pytest.mark.parametrize("means", [[0.8] * 5, [0.7, 0.8, 0.8, 0.75, 0.8]], ids=["no effect", "ten points"])
def test_the_interval_of_a_range_covers_the_true_one(means):
    """Plain quantiles of a range never reach 0, so they would miss the first case every time."""
    rng, covered = np.random.default_rng(0), []
    for seed in range(15):
        _, low, high = range_with_interval(rng.random((300, 5)) < means, np.arange(300) // 5, seed)
        covered.append(low <= np.ptp(means) <= high and high - low < 0.25)
    assert sum(covered) >= 13


def test_an_exception_stands_in_the_verdict_and_in_the_count():
    def verdict(*outcomes):
        findings = [Finding(f"for {scope}", outcome, "") for scope, outcome in zip("xyz", outcomes, strict=False)]
        return Verdict(Claim("", "", ""), findings)

    mixed, unsure = verdict(Outcome.HOLDS, Outcome.FAILS, Outcome.HOLDS), verdict(Outcome.HOLDS, Outcome.INCONCLUSIVE)
    assert re.fullmatch("does not hold.* y.*holds.* x.* z", mixed.wording)
    assert re.fullmatch("inconclusive.* y.*holds.* x", unsure.wording)
    counts = r"4 claims\D+1 holds\D+1 does not hold\D+1\D+part\D+2\D+inconclusive\D+1 not tested"
    assert re.search(counts, tally([mixed, unsure, verdict(), verdict(Outcome.HOLDS)]))
    assert "1 does not carry over" in tally(judged({"rslvq": 0.85, "svm": 0.91}))
    assert Estimate(1, np.nan, np.nan).within(least=0) is Outcome.INCONCLUSIVE
