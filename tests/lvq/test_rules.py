import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logsumexp, ndtr

from lvqflow.lvq import rules
from lvqflow.lvq.online_loops import present, present_matrices, present_relevances

CLASSES = np.array([0, 0, 1, 1, 2])
SEEDS = st.integers(0, 10**6)


def step(rule, parameter, W, classes, x, label, rate=1.0):
    moved = np.array(W, float)
    arguments = np.array([x], float), np.array([label]), np.array([0]), np.array([rate])
    present(moved, np.array(classes), rule, parameter, *arguments, None)
    return moved - W


def gradient(cost, W):
    nudges = 1e-6 * np.eye(W.size).reshape(-1, *W.shape)
    return np.reshape([(cost(W + nudge) - cost(W - nudge)) / 2e-6 for nudge in nudges], W.shape)


def glvq_cost(d, label, steepness):
    right, wrong = d[label == CLASSES].min(), d[label != CLASSES].min()
    return expit(steepness * (right - wrong) / (right + wrong)), right + wrong


@given(SEEDS, st.floats(0.2, 5), st.integers(0, 2))
def test_rslvq_step_is_the_gradient_of_its_cost(seed, softness, label):
    x, *W = np.random.default_rng(seed).normal(size=(6, 4))

    def log_likelihood(W):
        f = -((x - W) ** 2).sum(axis=1) / (2 * softness)
        return logsumexp(f[label == CLASSES]) - logsumexp(f)

    expected = gradient(log_likelihood, np.array(W))
    np.testing.assert_allclose(step(rules.rslvq, softness, W, CLASSES, x, label), expected, atol=1e-6)


@given(SEEDS, st.floats(0.2, 5), st.integers(0, 1))
def test_two_classes_give_eq_4_and_its_phi_form(seed, v, label):
    x, *W = np.random.default_rng(seed).normal(size=(3, 4))
    d, delta = ((x - W) ** 2).sum(axis=1), np.arange(2) == label
    u = (d - d[::-1]) / (2 * v)
    for rule, omega in ((rules.rslvq, 1 / (1 + np.exp(u))), (rules.rslvq_phi, ndtr(-u * np.sqrt(2 * np.pi) / 4))):
        expected = 0.1 / v * (delta - omega)[:, None] * (x - W)
        np.testing.assert_allclose(step(rule, v, W, [0, 1], x, label, 0.1), expected, atol=1e-12)


def test_rslvq_is_stable_far_from_all_prototypes():
    assert step(rules.rslvq, 1e-6, [[0.0], [1.0]], [0, 1], [1000], 0, 1e-7).ravel() == pytest.approx([100, -99.9])


@pytest.mark.parametrize(
    ("rule", "parameter", "x", "label", "expected"),
    [
        (rules.lvq1, 0, 1, 0, [0.5, 0]),
        (rules.lvq1, 0, 1, 1, [-0.5, 0]),
        (rules.lfm, 0, 1, 0, [0, 0]),
        (rules.lfm, 0, 1, 1, [-0.5, -1.5]),
        (rules.lvq21, 1.0, 1, 0, [0.5, 1.5]),
        (rules.lvq21, 0.51, 1, 0, [0.5, 1.5]),  # the distances' ratio of 1/3 is the edge of window 0.5
        (rules.lvq21, 0.49, 1, 0, [0, 0]),
    ],
)
def test_crisp_rules_on_paper(rule, parameter, x, label, expected):
    assert step(rule, float(parameter), [[0.0], [4.0]], [0, 1], [x], label, 0.5).ravel().tolist() == expected


@given(SEEDS, st.floats(1, 10))
def test_glvq_step_is_the_scaled_gradient(seed, steepness):
    x, *W = np.random.default_rng(seed).normal(size=(6, 4))
    total = glvq_cost(((x - W) ** 2).sum(axis=1), 1, steepness)[1]
    slope = gradient(lambda W: glvq_cost(((x - W) ** 2).sum(axis=1), 1, steepness)[0], np.array(W))
    np.testing.assert_allclose(step(rules.glvq, steepness, W, CLASSES, x, 1), -2 * total / steepness * slope, atol=1e-6)


@pytest.mark.parametrize("missing", [None, True])
@pytest.mark.parametrize(("shape", "owners"), [(4, None), ((1, 2, 4), np.zeros(5, int)), ((3, 2, 4), CLASSES)])
def test_metric_moves_straight_down_the_gradient(shape, owners, missing):
    rng = np.random.default_rng(0)
    x, W, omega = rng.normal(size=4), rng.normal(size=(5, 4)), rng.normal(size=shape)

    x[1] = np.nan if missing else x[1]

    def cost(omega):
        maps = [np.diag(omega)] * 5 if owners is None else omega[owners]
        distances = [np.sum((own @ np.nan_to_num(x - w)) ** 2) for own, w in zip(maps, W, strict=True)]
        return glvq_cost(np.array(distances), 1, 2)[0]

    moved, downhill = omega.copy(), -gradient(cost, omega)
    lesson = W.copy(), CLASSES, rules.glvq, 2.0, x[None], np.array([1]), np.array([0]), np.array([0.1])
    if owners is None:
        present_relevances(*lesson, moved, 1.0, missing)
    else:
        present_matrices(*lesson, moved, owners, 1.0, missing)
    change = moved - omega
    np.testing.assert_allclose(change / np.linalg.norm(change), downhill / np.linalg.norm(downhill), atol=1e-6)
