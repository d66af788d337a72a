"""Curves, thresholds and intervals, against scikit-learn, SciPy and plain resampling."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lvqflow.classifiers import CLASSIFIERS
from lvqflow.classifiers.calibration import Threshold
from lvqflow.classifiers.trained import Vectors
from lvqflow.core.errors import InputError
from lvqflow.core.measures import MEASURES, Marked
from lvqflow.core.samples import Rows
from lvqflow.evaluation.evidence.curves import GRID, class_curves
from lvqflow.evaluation.evidence.diagnosis import rates, share_with_interval, suspects
from lvqflow.evaluation.predictions import Predictions
from lvqflow.evaluation.resampling import Resamples
from lvqflow.evaluation.tuning import Aim, inner_folds, trained_for, tuned
from tests.support.numbers import cohort, features_of, rows_of

SEEDS = st.integers(0, 10**6)


def answers_for(is_ill, probability, subjects, row=None):
    """The rows, and answers that give this probability to `ill`."""
    rows = Rows(np.arange(len(is_ill)).astype(str), subjects.astype(str), np.where(is_ill, "ill", "well"))
    row, scores = np.arange(len(is_ill)) if row is None else row, np.column_stack([probability, 1 - probability])
    predicted, none = np.where(probability > 0.5, "ill", "well"), np.zeros(len(row), int)
    return Predictions("d", "f", "c", none, row, predicted, scores.max(axis=1), scores, none > 0), rows


def patients(seed, subjects=80, visits=3, decimals=9):
    rng, subject = np.random.default_rng(seed), np.arange(subjects).repeat(visits)
    is_ill = subject % 3 == 0
    odds = np.exp(1.5 * is_ill - 1 + rng.normal(size=subjects)[subject] + 0.3 * rng.normal(size=len(subject)))
    return is_ill, (odds / (1 + odds)).round(decimals), subject


@given(SEEDS, st.sampled_from([1, 2, 9]), st.integers(13, 120))
def test_curves_and_areas_are_scikit_learns_also_with_ties(seed, decimals, subjects):
    is_ill, probability, subject = patients(seed, subjects, decimals=decimals)
    found = class_curves(*answers_for(is_ill, probability, subject), "ill", Resamples(subject, 0))
    assert found.area.roc_auc == pytest.approx(metrics.roc_auc_score(is_ill, probability))
    assert found.area.average_precision == pytest.approx(metrics.average_precision_score(is_ill, probability))

    false, true, _ = metrics.roc_curve(is_ill, probability, drop_intermediate=False)
    np.testing.assert_allclose(found.sensitivity[0], np.interp(1 - GRID + 1e-12, false, true), atol=1e-6)
    precision, recall, _ = metrics.precision_recall_curve(is_ill, probability)
    expected = [precision[recall >= max(wanted - 1e-9, 1e-9)][-1] for wanted in GRID]
    np.testing.assert_allclose(found.precision[0], expected)
    for values, low, high in (found.sensitivity, found.precision):
        assert np.all((low >= 0) & (low <= values) & (values <= high) & (high <= 1 + 1e-9))


def test_bands_and_intervals_are_those_of_plainly_resampled_subjects():
    is_ill, probability, subject = patients(0, subjects=150)
    found = class_curves(*answers_for(is_ill, probability, subject), "ill", Resamples(subject, 0))
    drawn = []
    for chosen in np.random.default_rng(1).integers(150, size=(1000, 150)):
        rows = (3 * chosen[:, None] + np.arange(3)).ravel()
        false, true, _ = metrics.roc_curve(is_ill[rows], probability[rows])
        drawn.append([np.trapezoid(true, false), *np.interp([0.5, 0.2], false, true)])
    ours = [[found.area.low, *found.sensitivity[1, [50, 80]]], [found.area.high, *found.sensitivity[2, [50, 80]]]]
    expected = np.quantile(drawn, (0.025, 0.975), axis=0)
    np.testing.assert_allclose(np.array(ours)[:, 0], expected[:, 0], atol=0.01)
    np.testing.assert_allclose(ours, expected, atol=0.025)

    by_row = class_curves(*answers_for(is_ill, probability, subject), "ill", Resamples(np.arange(450), 0)).area
    assert by_row.high - by_row.low < 0.7 * (found.area.high - found.area.low)


@given(SEEDS, st.integers(2, 4))
def test_each_metric_is_scikit_learns(seed, classes):
    rng, true = np.random.default_rng(seed), np.arange(40) ** 2 % 7 % classes
    true[:classes] = range(classes)
    scores = rng.dirichlet(np.ones(classes), 40)
    predicted, one_hot = scores.argmax(axis=1), np.eye(classes)[true]
    expected = {
        "accuracy": metrics.accuracy_score(true, predicted),
        "balanced_accuracy": metrics.balanced_accuracy_score(true, predicted),
        "macro_f1": metrics.f1_score(true, predicted, average="macro"),
        "roc_auc": metrics.roc_auc_score(one_hot, scores),
    }
    assert {each: Marked(true, predicted, scores).score(each) for each in MEASURES} == pytest.approx(expected)


@given(st.integers(5, 200), st.floats(0, 1), st.integers(1, 4))
def test_a_share_has_wilsons_interval_which_repeated_answers_do_not_narrow(subjects, share, repeats):
    hits = np.arange(subjects) < round(share * subjects)
    expected = binomtest(int(hits.sum()), subjects).proportion_ci(method="wilson")
    found = share_with_interval(hits.repeat(repeats), np.arange(subjects).repeat(repeats))
    assert found == pytest.approx((hits.mean(), *expected))


def test_that_interval_holds_the_truth_where_a_subjects_answers_are_alike():
    rng, subjects, held = np.random.default_rng(0), np.arange(40).repeat(5), 0
    for _ in range(1000):
        _, low, high = share_with_interval(rng.random(200) < rng.beta(1.6, 0.4, 40)[subjects], subjects)
        held += low <= 0.8 <= high
    assert 925 <= held <= 975


def test_rates_worked_on_paper():
    is_ill, probability = np.arange(10) < 4, np.array([0.9, 0.8, 0.7, 0.2, 0.6, 0.6, 0.1, 0.1, 0.1, 0.1])
    found = {each.measure: each.value for each in rates(*answers_for(is_ill, probability, np.arange(10)), "ill")}
    assert found == {"sensitivity": 3 / 4, "specificity": 4 / 6, "ppv": 3 / 5, "npv": 4 / 5}


def test_a_suspect_is_confidently_wrong_in_every_repeat():
    first, second = [0.05, 0.1, 0.1, 0.3, 0.9, 0.99], [0.15, 0.6, 0.3, 0.3, 0.9, 0.95]
    answers = answers_for(np.arange(6) < 5, np.array(first + second), np.arange(6), row=np.arange(12) % 6)
    found = [(each.path, each.predicted, each.confidence, each.answers) for each in suspects(*answers)]
    assert found == [("5", "ill", 0.95, 2), ("0", "well", 0.85, 2)]


def test_a_rare_class_is_not_suspect_for_being_rare():
    probability = np.r_[0.001, np.full(9, 0.15), np.full(90, 0.1)]
    assert [each.path for each in suspects(*answers_for(np.arange(100) < 10, probability, np.arange(100)))] == ["0"]


def test_two_patients_give_a_wide_sensitivity_and_no_band():
    is_ill, subjects = np.arange(40) < 2, np.arange(40)
    answers = answers_for(is_ill, np.where(is_ill, 0.9, 0.1), subjects)
    found = next(rates(*answers, "ill"))
    assert (found.low, found.high) == pytest.approx(binomtest(2, 2).proportion_ci(method="wilson"))
    assert np.isnan(class_curves(*answers, "ill", Resamples(subjects, 0)).area.low)


def test_a_threshold_promises_no_more_than_its_rows_can():
    assert [Threshold.of(0, np.arange(rows), 0.99).specificity for rows in (39, 99)] == [0.975, 0.99]


@pytest.mark.parametrize(("count", "specificity"), [(19, 0.9), (50, 0.95), (200, 0.8)])
def test_new_negatives_reach_the_specificity_on_average(count, specificity):
    """For uniform scores, a threshold is its own specificity."""
    rng = np.random.default_rng(0)
    reached = np.mean([Threshold.of(0, rng.random(count), specificity).value for _ in range(2000)])
    assert specificity - 0.004 < reached < specificity + 1 / count


def test_below_its_threshold_the_likeliest_other_class_wins():
    scores = np.array([[0.5, 0.3, 0.2], [0.5, 0.1, 0.4], [0.1, 0.2, 0.7]])
    assert Threshold(1, 0.2, 0.9).winners(scores).tolist() == [1, 0, 2]
    assert Threshold(0, 0.6, 0.9).winners(scores).tolist() == [1, 2, 2]


def test_the_threshold_comes_from_held_out_training_subjects():
    table = cohort(0)[0]
    X, rows = features_of(table), rows_of(table)
    trained = trained_for(
        Aim(positive="ill", specificity=0.9), CLASSIFIERS.read("logistic_regression"), Vectors(X), rows, 0
    )

    fold = np.argmax(inner_folds(rows, 5, 0), axis=0)
    assert table.assign(fold=fold).groupby("subject")["fold"].nunique().max() == 1
    plain = make_pipeline(StandardScaler(), LogisticRegression(max_iter=2000))
    held_out = cross_val_predict(plain, X, rows.label, cv=PredefinedSplit(fold), method="predict_proba")[:, 0]
    negatives = np.sort(held_out[rows.label == "well"])
    assert trained.threshold.value == pytest.approx(negatives[int(np.ceil(0.9 * (len(negatives) + 1))) - 1], rel=1e-4)
    is_called = plain.fit(X, rows.label).predict_proba(X)[:, 0] > trained.threshold.value
    assert np.array_equal(trained.predict(X) == "ill", is_called)


def test_a_threshold_needs_two_subjects_without_the_label():
    table = cohort(0)[0]
    rows = replace(rows_of(table), label=np.where(table["subject"] == "p00", "well", "ill"))
    with pytest.raises(InputError, match="specificity"):
        trained_for(Aim(positive="ill", specificity=0.9), CLASSIFIERS.read("svm"), Vectors(features_of(table)), rows, 0)


@pytest.mark.parametrize(
    ("metric", "weight"), [("accuracy", None), ("balanced_accuracy", "balanced"), (None, "balanced")]
)
def test_tuning_goes_by_the_metric_which_suits_unbalanced_classes(metric, weight):
    rng, names = np.random.default_rng(0), np.arange(400).astype(str)
    rows = Rows(names, names, np.where(np.arange(400) < 40, "ill", "well"))
    X = rng.normal(size=(400, 2)) + 0.7 * (rows.label == "ill")[:, None]
    classifier = CLASSIFIERS.read({"preset": "logistic_regression", "tune": {"class_weight": [None, "balanced"]}})
    assert tuned(classifier, Vectors(X), rows, 0, Aim(metric=metric)).class_weight == weight


@pytest.mark.parametrize("entry", ["auto_lvq", {"preset": "logistic_regression", "tune": True}], ids=str)
def test_both_default_classifiers_weigh_a_rare_class_unless_a_threshold_or_the_metric_makes_that_needless(entry):
    names = np.arange(60).astype(str)
    rows = Rows(names, names, np.where(np.arange(60) < 12, "ill", "well"))
    data = Vectors(np.random.default_rng(0).normal(size=(60, 2)))
    aims = Aim(), Aim(metric="roc_auc"), Aim(positive="ill", specificity=0.9)
    assert [tuned(CLASSIFIERS.read(entry), data, rows, 0, aim).class_weight for aim in aims] == ["balanced", None, None]
