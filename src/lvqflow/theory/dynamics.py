"""The seven differential equations, the Gaussian averages of each rule's strength f in them, and their solution."""

import math
import warnings

import numpy as np
from scipy.integrate import solve_ivp
from scipy.special import expit, ndtr, owens_t

from lvqflow.core.errors import InputError
from lvqflow.theory.model import SIGNS, Clusters, Learning, boundary, matrices, state_of
from lvqflow.theory.settings import LFM, LVQ21, RSLVQ, RSLVQ_PHI

PHI_SLOPE = 4 / math.sqrt(2 * math.pi)  # the paper's c

# The trapezoidal rule is exact to rounding here. Gauss-Hermite is not, once the logistic is steep.
_NODES, _SPACING = np.linspace(-40, 40, 201, retstep=True)
_LOGISTIC, _LOGISTIC_SLOPE = expit(_NODES), expit(_NODES) * expit(-_NODES)
_NODE_DENSITY = np.exp(-(_NODES**2) / 2) / math.sqrt(2 * math.pi)
_SIGN_PAIRS = np.outer(SIGNS, SIGNS)

Triple = tuple[np.ndarray, np.ndarray, np.ndarray]
_MOST_EVALUATIONS = 60_000


def strengths(learning: Learning, m: np.ndarray, s: np.ndarray) -> Triple:
    """F = <f_S> and G = <df_S/dx>, indexed [class, S], and H = <f_S f_T>, indexed [class, S, T]."""
    if learning.rule not in _GATES:
        return _winner_takes_all(m, s)
    U, V, W = gate(learning, m, s)
    return U[:, None] * _SIGN_PAIRS, -V[:, None] * SIGNS, W[:, None, None] * _SIGN_PAIRS


def gate(learning: Learning, m: np.ndarray, s: np.ndarray) -> Triple:
    """For rules f_S = S sigma g(x), per class: U = <g>, V = -sigma <dg/dx> and W = <g^2>."""
    return _GATES[learning.rule](learning, m, s)


def _winner_takes_all(m: np.ndarray, s: np.ndarray) -> Triple:
    """LVQ1 moves one prototype only, so it has no gate."""
    wins = ndtr(np.outer(m / s, SIGNS))
    G = np.outer(SIGNS * _density(m / s) / s, np.ones(2))
    return _SIGN_PAIRS * wins, G, wins[:, :, None] * np.eye(2)


def _open_gate(learning: Learning, m: np.ndarray, s: np.ndarray) -> Triple:
    return np.ones(2), np.zeros(2), np.ones(2)


def _mistake_gate(learning: Learning, m: np.ndarray, s: np.ndarray) -> Triple:
    mistakes = ndtr(-SIGNS * m / s)
    return mistakes, _density(m / s) / s, mistakes


def _logistic_gate(learning: Learning, m: np.ndarray, s: np.ndarray) -> Triple:
    v = learning.softness
    I1, I2, I3 = np.transpose([_logistic_means(*pair) for pair in zip(-SIGNS * m / (2 * v), s / (2 * v), strict=True)])
    return I1 / v, I2 / (2 * v**2), I3 / v**2


def _phi_gate(learning: Learning, m: np.ndarray, s: np.ndarray) -> Triple:
    v = learning.softness
    kappa = 2 * PHI_SLOPE * v
    t, h = np.hypot(kappa, s), kappa / np.sqrt(kappa**2 + 2 * s**2)
    u = -SIGNS * m / t
    return ndtr(u) / v, _density(u) / (t * v), (ndtr(u) - 2 * owens_t(u, h)) / v**2


_GATES = {LVQ21: _open_gate, LFM: _mistake_gate, RSLVQ: _logistic_gate, RSLVQ_PHI: _phi_gate}


def _logistic_means(mu: float, a: float) -> np.ndarray:
    """The means of L, L' and L^2 at mu + a y, for standard normal y. The sum runs over the narrower factor."""
    if a <= 1:
        L = expit(mu + a * _NODES)
        return _SPACING * np.array([L, L * expit(-mu - a * _NODES), L**2]) @ _NODE_DENSITY
    z = (mu - _NODES) / a
    below = ndtr(z)
    return _SPACING * np.array([below, _density(z) / a, 2 * _LOGISTIC * below]) @ _LOGISTIC_SLOPE


def _density(z: np.ndarray) -> np.ndarray:
    return np.exp(-(np.minimum(np.abs(z), 100) ** 2) / 2) / math.sqrt(2 * math.pi)


def derivative(state: np.ndarray, clusters: Clusters, learning: Learning) -> np.ndarray:
    """d(state) / d(tau)."""
    R, Q = matrices(state)
    p, v = clusters.priors, clusters.variances
    F, G, H = strengths(learning, *clusters.margin(*boundary(state)))
    pull = clusters.separation * F.T * p  # [S, class]: towards that class's centre
    shrink = (p @ F)[:, None]
    spread = 2 * (p * v) @ G  # along w+ - w-

    dR = pull - shrink * R + spread[:, None] * (R[0] - R[1])
    X = pull @ R.T - shrink * Q + spread[:, None] * (Q[0] - Q[1])
    return state_of(dR, X + X.T + learning.eta * ((p * v) @ H.reshape(2, 4)).reshape(2, 2))


def trajectory(clusters: Clusters, learning: Learning, start: np.ndarray, taus: np.ndarray) -> np.ndarray:
    """The states at the given times, in rows."""
    if learning.rule.linear:
        return np.array([_lvq21_state(clusters, learning.eta, start, tau) for tau in taus]).reshape(-1, 7)
    times, rows = np.unique(taus, return_inverse=True)
    if not times.any():
        return np.tile(start, (len(taus), 1))
    budget = iter(range(_MOST_EVALUATIONS))
    unsolved = InputError(
        f"The equations of {learning.rule.name} on {clusters} oscillate or are too stiff at eta = {learning.eta}. "
        "Ask for earlier times, or use less extreme values."
    )

    def slope(_: float, state: np.ndarray) -> np.ndarray:
        if next(budget, None) is None:
            raise unsolved
        return derivative(state, clusters, learning)

    with warnings.catch_warnings(action="ignore"):  # a failure shows in the solution
        solution = solve_ivp(slope, (0, times[-1]), start, "LSODA", times, rtol=1e-10, atol=1e-14)
    if not solution.success or not np.isfinite(solution.y).all():
        raise unsolved
    return solution.y.T[rows]


def _lvq21_state(clusters: Clusters, eta: float, start: np.ndarray, tau: float) -> np.ndarray:
    """LVQ2.1's equations are linear. Its prototypes grow without bound, so time stops once the error has settled."""
    imbalance = SIGNS @ clusters.priors
    tau = min(tau, 100 / abs(imbalance) if imbalance else 1e100)

    def integral(rates: np.ndarray) -> np.ndarray:  # of exp(-rate * t) from 0 to tau
        return np.divide(-np.expm1(-rates * tau), rates, out=np.full(rates.shape, tau), where=rates != 0)

    R0, Q0 = matrices(start)
    rates, signs = SIGNS * imbalance, np.outer(SIGNS, SIGNS)
    pair_rates = rates[:, None] + rates
    R = R0 * np.exp(-rates * tau)[:, None] + clusters.separation * signs * np.outer(integral(rates), clusters.priors)
    noise = eta * (clusters.priors @ clusters.variances) * signs * integral(pair_rates)
    return state_of(R, R @ R.T + (Q0 - R0 @ R0.T) * np.exp(-pair_rates * tau) + noise)
