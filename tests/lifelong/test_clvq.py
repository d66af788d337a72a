import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lvqflow.lifelong.clvq import CLVQStarState, CLVQState
from lvqflow.lifelong.clvq_trial import Trial
from lvqflow.lifelong.state import Stream
from tests.support.data import object_stream
from tests.support.plain_clvq import PlainCLVQ

STILL = {"epsilon": 0.0, "learning_rate": 0.0, "rate_halved_after": 1.0}


def taught(*objects, window=3, **settings):
    (X, T), *_ = objects
    state = CLVQState(Stream(len(X[0]), len(T[0]), window, 0), **STILL | settings)
    for X, T in objects:
        state.learn(np.array(X, float), np.array(T))
    return state


@given(st.integers(0, 10**6), st.sampled_from([0, 0.03]), st.sampled_from([0, 0.2]), st.booleans())
def test_same_decisions_as_the_plain_transcription(seed, epsilon, rate, star):
    settings = {"epsilon": epsilon, "learning_rate": rate, "rate_halved_after": 8.0}
    state = (CLVQStarState if star else CLVQState)(Stream(25, 4, 3, seed), **settings)
    plain = PlainCLVQ(settings | {"window": 3}, 25, 4, seed, star)
    for X, T in object_stream(seed):
        state.learn(X, T)
        plain.learn(X, T)
        np.testing.assert_array_equal(state.node_labels.T, plain.U)
        np.testing.assert_allclose(state.nodes, plain.W, atol=1e-12)
        assert {c: state.features_of(c).tolist() for c in plain.S} == plain.S
    fresh = np.random.default_rng(seed).random((30, 25)).astype(np.float32)
    np.testing.assert_array_equal(state.scores(fresh), plain.predict(fresh.astype(float)))


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_the_columns_changes_nothing(seed):
    """Scores tie all the time, since they count activity. The values themselves differ, as real features' do."""
    rng = np.random.default_rng(seed)
    objects = [(X * rng.uniform(0.5, 1, X.shape), T) for X, T in object_stream(seed, views=3)]
    order = rng.permutation(25)
    given, shuffled = taught(*objects), taught(*[(X[:, order], T) for X, T in objects])
    for c in range(4):
        assert order[shuffled.features_of(c)].tolist() == given.features_of(c).tolist()
    np.testing.assert_array_equal(shuffled.nodes, given.nodes[:, order])


def test_step_0_the_oldest_object_leaves():
    state = taught(*[([[value]], [[1]]) for value in (1, 2, 3, 4)])
    assert state.window_views.ravel().tolist() == [2, 3, 4]


def test_step_1_counts_each_view_once_and_skips_unknown_labels():
    state = taught(([[1, 1, 0], [1, 0, 0]], [[1], [1]]), ([[0, 1, 0]], [[-1]]), ([[1, 1, 1]], [[0]]))
    assert state.positive_counts.tolist() == [[2, 1, 0]]
    assert state.negative_counts.tolist() == [[0, 1, 0]]
    assert state.weights(0).tolist() == [1, 0.5, 0]


def test_step_2_starts_on_the_best_feature_and_its_strongest_view():
    state = taught(([[1, 2], [0, 5], [0, 3]], [[1, 0]] * 3))
    assert state.features_of(0).tolist() == [1]
    assert state.nodes.tolist() == [[0, 5]]
    assert state.node_labels.tolist() == [[1], [0]]
    assert state.scores(np.ones((1, 2))).tolist() == [[1, -1]]


def test_eq_2_moves_selected_features_only_at_a_falling_rate():
    # The node wins once at its own view, which halves the rate. Then 4 + 0.25 * (8 - 4) = 5, and 5 - 0.125 * (1 - 5).
    objects = [([[4, 0]], [[1]]), ([[8, 6]], [[1]]), ([[1, 0]], [[-1]])]
    assert taught(*objects[:2], window=1, learning_rate=0.5).nodes.tolist() == [[5, 0]]
    assert taught(*objects, window=1, learning_rate=0.5).nodes[0].tolist() == [5.5, 0]


def test_step_3_adds_the_feature_that_the_missed_positives_have():
    # On feature 0 alone, the last object coincides with the negative node. Feature 2 brings it nearer the positive one.
    state = taught(([[1, 0, 0.5]] * 2 + [[1, 0, 0]], [[1]] * 3), ([[0, 1, 0]], [[-1]]), ([[0, 0, 3]], [[1]]))
    assert state.features_of(0).tolist() == [0, 2]
    assert len(state.nodes) == 2


def test_step_3_removes_a_feature_only_if_that_helps():
    views, nodes = np.array([[0.0, 3], [1, 3]]), np.array([[1.0, 3], [0, 0]])
    trial = Trial(views.T.copy(), np.array([-1, 1]), nodes, np.array([1, -1], np.int8), np.arange(2), np.ones(2), 0)
    assert (trial.errors, trial.misses_prevail) == (1, False)
    assert not trial.try_removing(0)
    assert trial.try_removing(1)
    assert (trial.errors, trial.features.tolist()) == (0, [0])


def test_step_4_one_node_serves_all_categories_that_it_helps():
    state = taught(([[1, 0]], [[1, 1, 1]]), ([[0, 1]], [[-1, -1, 1]]))
    assert state.nodes[3:].tolist() == [[0, 1]]
    assert state.node_labels[:, 3].tolist() == [-1, -1, 0]


def test_step_4_keeps_no_node_whose_gain_is_within_epsilon():
    objects = [([[1, 0]] * 9, [[1]] * 9), ([[0, 1]], [[-1]])]
    assert [len(taught(*objects, epsilon=epsilon).nodes) for epsilon in (0.09, 0.1)] == [2, 1]


@pytest.mark.parametrize("labels", [[1, -1, -1], [-1, 1, 1]])
def test_step_5_stops_on_contradictions_and_keeps_a_feature(labels):
    state = taught(*[([[1, 1]], [[label]]) for label in labels])
    assert len(state.features_of(0)) == 1
