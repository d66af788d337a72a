"""A stored model's `probability` and `unfamiliar`."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import softmax

import lvqflow
from lvqflow.classifiers import CLASSIFIERS
from lvqflow.classifiers.calibration import HeldOut, calibrated
from lvqflow.classifiers.files import CLASSIFIER
from lvqflow.classifiers.trained import Products, Vectors
from lvqflow.core.model import Scorer
from lvqflow.core.preprocessing import Preprocessing, Registration
from lvqflow.core.samples import FeatureTable, Rows
from lvqflow.evaluation.protocols import PROTOCOLS
from lvqflow.evaluation.tuning import Aim
from lvqflow.storage.feature_table import FEATURE_TABLE
from lvqflow.workflow.classification.final_model import fit_final
from lvqflow.workflow.classification.split import make_splits
from tests.support.blocks import own_threads


def clusters(count, seed, features=60):
    """Three that overlap."""
    rng, y = np.random.default_rng(seed), np.arange(count) % 3
    return (rng.normal(size=(count, features)) + 1.5 * np.eye(3, features)[y]).astype(np.float32), y.astype(str)


def final_model(X, labels, entry, training_rows):
    names, split = np.arange(len(X)).astype(str), np.where(np.arange(len(X)) < training_rows, "train", "test")
    preprocessing = Preprocessing(Registration(), False, "lbp", {})
    FEATURE_TABLE.write("table.h5", FeatureTable(X, Rows(names, names, labels, split=split), preprocessing))
    make_splits("table.h5", "splits.h5", PROTOCOLS.read("holdout"), 1, 0)
    fit_final("table.h5", "splits.h5", "model.h5", CLASSIFIERS.read(entry), 0, own_threads(), Aim())
    return CLASSIFIER.read("model.h5")


def answers(deficits, hits):
    return HeldOut(np.array(deficits, float), np.array(hits), np.zeros(len(hits)), np.zeros(len(hits)))


@pytest.mark.parametrize("factor", [1e-4, 1, 1e4])
def test_the_true_temperature_of_a_softmax_is_found(factor):
    rng = np.random.default_rng(0)
    logits = rng.normal(size=(20000, 4)) * 2
    truth = softmax(logits, axis=1).max(axis=1)
    deficits = (logits.max(axis=1, keepdims=True) - logits) * factor
    calibration = calibrated([answers(deficits, rng.random(len(truth)) < truth)], np.zeros(1))
    found = calibration.probability(logits * factor, logits.argmax(axis=1))
    np.testing.assert_allclose(found, truth, atol=0.02)


def test_eight_right_answers_give_nine_in_ten_and_wrong_ones_chance():
    model, X, winner = Scorer(lambda X: X), np.array([[2.0, 0]]), np.array([0])
    for hit, expected in ((True, 0.9), (False, 0.5)):
        calibration = calibrated([answers([[0, 2]] * 8, [hit] * 8)], np.zeros(1))
        assert calibration.probability(model.scores(X), winner) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("entry", ["rslvq", "lvq21", "svm", "gmlvq", {"preset": "lmrslvq", "reduce": 10}], ids=str)
def test_new_samples_are_as_often_right_as_it_says_and_strange_ones_are_flagged(entry):
    trained, (X, labels) = final_model(*clusters(703, 0), entry, 700), clusters(4000, 1)
    model, calibration, predicted = trained.model, trained.calibration, trained.predict(X)
    probability = calibration.probability(model.scores(X), np.searchsorted(trained.classes, predicted))
    for half in (probability > np.median(probability), probability <= np.median(probability)):
        assert probability[half].mean() == pytest.approx(np.mean(predicted[half] == labels[half]), abs=0.06)
    assert 0 < calibration.is_unfamiliar(model, X).mean() < 0.03
    X[:, -20:] += 2.5  # in features that tell no classes apart
    assert calibration.is_unfamiliar(model, X).mean() > 0.95


def test_class_weights_do_not_inflate_a_rare_classs_probability():
    """Between two Gaussians the true log odds are known: 2 x - 2, and those of the classes' shares."""
    rng = np.random.default_rng(0)
    y = rng.random(3000) < 0.1
    X = rng.normal(size=(3000, 2)) + np.outer(y, [2, 0])
    final_model(X, np.where(y, "rare", "common"), {"preset": "mrslvq", "class_weight": "balanced"}, 2990)
    model, new = lvqflow.load("model.h5"), np.column_stack([[0, 1.3, 2, 3], np.zeros(4)])
    np.testing.assert_allclose(model.predict_proba(new)[:, 1], 1 / (1 + 9 * np.exp(2 - 2 * new[:, 0])), atol=0.06)
    assert model.predict(new).tolist() == ["common", "rare", "rare", "rare"]


def test_test_rows_have_no_part_in_it():
    X, labels = clusters(120, 0)
    expected = final_model(X, labels, "rslvq", 90).calibration
    X[90:], labels[90:] = 100, "0"
    assert final_model(X, labels, "rslvq", 90).calibration == expected


@pytest.mark.parametrize("name", ["rslvq", "lvq21", "svm"])
def test_the_gram_matrix_gives_the_same_scale_as_the_vectors(name):
    (X, labels), rows, found = clusters(45, 0), np.arange(45), []
    for data in (Vectors(X), Products(X.astype(float) @ X.T)):
        training, queries = data.divided(rows[:30], rows[30:])
        trained = training.fit(CLASSIFIERS.read(name), labels[:30], 0)
        found.append(trained.held_out(queries, labels[30:]))
    np.testing.assert_allclose(found[0].deficits, found[1].deficits, rtol=1e-2, atol=1e-2)
    np.testing.assert_allclose(found[0].novelty, found[1].novelty, rtol=1e-3)


def test_novelty_is_the_squared_distance_to_the_nearest_prototype():
    X, labels = clusters(60, 0)
    model = Vectors(X).fit(CLASSIFIERS.read({"preset": "rslvq", "prototypes_per_class": 2}), labels, 0).model
    np.testing.assert_allclose(model.novelty(X), cdist(X, model.prototypes, "sqeuclidean").min(axis=1), rtol=1e-5)


def test_it_survives_saving_but_not_more_training():
    X, labels = clusters(120, 0)
    trained = final_model(X, labels, "rslvq", 90)
    estimator = lvqflow.load("model.h5")
    lvqflow.save(estimator, "same.h5")
    lvqflow.save(estimator.partial_fit(X, labels.astype(int)), "trained_on.h5")
    assert CLASSIFIER.read("same.h5").calibration == trained.calibration
    assert CLASSIFIER.read("trained_on.h5").calibration is None
    assert CLASSIFIER.read("trained_on.h5").preprocessing == trained.preprocessing
