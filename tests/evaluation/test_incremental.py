"""The protocol `incremental`: its orders, its measures, and what a learner may see."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression, Perceptron
from sklearn.naive_bayes import MultinomialNB

from lvqflow.classifiers import CLASSIFIERS
from lvqflow.classifiers.trained import Vectors
from lvqflow.cli.check import check_dataset
from lvqflow.components import Classifier, Rows, Scorer
from lvqflow.config.resolve import resolve
from lvqflow.core.errors import InputError
from lvqflow.evaluation.incremental.learning import InSteps, bytes_held, learn_in_steps
from lvqflow.evaluation.incremental.protocol import Incremental
from lvqflow.evaluation.incremental.scores import OrderResult, StepAnswers, incremental_scores
from lvqflow.evaluation.tuning import Aim

X, y = load_digits(return_X_y=True)
X, y = X[:500], y[:500]


def rows_of(labels, subjects=None, **more):
    names = np.arange(len(labels)).astype(str)
    own = names if subjects is None else np.array(subjects).astype(str)
    return Rows(names, own, np.array(labels).astype(str), has_subjects=subjects is not None, **more)


def steps_of(protocol, rows, number=0):
    protocol.plan("set", rows, 0)
    split = next(protocol.checked_splits(rows, 0))
    return split, protocol.steps(rows, split.train, number, 0)


def learned(entry, X=X, rows=None, **settings):
    rows = rows or rows_of(y)
    split, steps = steps_of(Incremental(**settings), rows)
    data, queries = Vectors(X).divided(split.train, split.test)
    training = InSteps(data, steps.of_row[split.train]), rows.take(split.train)
    test = queries, rows.label[split.test], steps.of_row[split.test]
    return learn_in_steps(CLASSIFIERS.read(entry).for_features(False), training, test, steps.brought, Aim(), 0)[2]


@pytest.mark.parametrize("name", [str, "class {:02}".format])
def test_the_first_order_is_the_fields(name):
    rows = rows_of([name(c) for c in range(100)] * 2)
    brought = steps_of(Incremental(first=50, step=20), rows)[1].brought
    assert brought[0][:5] == [name(c) for c in (68, 56, 78, 8, 23)]
    assert list(map(len, brought)) == [50, 20, 20, 10]
    assert list(map(len, steps_of(Incremental(first=0, step=10), rows)[1].brought)) == [10] * 10
    further = [sum(steps_of(Incremental(), rows, number)[1].brought, []) for number in (0, 1, 1, 2)]  # noqa: RUF017
    assert further[0] != further[1] == further[2] != further[3]
    assert sorted(further[0]) == sorted(further[3])


def worked_on_paper(last_row):
    right = np.array([[9, 0, 0, 0], [10, 14, 0, 0], [*last_row, 0]])
    tested = np.array([[10, 0, 0, 0], [10, 20, 0, 0], [10, 20, 10, 0]])
    return StepAnswers(right, tested, np.array([2, 4, 6]), np.array([8, 16, 24]), np.ones(3), [["a"]] * 3, False)


def test_the_measures_agree_with_a_matrix_worked_on_paper():
    """R is [0.9], [1.0, 0.7], [0.6, 0.8, 0.5]."""
    found = incremental_scores([OrderResult("f", "c", 0, worked_on_paper([6, 16, 5]))])
    cells = [(cell.step, cell.tested_step, cell.accuracy) for cell in found.cells]
    assert cells == [(1, 1, 0.9), (2, 1, 1.0), (2, 2, 0.7), (3, 1, 0.6), (3, 2, 0.8), (3, 3, 0.5)]
    assert [(row.step, row.classes, row.accuracy) for row in found.steps] == [(1, 2, 0.9), (2, 4, 0.8), (3, 6, 0.675)]
    [row] = found.summary
    assert row.final_accuracy == 27 / 40
    assert row.average_accuracy == pytest.approx(2.375 / 3)
    assert row.forgetting == pytest.approx(((1.0 - 0.6) + (0.7 - 0.8)) / 2)
    assert row.backward_transfer == pytest.approx(((0.6 - 0.9) + (0.8 - 0.7)) / 2)
    assert np.isnan(row.final_low) and row.state_bytes == 24


def test_the_orders_give_students_interval():
    """The final accuracies are 0.65, 0.675 and 0.7, and t is 4.303."""
    orders = [OrderResult("f", "c", number, worked_on_paper([6, 16, 4 + number])) for number in range(3)]
    [row] = incremental_scores(orders).summary
    margin = 4.303 * 0.025 / 3**0.5
    assert (row.final_low, row.final_high) == pytest.approx((0.675 - margin, 0.675 + margin), abs=1e-4)


@pytest.mark.parametrize(
    "entry",
    [
        {"preset": "subspace_lvq", "scale": True, "reduce": 20, "tune": {"rank": [0, 8]}},
        {"preset": "nearest_mean", "scale": True},
        {"preset": "streaming_lda", "tune": True},
        "fecam",
        {"preset": "ranpac", "random_features": 100, "scale": True},
        {"preset": "rslvq", "scale": True},
        "gmlvq",
        "auto_lvq",
        {"sklearn": "sklearn.linear_model.SGDClassifier", "scale": True, "reduce": 20},
        {"preset": "svm", "scale": True, "reduce": 20, "tune": {"C": [1, 10]}},
    ],
    ids=str,
)
def test_a_later_steps_rows_change_no_earlier_result(entry):
    last = steps_of(Incremental(step=4), rows_of(y))[1].of_row == 2
    kept = ~last | (np.arange(len(y)) % 3 > 0)
    other = np.where(last[:, None], 50 * np.random.default_rng(0).random(X.shape), X)[kept]
    before, after = learned(entry, step=4), learned(entry, other, rows_of(y[kept]), step=4)
    for name in ("right", "tested", "state_bytes"):
        np.testing.assert_array_equal(getattr(before, name)[:2], getattr(after, name)[:2])
    assert before.curve()[0] > 0.8 and not np.array_equal(before.right[2], after.right[2])


class Counting(Classifier):
    """The nearest mean, as a plugin would have it."""

    preset = "counting"

    def fit(self, X, y, seed):
        raise AssertionError("it is never fitted on all rows")

    def partial_fit(self, state, X, y, seed):
        GIVEN.append((X, y))
        means = (state or []) + [X[y == c].mean(axis=0) for c in np.unique(y)]
        return Scorer(lambda rows: -((rows[:, None] - np.array(means)) ** 2).sum(axis=2), means)


GIVEN = []


def test_a_plugin_sees_each_training_row_once():
    GIVEN.clear()
    found = learned(Counting(), step=4)
    assert [np.unique(own).tolist() for _, own in GIVEN] == [[0, 1, 2, 3], [4, 5, 6, 7], [8, 9]]
    train = steps_of(Incremental(), rows_of(y))[0].train
    assert sorted(np.vstack([rows for rows, _ in GIVEN]).tolist()) == sorted(X[train].tolist())
    np.testing.assert_array_equal(found.right, learned({"preset": "nearest_mean", "unit_length": False}, step=4).right)
    assert (found.refitted, found.state_bytes.tolist()) == (False, [4 * 64 * count for count in (4, 8, 10)])


@pytest.mark.parametrize("kind", [MultinomialNB, Perceptron])
def test_scikit_learns_partial_fit_answers_among_the_classes_so_far(kind):
    (split, steps), model, expected = steps_of(Incremental(step=2), rows_of(y)), kind(), []
    for step in range(5):
        own, asked = split.train[steps.of_row[split.train] == step], split.test[steps.of_row[split.test] <= step]
        model.partial_fit(X[own], y[own], classes=range(10))
        scores = model.decision_function(X[asked]) if kind is Perceptron else model.predict_log_proba(X[asked])
        expected.append(np.mean(np.where(np.isin(range(10), y[asked]), scores, -np.inf).argmax(axis=1) == y[asked]))
    found = learned({"sklearn": f"{kind.__module__}.{kind.__name__}"}, step=2)
    assert (found.refitted, found.curve().tolist()) == (False, expected)


def test_an_estimator_that_refuses_gaps_gets_them_filled():
    gappy = np.where(np.random.default_rng(0).random(X.shape) < 0.02, np.nan, X)
    assert learned({"sklearn": "sklearn.naive_bayes.GaussianNB"}, gappy, step=5).curve().min() > 0.6


def test_a_classifier_without_partial_fit_is_refitted_and_keeps_the_rows():
    split, steps = steps_of(Incremental(first=1, step=3), rows_of(y))
    entry = {"sklearn": "sklearn.linear_model.LogisticRegression", "params": {"max_iter": 1000}}
    found = learned(entry, first=1, step=3)
    so_far, asked = (side[steps.of_row[side] <= 1] for side in (split.train, split.test))
    expected = LogisticRegression(max_iter=1000).fit(X[so_far], y[so_far]).score(X[asked], y[asked])
    assert (found.refitted, found.curve()[:2].tolist()) == (True, [1, expected])
    assert X[so_far].nbytes < found.state_bytes[1] < 1.05 * X[so_far].nbytes


def test_the_state_counts_what_is_kept_and_not_what_follows_from_it():
    ridge = learned({"preset": "ranpac", "random_features": 1000}, step=5).state_bytes[-1]
    assert ridge == pytest.approx(8 * (1000 * 1001 / 2 + 10 * 1000), rel=0.001)
    shared = np.zeros(100)
    assert bytes_held({"a": [shared, shared], "b": lambda: shared, "c": "text"}) == 800


def test_a_columns_values_arrive_in_rising_order_and_each_has_its_test_rows():
    rows = rows_of(y, groups={"site": np.array(["site10", "site2", "Site1"])[np.arange(500) % 3]})
    assert steps_of(Incremental(by="site"), rows)[1].brought == [["Site1"], ["site2"], ["site10"]]
    found = learned("subspace_lvq", rows=rows, by="site")
    assert found.classes.tolist() == [10] * 3
    np.testing.assert_array_equal(~np.isnan(found.matrix()), np.tri(3))


def test_with_subjects_in_steps_the_tested_ones_are_never_taught():
    rows = rows_of(y, subjects=np.arange(500) // 50)
    split, steps = steps_of(Incremental(by="subject"), rows)
    assert len(steps.brought) == 8 and set(rows.subject[split.test]).isdisjoint(np.ravel(steps.brought))
    found = learned("subspace_lvq", rows=rows, by="subject")
    assert found.tested.sum(axis=1).tolist() == [100] * 8 and found.curve()[-1] > found.curve()[0]
    [row] = incremental_scores([OrderResult("f", "c", 0, found)]).summary
    assert np.isnan(row.forgetting)


@given(st.lists(st.tuples(st.integers(0, 14), st.integers(0, 3)), min_size=30, max_size=60), st.integers(0, 9))
def test_a_drawn_split_keeps_subjects_and_copies_whole(samples, seed):
    subjects, labels = np.transpose(samples)
    rows = rows_of(labels, subjects, family=np.arange(len(labels)) % (len(labels) - 1))
    train = Incremental().final_rows(rows, seed)
    test = np.setdiff1d(range(len(rows)), train)
    assert set(subjects[train]).isdisjoint(subjects[test]) and set(rows.family[train]).isdisjoint(rows.family[test])
    assert len(set(subjects[test])) <= len(set(subjects[train])) + 1


def test_a_given_split_is_followed():
    rows = rows_of(y, split=np.array(["train", "test", "validation", "train"])[np.arange(500) % 4])
    split, _ = steps_of(Incremental(), rows)
    assert (set(rows.split[split.train]), len(split.train), set(rows.split[split.test])) == ({"train"}, 250, {"test"})


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"first": 10}, "make one step"),
        ({"order": [3, 1]}, "does not name"),
        ({"order": [*range(10), "ten"]}, "no 'ten' among"),
        ({"by": "subject"}, "has no subjects"),
    ],
)
def test_steps_that_cannot_be_made_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        Incremental(**settings).plan("set", rows_of(y), 0)


def in_years(*values):
    return rows_of(y, groups={"year": np.resize(values, len(y))})


@pytest.mark.parametrize(
    ("values", "message"),
    [(["1", "2", ""], "without a value"), (["1", "NA"], "without a value")]
    + [
        (dates, "do not sort by time")
        for dates in (["Jan", "February"], ["1/12/2020", "3/1/2021"], ["12.2020", "1.2021"])
    ],
)
def test_values_that_make_no_sure_steps_are_refused(values, message):
    with pytest.raises(InputError, match=message):
        Incremental(by="year").plan("set", in_years(*values), 0)


def test_a_year_is_one_step_however_it_is_written():
    assert steps_of(Incremental(by="year"), in_years("2020.0", "2019", "2020"))[1].brought == [["2019"], ["2020"]]


@pytest.mark.parametrize("title", ["subject", "Patient ID"])
def test_by_the_subjects_column_no_tested_subject_is_taught(title):
    pd.DataFrame(X[:, 20:30]).add_prefix("p").assign(label=y, **{title: np.arange(500) % 20}).to_csv(
        "set.csv", index=False
    )
    entry = {"layout": "table", "path": "set.csv", "protocol": {"preset": "incremental", "by": title}}
    dataset = resolve({"classification": {"datasets": {"set": entry}}}).classification.datasets["set"]
    split, steps = steps_of(dataset.protocol, dataset.layout.preview().rows)
    assert set(split.train % 20).isdisjoint(split.test % 20) and len(steps.brought) == len(set(split.train % 20))


def test_check_lists_the_steps_and_refuses_tuning_on_one_class():
    pd.DataFrame(X[:, 20:30]).add_prefix("p").assign(label=y).to_csv("set.csv", index=False)
    entry = {"layout": "table", "path": "set.csv", "protocol": {"preset": "incremental", "first": 1, "step": 5}}
    config = resolve({"classification": {"datasets": {"set": entry}, "classifiers": ["auto_lvq"]}})
    found = check_dataset(config.classification, "set", seed=0)
    assert len([line for line in found.summary if line.startswith("Step")]) == 3
    assert ["Raise `first`" in problem for problem in found.problems] == [True]


@pytest.mark.parametrize(
    ("dataset", "study", "message"),
    [
        ({"positive": "a", "specificity": 0.9}, {}, "specificity"),
        ({"test_on": ["other"]}, {}, "all training rows at once"),
        ({}, {"permutations": 9}, "permutations"),
        ({"published": {"subspace": 80}}, {}, "subspace_lvq"),
        ({"protocol": {"preset": "incremental", "by": "site"}}, {}, "has no columns"),
        ({"protocol": "folds", "published": {"svm": 80}}, {}, "only the protocol incremental"),
    ],
)
def test_settings_that_would_be_ignored_or_would_leak_are_refused(dataset, study, message):
    entry = {"layout": "folders", "path": "set", "no_subjects": True, "protocol": "incremental"} | dataset
    with pytest.raises(InputError, match=message):
        resolve({"classification": {"datasets": {"set": entry}} | study})
