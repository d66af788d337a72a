"""What the opening, the console and the first table say of a comparison."""

import re

import numpy as np

from lvqflow.core.samples import FeatureTable, Intake, Rows
from lvqflow.evaluation.comparison import compare
from lvqflow.evaluation.predictions import Predictions, SplitResult
from lvqflow.report.comparison_results import DatasetResults, Names
from lvqflow.report.comparison_tables import accuracy_table
from lvqflow.report.comparison_text import findings, methods
from lvqflow.workflow.classification.checks import intake_of_numbers
from tests.support.numbers import study_of


def results_of(labels, copies=0, intake=None, **answers):
    """By preset, each classifier's answers as a string of a and b."""
    study = study_of(datasets={"t": {"layout": "table", "path": "t.csv"}}, classifiers=list(answers))
    number, results = np.arange(len(labels)), []
    rows, dataset = Rows(number.astype(str), number.astype(str), np.array(list(labels))), study.datasets["t"]
    for name, text in answers.items():
        predicted = np.array(list(text))
        scores = 1.0 * (predicted[:, None] == ["a", "b"])
        own = Predictions("t", "table", name, 0 * number, number, predicted, scores.max(1), scores, number < copies)
        results.append(SplitResult(0, own, False, {}, [], []))
    comparison, classifiers = compare(results, {"table": rows}, list(answers), 0), study.classifiers
    about = "classification", "t", dataset, Names([], classifiers), [], classifiers, None, False
    return DatasetResults(*about, rows, intake or Intake([], []), comparison, classifiers[0], {}, None)


def opening(*arguments, **answers):
    return " ".join(findings(results_of(*arguments, **answers)))


def test_nobody_wins_at_chance():
    text = opening("ab" * 50, rslvq="a" * 100, svm="ba" * 50)
    assert "rslvq" not in text and "svm" not in text and "50.0%" in text


def test_a_tie_names_both():
    text = opening("ab" * 50, rslvq="ab" * 45 + "ba" * 5, svm="ba" * 5 + "ab" * 45)
    assert "rslvq and svm" in text and "lead" not in text


def test_ignoring_a_rare_class_does_not_win():
    results = results_of("a" * 194 + "b" * 6, rslvq="a" * 200, svm="a" * 174 + "b" * 26)
    assert re.search(r"svm\D+highest balanced\D+94\.8%", next(findings(results)))
    first = accuracy_table(results).rows[0]
    assert first[2].startswith("50.0") and first[3].startswith("97.0")


def test_both_scores_are_given_where_a_split_has_copies():
    results = results_of("ab" * 50, 20, rslvq="ab" * 40 + "ba" * 10)
    for text in (" ".join(findings(results)), " ".join(accuracy_table(results).rows[0])):
        assert "80.0" in text and "75.0" in text


def test_methods_tell_of_missing_values_and_of_our_penalties():
    X = np.arange(40.0).reshape(20, 2)
    X[:3, 0] = np.nan
    results = results_of(
        "ab" * 10, intake=intake_of_numbers(FeatureTable(X, None, None), []), gmlvq="ab" * 10, lvq1="ab" * 10
    )
    sentences = [sentence.text for sentence in methods(results)]
    assert any("3 are missing" in text for text in sentences)
    [on_penalties] = [text for text in sentences if "lvqflow's own" in text]
    assert "gmlvq" in on_penalties
