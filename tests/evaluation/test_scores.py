"""The scores beyond accuracy, against scikit-learn on the labels themselves, and against values worked on paper."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom
from sklearn import metrics

from lvqflow.core.samples import Rows
from lvqflow.evaluation.comparison import compare
from lvqflow.evaluation.metrics import balanced_accuracy, interval, resampled_means
from lvqflow.evaluation.predictions import Predictions, SplitResult
from lvqflow.lifelong.state import category_accuracies

CLASSES = np.array(["a", "b", "c"])


def compared(labels, scores, is_copy=None, **columns):
    number, scores = np.arange(len(labels)), np.array(scores, float)
    rows = replace(Rows(number.astype(str), number.astype(str), np.array(list(labels))), **columns)
    answers = CLASSES[np.nanargmax(scores, axis=1)], np.nanmax(scores, axis=1), scores
    predictions = Predictions("set", "f", "c", 0 * number, number, *answers, number < 0 if is_copy is None else is_copy)
    return compare([SplitResult(0, predictions, False, {}, [], [])], {"f": rows}, ["c"], seed=0)


@given(st.integers(0, 10**6))
def test_summary_and_classes_equal_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    labels, scores = np.append(CLASSES, rng.choice(CLASSES, 40, p=[0.6, 0.3, 0.1])), rng.dirichlet([1, 1, 1], 43)
    comparison, predicted = compared(labels, scores), CLASSES[scores.argmax(axis=1)]
    [summary] = comparison.summary
    assert summary.macro_f1 == pytest.approx(metrics.f1_score(labels, predicted, average="macro"))
    assert summary.roc_auc == pytest.approx(metrics.roc_auc_score(labels, scores, multi_class="ovr"))
    report = metrics.classification_report(labels, predicted, output_dict=True, zero_division=np.nan)
    for row in comparison.classes:
        np.testing.assert_allclose([row.precision, row.recall, row.f1, row.tested], list(report[row.label].values()))


def test_an_overstated_risk_does_not_cancel():
    # All answers have 80%. Those for "a" are all right, and of those for "b" 60%: together, just 80%.
    comparison = compared("a" * 10 + "b" * 6 + "a" * 4, [[0.8, 0.2]] * 10 + [[0.2, 0.8]] * 10)
    assert comparison.summary[0].calibration_error == pytest.approx(0.2)


def test_balanced_scores_on_paper():
    [summary] = compared("a" * 90 + "b" * 10, [[0.9, 0.1]] * 95 + [[0.1, 0.9]] * 5).summary
    assert (summary.accuracy, summary.balanced_accuracy) == pytest.approx((0.95, 0.75))
    assert 0.5 < summary.balanced_low < 0.65 and 0.85 < summary.balanced_high < 1


def test_the_balanced_interval_has_no_width_for_a_constant_answer():
    [summary] = compared("a" * 98 + "b" * 2, [[0.9, 0.1]] * 100).summary
    assert (summary.balanced_low, summary.balanced_high) == (0.5, 0.5)


def test_the_balanced_interval_is_that_of_a_plain_bootstrap():
    rng = np.random.default_rng(0)
    subject = rng.integers(80, size=300)
    labels = np.where(subject < 15, "b", "a")
    says_b = rng.random(300) < np.where(subject < 15, 0.4, 0.1)
    [summary] = compared(labels, np.column_stack([~says_b, says_b]), subject=subject.astype(str)).summary
    right, resampled = says_b == (labels == "b"), []
    for _ in range(2000):
        times = np.bincount(rng.integers(80, size=80), minlength=80)[subject]
        resampled.append(np.mean([np.average(right[labels == c], weights=times[labels == c]) for c in "ab"]))
    expected = np.quantile(resampled, [0.025, 0.975])
    assert (summary.balanced_low, summary.balanced_high) == pytest.approx(expected, abs=0.01)


def test_calibration_on_paper():
    # Four answers at 0.95, of which three are right, and two at 0.55, both right.
    comparison = compared("aaabbb", [[0.95, 0.05]] * 4 + [[0.45, 0.55]] * 2)
    assert [(each.accuracy, each.tested) for each in comparison.calibration] == [(0.75, 4), (1, 2)]
    assert comparison.summary[0].calibration_error == pytest.approx((4 * 0.2 + 2 * 0.45) / 6)


@pytest.mark.parametrize(("scores", "error"), [([[0.3, -0.3], [-0.1, 0.1]], np.nan), ([[1, 0], [1, 0]], 0.5)])
def test_probabilities_of_0_and_1_are_calibrated_but_no_margins(scores, error):
    np.testing.assert_equal(compared("ab", scores).summary[0].calibration_error, error)


def test_a_class_that_was_never_learned_counts_against_the_model():
    comparison = compared("abc", [[0.9, 0.1, np.nan], [0.2, 0.8, np.nan], [0.3, 0.7, np.nan]])
    unseen = comparison.classes[2]
    assert (np.isnan(unseen.precision), unseen.recall, unseen.f1, unseen.roc_auc) == (True, 0, 0, 0.5)
    assert comparison.summary[0].macro_f1 == pytest.approx((1 + 2 / 3 + 0) / 3)


def test_accuracy_with_and_without_copies():
    [summary] = compared("aaab", [[1, 0]] * 4, is_copy=np.array([True, True, False, False])).summary
    assert (summary.accuracy, summary.copies, summary.accuracy_without_copies) == (0.75, 2, 0.5)


def test_breakdown_resamples_each_groups_subjects():
    subject = np.arange(404) // 4
    group = np.select([subject < 60, subject < 100], ["f", "m"], "")
    labels = np.where((subject < 18) | ((subject >= 60) & (subject < 80)), "b", "a")  # all are taken for a
    rows = compared(labels, [[1, 0]] * 404, subject=subject.astype(str), groups={"sex": group}).breakdown
    assert [(row.value, row.rows, row.subjects, row.accuracy) for row in rows] == [
        ("", 4, 1, 1),
        ("f", 240, 60, 0.7),
        ("m", 160, 40, 0.5),
    ]
    assert np.isnan(rows[0].low)
    for row in rows[1:]:
        expected = binom.ppf([0.025, 0.975], row.subjects, row.accuracy) / row.subjects
        assert [row.low, row.high] == pytest.approx(expected, abs=1.01 / row.subjects)


def test_balanced_accuracies():
    labels, predicted = np.random.default_rng(0).integers(0, 4, (2, 50))
    assert balanced_accuracy(labels, predicted) == pytest.approx(metrics.balanced_accuracy_score(labels, predicted))
    T = np.array([[1, -1], [1, -1], [-1, -1], [0, 0]])
    np.testing.assert_equal(category_accuracies(T, np.array([[1, 0], [0, 0], [0, 0], [1, 1]]) > 0), [0.75, np.nan])


@pytest.mark.parametrize("groups", [400, 90_000])
def test_interval_has_the_width_of_the_groups_not_of_their_samples(groups):
    totals = 100 * np.random.default_rng(0).integers(0, 2, groups)
    low, high = interval(resampled_means(totals, np.full(groups, 100), np.random.default_rng(0)))
    assert high - low == pytest.approx(2 * 1.96 * 0.5 / groups**0.5, rel=0.1)


@pytest.mark.parametrize("order", [1, -1])
def test_a_choice_that_only_some_splits_make(order):
    number = np.arange(4)
    rows, results = Rows(number.astype(str), number.astype(str), np.array(list("abab"))), []
    for split, tuned in enumerate([{"C": "1", "class_weight": "balanced"}, {"C": "1"}][::order]):
        own = number[2 * split : 2 * split + 2]
        predictions = Predictions("set", "f", "c", 0 * own + split, own, CLASSES[:2], np.ones(2), np.eye(2), own < 0)
        results.append(SplitResult(split, predictions, False, tuned, [], []))
    [summary] = compare(results, {"f": rows}, ["c"], seed=0).summary
    assert summary.tuned == "C: 1 1; class_weight: " + " ".join(["balanced", "None"][::order])
