"""The values in the result tables, from made-up results whose scores can be worked out."""

import random
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import beta, binom

from lvqflow.core.objects import ViewRows
from lvqflow.core.preprocessing import Preprocessing, Registration
from lvqflow.core.samples import FeatureTable, Rows
from lvqflow.evaluation.comparison import compare
from lvqflow.evaluation.predictions import Predictions, SplitResult
from lvqflow.evaluation.stream import Curves, StreamResult
from lvqflow.storage import work_files
from lvqflow.storage.feature_table import FEATURE_TABLE
from lvqflow.vision.objects.base import Detectors, ObjectTable
from lvqflow.vision.objects.files import OBJECT_TABLE
from lvqflow.vision.objects.parts import ColourAndParts
from lvqflow.workflow.classification.aggregate import aggregate_splits
from lvqflow.workflow.lifelong.stream import aggregate_streams
from tests.support.project import read_tsv

# 100 subjects with five images each.
SUBJECT = np.arange(500) // 5
ROWS = Rows(np.arange(500).astype(str), SUBJECT.astype(str), np.array(["a", "a", "a", "b", "b"] * 100))
RIGHT = {"good": SUBJECT < 80, "poor": SUBJECT < 50, "twin": SUBJECT < 80}


def split_results(features="one"):
    results = []
    for classifier, right in RIGHT.items():
        predicted = np.where(right, ROWS.label, "a")  # so a failed subject has 3 of 5 right
        for split in range(2):
            rows = np.flatnonzero(split == SUBJECT % 2)
            answers = np.full(len(rows), split), rows, predicted[rows], rows / 1000, np.zeros((len(rows), 2)), rows < 0
            results.append(SplitResult(split, Predictions("set", features, classifier, *answers), False, {}, [], []))
    return results


def aggregated(job, results, outputs, **arguments):
    files = [f"result{number}.h5" for number in range(len(results))]
    for file, result in zip(files, results, strict=True):
        work_files.write(file, result)
    job(results=files, scores="scores.h5", seed=0, **{name: name for name in outputs}, **arguments)
    return {name: read_tsv(name) for name in outputs}


def expression_tables(results):
    for name in ("one", "two"):
        table = FeatureTable(np.zeros((500, 1)), ROWS, Preprocessing(Registration(), False, "lbp", {}))
        FEATURE_TABLE.write(f"{name}.h5", table)
    names = {"feature_names": ["one", "two"], "classifier_names": list(RIGHT)}
    outputs = ("summary", "predictions", "differences", "classes", "calibration", "breakdown", "sweeps", "robustness")
    return aggregated(
        aggregate_splits, results, (*outputs, "choices"), tables=["two.h5", "one.h5"], metric=None, **names
    )


def numbers(row, *columns):
    return [float(row[column]) for column in columns]


def test_differences_and_summary_on_paper():
    tables = expression_tables(split_results("one") + split_results("two"))
    assert [(row["features"], row["classifier"], row["other"]) for row in tables["differences"]] == [
        (features, *pair)
        for features in ("one", "two")
        for pair in (("good", "poor"), ("good", "twin"), ("poor", "twin"))
    ]
    # good leads by 2 of 5 images on 30 of the 100 subjects, so a resample's lead is binomial in the subjects.
    low, high = 0.4 * binom.ppf([0.025, 0.975], 100, 0.3) / 100
    found = [numbers(row, "difference", "low", "high") for row in tables["differences"][:3]]
    assert [row[0] for row in found] == [0.12, 0, -0.12]
    np.testing.assert_allclose(found, [[0.12, low, high], [0, 0, 0], [-0.12, -high, -low]], atol=0.0041)
    assert [numbers(row, "accuracy_mean", "balanced_accuracy") for row in tables["summary"][:2]] == [
        [0.92, 0.9],
        [0.8, 0.75],
    ]


def test_order_of_the_results_changes_no_table():
    results = split_results("one") + split_results("two")
    expected = expression_tables(results)
    random.Random(0).shuffle(results)
    assert expression_tables(results) == expected
    assert all(float(row["confidence"]) == int(row["path"]) / 1000 for row in expected["predictions"])


def test_missing_doubled_and_unpaired_results_are_not_scored():
    first, *others = split_results()
    moved = replace(first, predictions=replace(first.predictions, row=first.predictions.row + 1))
    for results in (others, [first, first, *others], [moved, *others]):
        with pytest.raises(ValueError, match="good"):
            compare(results, {"one": ROWS}, list(RIGHT), 0)


def test_feature_sets_with_different_splits_are_not_compared():
    swapped = []
    for result in split_results("two"):
        predictions = replace(result.predictions, split=1 - result.predictions.split)
        swapped.append(replace(result, split=1 - result.split, predictions=predictions))
    with pytest.raises(ValueError, match="split one and two differently"):
        compare(split_results("one") + swapped, {"one": ROWS, "two": ROWS}, list(RIGHT), 0)


def lifelong_tables(order):
    """One category. Of the test objects, 100 are positive and 50 negative, with four views each."""
    names = np.array([f"o{number:03}" for number in range(153)])
    targets, training = np.where(np.arange(153) < 102, 1, -1), np.isin(np.arange(153), [0, 1, 152])
    views = names.repeat(4), names.repeat(4), training.repeat(4), targets.repeat(4)[:, None]
    rows = ViewRows(*views, categories=["cup"], groups=["shape"], notes=[])
    detectors = Detectors(ColourAndParts(), np.zeros((0, 128)), np.zeros(0))
    OBJECT_TABLE.write("table.h5", ObjectTable(np.zeros((612, 1)), rows, detectors))
    yes = {"misses": np.arange(150) < 70, "false alarms": np.arange(150) < 120}
    results = []
    for learner, accuracy in (("misses", 0.85), ("false alarms", 0.8)):
        for run in range(2):
            one = np.ones((1, 1), int)
            curves = Curves(one[0], one[0] * 0.5, one[0] + run, one * accuracy, one > 0, one, one * accuracy, one > 0)
            results.append(
                StreamResult(learner, run, names[:2], curves, names[~training], 4 * yes[learner][:, None], [], [])
            )
    outputs = ("summary", "curves", "categories")
    return aggregated(aggregate_streams, results[::order], outputs, table="table.h5", learner_names=list(yes))


def test_category_intervals_on_paper():
    tables = lifelong_tables(1)
    misses, false_alarms = tables["categories"]
    assert numbers(misses, "positive_train_objects", "positive_test_objects", "balanced_accuracy") == [2, 100, 0.85]
    # Objects are right or wrong as a whole, so under Jeffreys' prior each side's rate has a beta distribution.
    for row, (hits, rejections) in ((misses, (70, 50)), (false_alarms, (100, 30))):
        rates = beta.rvs(
            [[hits + 0.5], [rejections + 0.5]], [[100.5 - hits], [50.5 - rejections]], size=(2, 10**5), random_state=0
        )
        assert numbers(row, "low", "high") == pytest.approx(np.quantile(rates.mean(axis=0), [0.025, 0.975]), abs=0.006)
    assert lifelong_tables(-1) == tables
