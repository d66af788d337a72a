"""Training on the Gram matrix, against training on the vectors."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lvqflow.classifiers import CLASSIFIERS
from lvqflow.classifiers.trained import Products, Vectors
from lvqflow.core.blocks import Blocks
from lvqflow.lvq import gram_solver
from lvqflow.lvq.gram import centred_on, centred_products, gram_matrix, resolves_distances
from lvqflow.lvq.gram_solver import fit_prototypes
from lvqflow.lvq.start import Training

EUCLIDEAN = ["rslvq", "lvq1", "lvq21", "lfm", "glvq"]
SEEDS = st.integers(0, 10**6)
TRAIN, TEST = np.arange(31), np.arange(31, 45)


def wide(seed, dtype=float):
    rng, y = np.random.default_rng(seed), np.arange(45) % 3
    return (100 + rng.normal(size=(45, 70)) + 0.3 * rng.normal(size=(3, 70))[y]).astype(dtype), y


def both_ways(entry, X, y, counts, weights):
    solver = CLASSIFIERS.read(entry).online_solver()
    direct = solver.fit(Training(Blocks.of(X), y, weights, counts, np.random.default_rng(0)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(type(solver), "fit", None)  # so it cannot pass by taking the same way
        return direct, fit_prototypes(solver, Training(Blocks.of(X), y, weights, counts, np.random.default_rng(0)))


@given(SEEDS, st.sampled_from(EUCLIDEAN), st.integers(1, 3), st.sampled_from([0.01, 0.1]))
def test_same_prototypes_with_weights_and_several_per_class(seed, preset, count, rate):
    X, y = wide(seed)
    weights = np.random.default_rng(seed).uniform(0.2, 2, len(y))
    direct, ours = both_ways({"preset": preset, "learning_rate": rate}, X, y, np.array([count, 1, 2]), weights)
    for name in ("prototypes", "prototype_classes", "mean", "variances", "weight_seen", "learning_curve"):
        np.testing.assert_allclose(getattr(ours, name), getattr(direct, name), rtol=1e-8)
    assert (ours.diverged, ours.samples_presented) == (direct.diverged, direct.samples_presented)
    np.testing.assert_allclose(np.exp(ours.scores(X)), np.exp(direct.scores(X)), atol=1e-5)


@pytest.mark.parametrize(
    ("entry", "diverges"),
    [
        ({"preset": "lvq1", "learning_rate": 1, "epochs": 3}, False),  # a step onto the sample makes the scale 0
        ({"preset": "lvq21", "learning_rate": 0.5, "window": 1}, True),
    ],
)
def test_whole_steps_and_divergence(entry, diverges):
    X, y = wide(0)
    X, y = (X, np.arange(45) // 35) if diverges else (X + 5 * y[:, None], y)
    direct, ours = both_ways(entry, X, y, np.full(y.max() + 1, 1 if diverges else 2), np.ones(45))
    assert ours.diverged == direct.diverged == diverges
    np.testing.assert_allclose(ours.prototypes, direct.prototypes, rtol=1e-7)


@given(SEEDS)
def test_centring_uses_the_training_rows_alone(seed):
    X, _ = wide(seed)
    own, queries = centred_on(gram_matrix(X), TRAIN, TEST)
    offsets = X - X[TRAIN].mean(axis=0)
    np.testing.assert_allclose(own, offsets[TRAIN] @ offsets[TRAIN].T, atol=1e-7)
    np.testing.assert_allclose(queries[:, :-1], offsets[TEST] @ offsets[TRAIN].T, atol=1e-7)
    np.testing.assert_allclose(queries[:, -1], (offsets[TEST] ** 2).sum(axis=1), atol=1e-7)
    X[TEST] *= 1e6
    assert np.array_equal(centred_on(gram_matrix(X), TRAIN, TEST)[0], own)


@pytest.mark.parametrize("outlier", [1, 1e3])
@pytest.mark.parametrize("preset", [*EUCLIDEAN, "svm"])
def test_shared_matrix_gives_the_answers_of_the_vectors(preset, outlier, monkeypatch):
    monkeypatch.setattr(gram_solver, "_SAMPLES_PER_PASS_AND_PROTOTYPE", 0)
    X, y = wide(1)
    X[0] *= outlier
    assert resolves_distances(gram_matrix(X))
    answers = []
    for data in (Vectors(X), Products(gram_matrix(X))):
        training, queries = data.divided(TRAIN, TEST)
        answers.append(training.fit(CLASSIFIERS.read(preset), y[TRAIN], 0).answer(queries))
    assert answers[0][0].tolist() == answers[1][0].tolist()
    np.testing.assert_allclose(answers[1][1], answers[0][1], atol=1e-3)


def test_shared_matrix_is_not_used_where_an_outlier_or_offset_swamps_it():
    X, _ = wide(1)
    assert not resolves_distances(gram_matrix(X + 1e6))
    X[0] *= 1e5
    assert not resolves_distances(gram_matrix(X))


def test_wild_outlier_in_float32_is_left_to_the_vectors():
    X, y = wide(2, np.float32)
    X[0] *= 1e5
    solver, arguments = CLASSIFIERS.read("glvq").online_solver(), (X, y, np.ones(45), np.ones(3, int))
    direct = solver.fit(Training(Blocks.of(arguments[0]), *arguments[1:], np.random.default_rng(0)))
    ours = fit_prototypes(solver, Training(Blocks.of(arguments[0]), *arguments[1:], np.random.default_rng(0)))
    assert np.array_equal(ours.prototypes, direct.prototypes)


@pytest.mark.parametrize("preset", ["rslvq", "glvq", "svm"])
def test_samples_that_are_all_alike(preset):
    training, queries = Products(gram_matrix(np.full((45, 70), 0.1))).divided(TRAIN, TEST)
    predicted, confidence, _ = training.fit(CLASSIFIERS.read(preset), TRAIN % 3, 0).answer(queries)
    assert len(set(predicted)) == 1
    assert np.isfinite(confidence).all()


def test_new_rows_reach_a_gram_model_as_test_rows_do():
    X, _ = wide(0)
    expected = centred_on(gram_matrix(X), TRAIN, TEST)[1]
    np.testing.assert_allclose(centred_products(X[TRAIN], X[TEST]), expected, atol=1e-6)
