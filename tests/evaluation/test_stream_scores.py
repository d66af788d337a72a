"""The scores of life-long learners, on streams whose right values are known."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import accuracy_score

from lvqflow.core.objects import ViewRows
from lvqflow.evaluation.metrics import forgetting
from lvqflow.evaluation.stream import StreamResult, run_stream
from lvqflow.evaluation.stream_scores import category_scores, group_summaries
from lvqflow.lifelong import LEARNERS
from lvqflow.lifelong.state import Stream, category_accuracies

TRAINING = np.arange(200) < 60


def objects_of_one_view():
    """Each is in one of six categories, which has a feature of its own."""
    rng = np.random.default_rng(0)
    members = np.eye(6, dtype=bool)[rng.integers(6, size=200)]
    names = np.array([f"{number:03}" for number in range(200)])
    rows = ViewRows(names, names, TRAINING, np.where(members, 1, -1), list("abcdef"), ["shape"] * 6, [])
    return members + rng.normal(0, 0.25, members.shape), rows


def result_of(state, X, rows):
    objects = [(X[[row]], rows.T[[row]]) for row in np.flatnonzero(TRAINING)]
    curves = run_stream(state, objects, (X[~TRAINING], rows.T[~TRAINING]))
    yes = state.scores(X[~TRAINING]) > 0
    return StreamResult("", 0, rows.object[TRAINING], curves, rows.object[~TRAINING], yes.astype(int), [], [])


def streaming_lda():
    return LEARNERS.read("streaming_lda").begin(Stream(6, 6, 1, 0))


def test_forgetting_on_paper():
    """The first category falls by 0.2 and later by 0.1, and the second by 0.3. The third has only just come."""
    accuracies = np.array([[0.9, 0.7, 0.95, 0.8, 0.85], [0.5, 0.9, 0.8, 0.7, 0.6], [0.5, 0.5, 0.5, 0.5, 0.9]]).T
    taught = np.array([[1, 0, 1, 0, 0], [0, 1, 0, 0, 0], [0, 0, 0, 0, 1]], bool).T
    assert forgetting(accuracies, taught) == pytest.approx((0.15 + 0.3) / 2)


def test_noise_is_no_forgetting():
    rng = np.random.default_rng(0)
    assert abs(forgetting(rng.normal(0.5, 0.05, (50, 15)), rng.random((50, 15)) < 0.1)) < 0.02


def test_a_learner_that_keeps_sums_forgets_nothing_and_one_that_keeps_only_its_window_everything():
    X, rows = objects_of_one_view()
    [summary] = group_summaries([result_of(streaming_lda(), X, rows)], rows)
    assert abs(summary.forgetting) < 0.01

    forgetful = streaming_lda()
    forgetful.scores = lambda views: np.where(forgetful.window_targets[:, 0] > 0, views - 0.5, -1)
    [summary] = group_summaries([result_of(forgetful, X, rows)], rows)
    assert summary.forgetting == pytest.approx(best_accuracy(X, rows) - 0.5, abs=0.01)


def best_accuracy(X, rows):
    return category_accuracies(rows.T[~TRAINING], X[~TRAINING] > 0.5).mean()


def test_plain_accuracy_stands_beside_that_of_always_no():
    X, rows = objects_of_one_view()
    result = result_of(streaming_lda(), X, rows)
    [summary] = group_summaries([result], rows)
    assert summary.accuracy_mean == pytest.approx(
        accuracy_score((rows.T[~TRAINING] > 0).ravel(), result.yes_counts.ravel())
    )
    assert summary.accuracy_of_always_no == pytest.approx(5 / 6)


def test_a_categorys_interval_covers_its_orders():
    X, rows = objects_of_one_view()
    result, truth, runs = result_of(streaming_lda(), X, rows), rows.T[~TRAINING], []
    for yes in [truth > 0] * 49 + [truth > 1]:  # one order of fifty is at chance
        curves = replace(result.curves, accuracy=category_accuracies(truth, yes)[None])
        runs.append(replace(result, curves=curves, yes_counts=yes.astype(int)))
    assert {(score.low, score.high) for score in category_scores(runs, rows, 0)} == {(0.5, 1)}
