"""Probabilities, rejection, and the memory that answering takes."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression

from lvqflow import GLVQ, GMLVQ, GRLVQ, LGMLVQ, LMRSLVQ, LVQ1, RSLVQ, accuracy_rejection_curve

X, y = load_digits(return_X_y=True)


@pytest.mark.parametrize("kind", [GLVQ, GRLVQ, GMLVQ, LGMLVQ])
def test_probabilities_are_a_logistic_regression_on_the_margin(kind):
    labels = np.arange(300) % 2
    data = np.random.default_rng(0).normal(size=(300, 3)) + [2, 0, 0] * labels[:, None]
    model = kind(random_state=0).fit(data, labels)
    margins = model.decision_function(data)[:, None]
    expected = LogisticRegression(fit_intercept=False).fit(margins, labels, np.full(300, 1e6)).predict_proba(margins)
    np.testing.assert_allclose(model.predict_proba(data), expected, atol=0.01)


def test_probabilities_match_the_accuracy_among_ten_classes():
    model = GLVQ(random_state=0).fit(X[::2], y[::2])
    probabilities = model.predict_proba(X[1::2])
    np.testing.assert_array_equal(probabilities.argmax(axis=1), model.predict(X[1::2]))
    assert probabilities.max(axis=1).mean() == pytest.approx(model.score(X[1::2], y[1::2]), abs=0.03)


def test_a_streams_log_odds_grow_with_the_difference_of_the_distances():
    model = GLVQ().partial_fit([[0], [4]], [0, 1])
    near, far = model.decision_function([[3], [30]])
    assert near > 0 and far / near == pytest.approx((30**2 - 26**2) / (9 - 1), rel=0.02)
    assert model.predict_proba([[3]])[0, 1] == pytest.approx(expit(near))


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 5)), min_size=1))
def test_rejection_curve_equals_a_plain_count(answers):
    right, confidence = map(np.array, zip(*answers, strict=True))
    rejected, accuracy, thresholds = accuracy_rejection_curve(np.ones(len(right), int), right.astype(int), confidence)
    assert thresholds.tolist() == sorted(set(confidence))
    assert rejected == pytest.approx([np.mean(confidence < threshold) for threshold in thresholds])
    assert accuracy == pytest.approx([right[confidence >= threshold].mean() for threshold in thresholds])


@pytest.mark.parametrize("kind", [LVQ1, RSLVQ, GMLVQ])
def test_rejecting_at_a_threshold_gives_that_point_of_the_curve(kind):
    labels = np.array(list("abcdefghij"))[y]
    model, tested, true = kind(random_state=0).fit(X[::4], labels[::4]), X[1::2], labels[1::2]
    rejected, accuracy, thresholds = accuracy_rejection_curve(true, model.predict(tested), model.confidence(tested))
    answers = model.predict_or_reject(tested, thresholds[200], rejected="unsure")
    kept = answers != "unsure"
    assert (1 - kept.mean(), np.mean(answers[kept] == true[kept])) == pytest.approx((rejected[200], accuracy[200]))
    assert accuracy[200] > accuracy[0] + 0.03
    assert model.predict_or_reject(tested[:1], 2).tolist() == [None]
    with pytest.raises(ValueError, match="also a class"):
        model.predict_or_reject(tested, 0.5, rejected="a")


@pytest.mark.parametrize(("kind", "classes", "rows"), [(RSLVQ, 5, 30_000), (GLVQ, 500, 30_000), (LMRSLVQ, 5, 3000)])
def test_predict_works_in_bounded_blocks(kind, classes, rows):
    """All distances at once would take 120 MB, and there are several such arrays."""
    data = np.random.default_rng(0).normal(size=(rows, 10))
    model = kind(prototypes_per_class=500 // classes, epochs=0).fit(data[:1500], np.arange(1500) % classes)
    tracemalloc.start()
    predicted = model.predict(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6
    np.testing.assert_array_equal(predicted[-5:], model.predict(data[-5:]))
