"""How labels are permuted, and the p-value that follows."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lvqflow.classifiers import CLASSIFIERS
from lvqflow.classifiers.trained import Vectors
from lvqflow.core.samples import Rows
from lvqflow.evaluation.evidence.permutation import permutation_test, permuted_answers, permuted_labels
from lvqflow.evaluation.protocols import Folds
from lvqflow.evaluation.tuning import Aim
from tests.support.numbers import cohort, features_of, rows_of

SEEDS = st.integers(0, 10**6)


def mixed_cohort(seed):
    """Thirty subjects of one label and up to four rows, and ten that have each label twice."""
    rng = np.random.default_rng(seed)
    single = np.arange(30).repeat(rng.integers(1, 5, 30))
    subject, label = np.r_[single, np.arange(30, 40).repeat(6)], np.r_[single % 3, np.arange(60) % 3]
    order = rng.permutation(len(subject))
    split = np.where(subject % 2, "test", "train")[order]
    return Rows(order.astype(str), subject[order].astype(str), label[order].astype(str), split)


def labels_by_subject(rows, labels):
    return pd.Series(labels).groupby(rows.subject.astype(int)).agg(lambda own: "".join(sorted(own)))


@given(SEEDS, st.booleans())
def test_subjects_of_one_label_trade_it_and_the_others_shuffle_their_own(seed, keeps_sides):
    rows = mixed_cohort(seed)
    permuted = permuted_labels(rows, keeps_sides, np.random.default_rng(seed))
    before, after = (labels_by_subject(rows, labels) for labels in (rows.label, permuted))
    assert after[30:].equals(before[30:]) and (permuted != rows.label)[rows.subject.astype(int) >= 30].any()
    assert all(len(set(own)) == 1 for own in after[:30]) and not after[:30].equals(before[:30])
    for side in (slice(0, 30, 2), slice(1, 30, 2)) if keeps_sides else (slice(0, 30),):
        assert sorted(after[side].str[0]) == sorted(before[side].str[0])


def test_copies_keep_one_label():
    names = np.arange(40).astype(str)
    rows = Rows(names, names, (np.arange(40) // 2 % 2).astype(str), family=np.arange(40) // 2)
    permuted = permuted_labels(rows, False, np.random.default_rng(0))
    assert np.array_equal(permuted[::2], permuted[1::2]) and (permuted != rows.label).any()


@pytest.mark.parametrize(("score", "p"), [(0.9, 1 / 5), (0.7, 2 / 5), (0.1 + 0.2, 5 / 5)])
def test_p_counts_the_true_labels_and_ties(score, p):
    observed = SimpleNamespace(features="f", classifier="c", score=score, metric="accuracy")
    assert permutation_test(observed, np.array([0.3, 0.5, 0.5, 0.7])).p == p


def test_permuted_scores_lie_around_chance_and_spread_as_those_of_subjects():
    table = cohort(0, shift=3)[0]
    rows, data, classifier = rows_of(table), Vectors(features_of(table)), CLASSIFIERS.read("logistic_regression")

    def null_scores(rows):
        answers = (permuted_answers(classifier, data, rows, Folds(folds=3), Aim(), 0, n) for n in range(40))
        return np.array([each.score("balanced_accuracy") for each in answers])

    by_subject, by_row = null_scores(rows), null_scores(replace(rows, subject=rows.path))
    assert by_subject.mean() == pytest.approx(0.5, abs=0.03)
    assert by_subject.std() > 1.2 * by_row.std()
