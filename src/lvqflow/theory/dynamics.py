"""The seven differential equations and their solutions, in the time tau = eta * alpha."""

import warnings

import numpy as np
from scipy.integrate import solve_ivp

from lvqflow.core.errors import InputError
from lvqflow.theory.averages import strengths
from lvqflow.theory.model import SIGNS, Clusters, Learning, boundary, matrices, state_of

_MOST_EVALUATIONS = 60_000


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
