import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from lvqflow.evaluation.stream import run_stream
from lvqflow.lifelong import LEARNERS
from lvqflow.lifelong.base import TRANSFORMS, scaled_alike
from lvqflow.lifelong.clvq_plus import CLVQPlusState, forward_selection
from lvqflow.lifelong.linear import StreamingLDAState, descend
from lvqflow.lifelong.state import Stream
from tests.support.data import object_stream


@pytest.mark.parametrize("learner", list(LEARNERS))
def test_every_learner_beats_chance_on_unseen_objects(learner):
    objects = list(object_stream(1, objects=60, features=100))
    test = tuple(np.vstack(part) for part in zip(*objects[30:], strict=True))
    curves = run_stream(learner().begin(Stream(100, 4, 3, 0)), objects[:30], test)
    assert curves.accuracy[-1].mean() > 0.62
    assert curves.epoch[-1] == 30


def test_perceptron_step_on_paper():
    weights, biases = np.array([[0.25, 0.0], [1, 1]]), np.zeros(2)
    descend(weights, biases, np.array([[2.0, 4]]), np.array([[1], [0]], np.int8), np.array([0]), 0.1)
    step = 0.1 * (1 - np.tanh(0.5)) / np.cosh(0.5) ** 2
    np.testing.assert_allclose(weights, [[0.25 + 2 * step, 4 * step], [1, 1]])
    np.testing.assert_allclose(biases, [-step, 0])


def test_perceptrons_threshold_lies_midway_between_all_views_so_far_under_its_current_weights():
    objects, state = list(object_stream(0)), LEARNERS.read("slp").begin(Stream(25, 4, 3, 0))
    state.learn_all(objects)
    X, T = (np.vstack(part) for part in zip(*objects, strict=True))
    for c, scores in enumerate(state.scores(X).T):
        assert scores[T[:, c] > 0].mean() == pytest.approx(-scores[T[:, c] < 0].mean())


@pytest.mark.parametrize("name", ["clvq", "clvq_star", "slp"])
def test_loud_shape_features_do_not_hide_colour_by_default(name):
    rng, learner = np.random.default_rng(0), LEARNERS.read(name)
    is_red = np.arange(60) % 2 == 0
    shapes = np.repeat(20 * rng.random((60, 100)) * (rng.random((60, 100)) < 0.3), 4, axis=0)
    X = np.hstack([np.repeat(np.column_stack([is_red, ~is_red]), 4, axis=0), shapes + rng.random(shapes.shape)])
    X, T = learner.prepared(X, thresholds=np.ones(100)), np.repeat(np.where(is_red, 1, -1), 4)[:, None]
    objects = list(zip(np.split(X[:120], 30), np.split(T[:120], 30), strict=True))
    assert run_stream(learner.begin(Stream(102, 1, 3, 0)), objects, (X[120:], T[120:])).accuracy[-1, 0] > 0.9


def test_caution_moves_the_offline_border_as_far():
    objects = [(np.array([[0.0]]), np.array([[-1]])), (np.array([[8.0]]), np.array([[1]]))]
    state = LEARNERS.read({"preset": "offline", "caution": 3}).begin(Stream(1, 1, 1, 0))
    list(state.follow(objects))
    assert state.thresholds / state.weights == pytest.approx(1, abs=0.01)


def test_streaming_lda_points_as_scikit_learns():
    rng = np.random.default_rng(0)
    y = rng.choice([-1, 1], 200)
    X = (rng.normal(size=(200, 5)) @ rng.normal(size=(5, 5)) + y[:, None]).astype(np.float32)
    state = StreamingLDAState(Stream(5, 1, 3, 0), shrinkage=1e-9, caution=0)
    for rows in np.split(np.arange(200), 10):
        state.learn(X[rows], y[rows, None])
    theirs = LinearDiscriminantAnalysis().fit(X.astype(float), y).coef_
    np.testing.assert_allclose(
        state.weights / np.linalg.norm(state.weights), theirs / np.linalg.norm(theirs), atol=1e-5
    )


@pytest.mark.parametrize("seed", range(5))
def test_forward_selection_equals_brute_force(seed):
    rng = np.random.default_rng(seed)
    covariance, difference, chosen = np.cov(rng.normal(size=(12, 20))), rng.normal(size=12), []

    def length(features):
        return difference[features] @ np.linalg.solve(covariance[np.ix_(features, features)], difference[features])

    for _ in range(5):
        chosen.append(max(set(range(12)) - set(chosen), key=lambda f: length([*chosen, f])))
    assert forward_selection(np.array([difference[::-1], difference]), covariance, 5)[1].tolist() == chosen


def test_caution_moves_the_border_of_streaming_lda_as_that_of_plus():
    state = StreamingLDAState(Stream(1, 1, 1, 0), shrinkage=0.5, caution=3)
    state.learn_all([(np.array([[0]]), np.array([[-1]])), (np.array([[8]]), np.array([[1]]))])
    assert state.thresholds / state.weights == pytest.approx(1)


def test_clvq_margin_on_paper():
    state = LEARNERS.read("clvq_star").begin(Stream(1, 1, 2, 0))
    state.learn(np.array([[0.0], [4.0]]), np.array([[-1], [1]]))
    state.nodes[:, 0] = np.where(state.node_labels[0] > 0, 4, 0)
    assert state.scores_and_margins(np.array([[3.0], [0.0]]))[1].ravel().tolist() == [(9 - 1) / (9 + 1), -1]


def test_plus_draws_a_lone_objects_node_towards_the_others():
    state = CLVQPlusState(Stream(2, 1, 1, 0), feature_share=0.5, shrinkage=0.5, caution=3)
    state.learn(np.array([[0, 1]]), np.array([[-1]]))
    state.learn(np.array([[8, 1]]), np.array([[1]]))
    assert state.nodes.ravel().tolist() == [0, 2]
    assert np.sign(state.scores(np.array([[0.9, 1], [1.1, 1]]))).ravel().tolist() == [-1, 1]


def test_plus_keeps_to_5_percent_and_does_not_grow():
    state, sizes = LEARNERS.read("clvq_plus").begin(Stream(716, 4, 3, 0)), []
    for X, T in object_stream(0, features=716):
        state.learn(X, T)
        sizes.append(sum(np.size(value) for value in vars(state).values()))
    assert len(set(sizes[2:])) == 1
    assert max(len(state.features_of(c)) for c in range(4)) == 35


def test_blocks_scaled_alike_on_paper():
    X = np.array([[3.0, 4, 0, 12, 5], [0, 0, 0, 0, 2]])
    np.testing.assert_allclose(scaled_alike(X, np.zeros(2)), [[0.6, 0.8, 0, 12 / 13, 5 / 13], [0, 0, 0, 0, 1]])


@pytest.mark.parametrize(
    ("transform", "expected"),
    [("raw", [0.25, 0.0025, 0.6, 0.8]), ("dense", [0.5, 0.05, 0.6, 0.8]), ("sparse", [0.5, 0, 0, 0.8])],
)
def test_transforms(transform, expected):
    assert TRANSFORMS[transform](np.array([[0.25, 0.0025, 0.6, 0.8]]), np.array([0.7, 0.7]))[0] == pytest.approx(
        expected
    )


def test_the_weights_of_chosen_features():
    rng = np.random.default_rng(0)
    X, T = rng.random((60, 4)) * (rng.random((60, 4)) < 0.5), np.repeat([1, -1], 30)[:, None]
    X[:30, 2] += 1
    clvq, plus = (
        LEARNERS.read(entry).begin(Stream(4, 1, 3, 0))
        for entry in ("clvq", {"preset": "clvq_plus", "feature_share": 1})
    )
    for state in (clvq, plus):
        state.learn(X, T)
    assert clvq.feature_weights(0) == pytest.approx([np.mean(T[X[:, f] > 0] > 0) for f in clvq.features_of(0)])
    assert (plus.features_of(0)[0], plus.feature_weights(0).sum()) == (2, pytest.approx(1))
    assert plus.feature_weights(0)[0] > 0.9
