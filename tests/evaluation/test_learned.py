"""What the splits' models have learned from a table."""

import numpy as np
import pytest
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import lvqflow
from lvqflow.classifiers import CLASSIFIERS
from lvqflow.classifiers.trained import fit_classifier
from lvqflow.core.blocks import Blocks
from lvqflow.evaluation.evidence.importance import CANDIDATES, score_drops
from lvqflow.evaluation.evidence.learned import pooled_readings
from lvqflow.evaluation.evidence.reading import read_model
from lvqflow.lvq.relevances import without_idle_directions
from tests.support.numbers import cohort, features_of, learned_by_split, mean_relevances, number_frame, rows_of

WITH_A_METRIC = ["gmlvq", "grlvq", "lmrslvq", {"preset": "gmlvq", "reduce": 12}, {"preset": "gmlvq", "epochs": 10}]


def reading_of(entry, X, labels):
    trained, rows = fit_classifier(CLASSIFIERS.read(entry), X, labels, 0), Blocks.of(X)
    return read_model(trained, trained.classes, rows, rows, X)


def pooled(table, entry):
    splits = [(each.test, each.reading) for each in learned_by_split(table, entry)]
    y = np.unique(table["label"], return_inverse=True)[1]
    _, *pooled = pooled_readings(lambda: iter(splits), Blocks.of(features_of(table)), y)
    return [reading for _, reading in splits], *pooled


@pytest.mark.parametrize("entry", WITH_A_METRIC, ids=str)
def test_planted_markers_come_first_in_any_units(entry):
    table, markers = cohort(1, shift=2)
    relevances = mean_relevances(table, entry)
    assert {f"x{column}" for column in np.argsort(-relevances)[:2]} == markers
    assert relevances.sum() == pytest.approx(1)
    rescaled = table.assign(**{name: 1024 * table[name] for name in [min(markers), "x0"]})
    np.testing.assert_allclose(mean_relevances(rescaled, entry), relevances, atol=0.005)


def test_with_independent_columns_the_relevances_are_the_estimators():
    table = cohort(0, subjects=200, columns=6)[0]
    X, labels = features_of(table), rows_of(table).label
    model, found = lvqflow.GMLVQ(random_state=0).fit(X, labels), reading_of("gmlvq", X, labels)
    np.testing.assert_allclose(found.distance.axes.T @ found.distance.axes, model.relevance_matrix_, atol=1e-5)
    np.testing.assert_allclose(found.prototypes, model.prototypes_)
    np.testing.assert_allclose(found.distance.test_rows, model.project(X, 2), atol=1e-5)


def test_weight_on_the_difference_of_two_equal_columns_is_taken_out():
    """The map (1, 5, -5) acts on such data as (1, 0, 0)."""
    axes = np.array([[0, 1.0, 1], [1, 0, 0]])
    np.testing.assert_allclose(without_idle_directions(np.array([[[1.0, 5, -5]]]), axes), [[[1, 0, 0]]], atol=1e-12)


@pytest.mark.parametrize("entry", ["gmlvq", "lgmlvq", {"preset": "gmlvq", "epochs": 10}], ids=str)
def test_surplus_and_constant_columns_get_no_false_weight(entry):
    rng, y = np.random.default_rng(0), np.arange(300) % 2
    marker, noise = rng.normal(size=300) + 3 * y, rng.normal(size=300)
    X = np.column_stack([marker, noise, 2.54 * noise, 7 - noise, np.full(300, 4.0)])
    distance = reading_of(entry, X, y).distance
    matrix = distance.axes.T @ distance.axes
    for idle in ([0, 1, -1, 0, 0], [0, 1, 0, 1, 0], [0, 0, 0, 0, 1]):
        np.testing.assert_allclose(matrix @ idle, 0, atol=1e-6)
    assert distance.relevances[0] > 0.8


def test_a_weak_direction_that_decides_is_kept():
    """As in a spectrum: the classes differ only in a small gap between two columns."""
    rng, y = np.random.default_rng(0), np.arange(300) % 2
    level = rng.normal(size=300)
    X = np.column_stack([level, level + 0.1 * y + 0.02 * rng.normal(size=300), rng.normal(size=300)])
    assert reading_of("mrslvq", X, y).distance.relevances[:2].sum() > 0.9


def test_each_class_of_a_local_metric_has_its_own_relevances():
    rng, y = np.random.default_rng(0), np.arange(600) % 2
    X = rng.normal(size=(600, 3)) * np.array([[0.1, 1, 1], [1, 0.1, 1]])[y]
    assert reading_of("lmrslvq", X, y).distance.by_class.argmax(axis=1).tolist() == [0, 1]


def test_the_pooled_figures_are_plain_means_over_the_splits():
    table = number_frame(rows=180, subjects=30)
    readings, order, profiles, distance = pooled(table, "gmlvq")
    relevances = np.array([each.distance.relevances for each in readings])
    expected = [relevances.mean(axis=0), *np.quantile(relevances, (0.025, 0.975), axis=0)]
    np.testing.assert_allclose(distance.relevances, expected)
    ranks = np.argsort(np.argsort(-relevances))
    np.testing.assert_allclose(distance.among_first, (ranks < distance.first).mean(axis=0))

    matrix = np.mean([each.distance.axes.T @ each.distance.axes for each in readings], axis=0)
    np.testing.assert_allclose(distance.matrix, matrix[np.ix_(order, order)], atol=1e-6)
    np.testing.assert_allclose(distance.eigenvalues, np.linalg.eigvalsh(matrix)[::-1], atol=1e-6)
    np.testing.assert_allclose(
        profiles.centres[1][0], np.mean([each.prototypes[1] for each in readings], axis=0)[order]
    )
    medians = table.groupby("label")[[f"x{column}" for column in order]].median()
    np.testing.assert_allclose(profiles.quantiles[:, 2], medians)


def test_in_the_plane_the_test_rows_of_all_splits_lie_by_their_prototypes():
    table = number_frame(rows=180, subjects=30, features=12)
    plane = pooled(table, "gmlvq")[3].plane
    nearest = np.linalg.norm(plane.positions[:, None] - plane.prototypes, axis=2).argmin(axis=1)
    assert plane.rows.tolist() == list(range(180))
    assert np.mean(np.array(["a", "b", "c"])[plane.prototype_classes[nearest]] == table["label"]) > 0.85


def test_a_class_on_both_sides_of_another_shows_its_prototypes_and_not_their_mean():
    table = cohort(0, shift=0, visits=1, columns=2)[0]
    table["x0"] = np.random.default_rng(0).normal(10, 0.5, 60) + (table["label"] == "ill") * np.tile([-4, 4], 30)
    _, order, profiles, _ = pooled(table, {"preset": "gmlvq", "prototypes_per_class": 2})
    assert order[0] == 0 and sorted(profiles.shown(0)[:, 0]) == pytest.approx([6, 14], abs=1)


def test_a_euclidean_model_has_prototypes_alone_and_a_foreign_one_nothing():
    X, labels = features_of(table := number_frame()), rows_of(table).label
    assert reading_of("rslvq", X, labels).distance is None
    assert reading_of("logistic_regression", X, labels) is None


def drops_of(table):
    X, rows, half = features_of(table), rows_of(table), np.arange(len(table)) % 2 == 0
    trained = fit_classifier(CLASSIFIERS.read("logistic_regression"), X[half], rows.label[half], 0)
    sides = [(Blocks.of(X[side]), rows.take(np.flatnonzero(side))) for side in (half, ~half)]
    return score_drops(trained, trained.classes, *sides, 0), half


def test_permutation_importance_is_scikit_learns():
    table = cohort(0, shift=2, subjects=2000, visits=1, columns=5)[0]
    (found, half), X, y = drops_of(table), features_of(table), table["label"]
    plain = make_pipeline(StandardScaler(), LogisticRegression()).fit(X[half], y[half])
    for measure in ("balanced_accuracy", "roc_auc"):
        expected = permutation_importance(plain, X[~half], y[~half], scoring=measure, random_state=0).importances_mean
        assert expected.max() > 0.1
        np.testing.assert_allclose(found.by_measure[measure], expected, atol=0.045)  # three standard errors


def test_of_a_wide_table_only_candidates_are_shuffled():
    table, markers = cohort(0, shift=3, columns=300)
    columns = drops_of(table)[0].columns
    assert len(columns) == CANDIDATES and markers <= {f"x{column}" for column in columns}
