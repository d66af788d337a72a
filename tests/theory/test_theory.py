import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import quad, solve_ivp
from scipy.special import expit
from scipy.stats import norm

from lvqflow import theory
from lvqflow.theory.dynamics import derivative, gate, trajectory
from lvqflow.theory.model import STANDARD_START, Clusters, Learning, boundary, simulate
from lvqflow.theory.settings import LVQ21, RSLVQ, RULES

pytestmark = pytest.mark.filterwarnings("error")
SETS = {"A": Clusters(1, 0.5, 1, 1), "B": Clusters(1, 0.7, 1, 1), "C": Clusters(1.5, 0.7, 0.5, 2)}
STATE = np.array([0.6, -0.1, 0.2, 0.7, 1, 0.15, 0.8])
# Computed independently: set, rule, eta, v_soft, and the errors at times 1, 5, 20, 50 and infinity.
REFERENCE = [
    ("A", "lvq1", 0.5, None, [0.34160, 0.27562, 0.25423, 0.25241, 0.25238]),
    ("A", "lvq21", 0.5, None, [0.34156, 0.27505, 0.25009, 0.24404, 0.23975]),
    ("A", "lfm", 0.5, None, [0.38874, 0.33832, 0.32588, 0.32563, 0.32563]),
    ("A", "rslvq_phi", 0.5, 0.5, [0.35827, 0.31410, 0.30477, 0.30456, 0.30456]),
    ("A", "rslvq", 0.5, 0.5, [0.35736, 0.31188, 0.30202, 0.30176, 0.30176]),
    ("B", "lvq1", 0.5, None, [0.33426, 0.28509, 0.23735, 0.21906, 0.21728]),
    ("B", "lvq21", 0.5, None, [0.31644, 0.25885, 0.30000, 0.30000, 0.30000]),
    ("B", "lfm", 0.5, None, [0.37593, 0.32108, 0.29855, 0.28945, 0.28431]),
    ("B", "rslvq_phi", 0.5, 0.5, [0.33971, 0.28590, 0.26438, 0.26193, 0.26187]),
    ("B", "rslvq", 0.5, 0.5, [0.33861, 0.28318, 0.26128, 0.25896, 0.25892]),
    ("C", "lvq1", 0.5, None, [0.16797, 0.13552, 0.11557, 0.11525, 0.11536]),
    ("C", "lvq21", 0.5, None, [0.15786, 0.23600, 0.30000, 0.30000, 0.30000]),
    ("C", "lfm", 0.5, None, [0.25945, 0.20042, 0.17856, 0.17523, 0.17487]),
    ("C", "rslvq_phi", 0.5, 0.5, [0.19593, 0.16547, 0.15564, 0.15419, 0.15412]),
    ("C", "rslvq", 0.5, 0.5, [0.19387, 0.16239, 0.15274, 0.15133, 0.15126]),
    ("C", "rslvq_phi", 0.8, 1.5, [0.16378, 0.12914, 0.11937, 0.11839, 0.11845]),
    ("C", "rslvq", 0.8, 1.5, [0.16375, 0.12890, 0.11871, 0.11757, 0.11767]),
    ("B", "rslvq", 0, 0.5, [0.22469, 0.21310, 0.20475, 0.20412, 0.20412]),
    ("C", "lvq1", 0, None, [0.11821, 0.11419, 0.10797, 0.10832, 0.10832]),
    ("C", "rslvq_phi", 0, 0.5, [0.11023, 0.10885, 0.10784, 0.10755, 0.10752]),
    ("C", "rslvq", 0, 0.5, [0.11029, 0.10882, 0.10795, 0.10769, 0.10766]),
]


@pytest.mark.parametrize(("name", "rule", "eta", "v_soft", "expected"), REFERENCE)
def test_reference_errors(name, rule, eta, v_soft, expected):
    errors = theory.learning_curve(rule, [1, 5, 20, 50, np.inf], **vars(SETS[name]), eta=eta, v_soft=v_soft)
    np.testing.assert_allclose(errors, expected, atol=2e-5, rtol=0)


def test_reference_slopes_and_best_errors():
    for rule, expected in {
        "lvq1": [0.404863, -0.067356, -0.232012, 0.238394, 0.336198, -0.157511, 0.577342],
        "rslvq": [0.147856, -0.016921, -0.189632, 0.100473, 0.025292, -0.106020, 0.144973],
    }.items():
        np.testing.assert_allclose(
            0.8 * derivative(STATE, SETS["C"], Learning(RULES[rule], 0.8, 1.5)), expected, atol=1e-6
        )
    best = [theory.best_linear_error(**vars(clusters)) for clusters in SETS.values()]
    assert best == pytest.approx([0.23975, 0.20412, 0.10730], abs=1e-5)


@given(st.floats(-5, 5), st.floats(0.1, 10), st.floats(0.05, 10))
def test_logistic_average_equals_quadrature(m, s, v):
    expected = quad(lambda x: norm.pdf(x, m, s) * expit(-x / (2 * v)) / v, m - 9 * s, m + 9 * s, points=[0, m])[0]
    assert gate(Learning(RSLVQ, 1, v), np.array([m, m]), np.array([s, s]))[0][0] == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("clusters", [Clusters(2, 0.3, 3, 0.7), Clusters(0.7, 0.55, 1, 2)])
def test_other_parameters_against_another_integrator(rule, clusters):
    learning, times = Learning(RULES[rule], 0.3, 0.8), [2, 10, 30]
    solved = solve_ivp(
        lambda _, y: 0.3 * derivative(y, clusters, learning), (0, 30), STATE, "DOP853", times, rtol=1e-10
    )
    errors = theory.learning_curve(rule, [*times, 3e4, np.inf], **vars(clusters), eta=0.3, v_soft=0.8, start=STATE)
    np.testing.assert_allclose(errors[:3], [clusters.error(*boundary(state)) for state in solved.y.T], atol=2e-6)
    assert errors[4] == pytest.approx(errors[3], abs=2e-6)


@pytest.mark.parametrize("name", SETS)
def test_simulations_match_the_equations(name):
    clusters, learnings, times = SETS[name], [Learning(RULES[rule], 0.5, 0.5) for rule in RULES], np.array([1, 5, 20])
    runs = np.array([simulate(clusters, learnings, 100 * times, 100, np.random.default_rng(run)) for run in range(150)])
    errors = np.apply_along_axis(lambda state: clusters.error(*boundary(state)), -1, runs)
    for number, learning in enumerate(learnings):
        count = 1 if (name, learning.rule) == ("A", LVQ21) else 3  # later, chance imbalance drives it away
        solved = trajectory(clusters, learning, np.array(STANDARD_START), 0.5 * times[:count])
        simulated = errors[:, number, :count]
        gap = np.abs(simulated.mean(axis=0) - [clusters.error(*boundary(state)) for state in solved])
        assert (gap <= 4 * simulated.std(axis=0, ddof=1) / 150**0.5 + 0.25 / 100).all(), learning


def test_lvq21_diverges_without_overflow():
    assert theory.learning_curve("lvq21", [1e4, 1e300], **vars(SETS["B"]), eta=2) == pytest.approx([0.3, 0.3])
    state = simulate(SETS["B"], [Learning(LVQ21, 5)], [20000], 10, np.random.default_rng(0))[0, 0]
    assert np.isfinite(state).all()
    assert SETS["B"].error(*boundary(state)) == pytest.approx(0.3)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"rule": "lfm", "eta": 0}, "small-eta"),
        ({"eta": 0, "separation": 0.2, "p_plus": 0.9, "times": [np.inf]}, "oscillate"),
        ({"start": np.zeros(7)}, "singular"),
        ({"start": [2, 0, 0, 0, 1, 0, 1]}, "semidefinite"),
        ({"rule": "rslvq"}, "v_soft"),
        ({"rule": "lvq2"}, "Did you mean"),
        ({"p_plus": 1}, "p_plus"),
        ({"v_minus": -1}, "v_minus"),
        ({"eta": np.nan}, "eta"),
        ({"times": [-1]}, "times"),
    ],
)
def test_invalid_input_is_explained(change, message):
    with pytest.raises(ValueError, match=message):
        theory.learning_curve(**{"rule": "lvq1", "times": [1], "eta": 0.5} | vars(SETS["A"]) | change)
