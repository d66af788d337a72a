"""Averages of each rule's update strength f over the Gaussian margin x, whose mean is m and deviation s."""

import math

import numpy as np
from scipy.special import expit, ndtr, owens_t

from lvqflow.theory import rules
from lvqflow.theory.model import SIGNS, Learning

PHI_SLOPE = 4 / math.sqrt(2 * math.pi)  # the paper's c

# The trapezoidal rule is exact to rounding here. Gauss-Hermite is not, once the logistic is steep.
_NODES, _SPACING = np.linspace(-40, 40, 201, retstep=True)
_LOGISTIC, _LOGISTIC_SLOPE = expit(_NODES), expit(_NODES) * expit(-_NODES)
_NODE_DENSITY = np.exp(-(_NODES**2) / 2) / math.sqrt(2 * math.pi)
_SIGN_PAIRS = np.outer(SIGNS, SIGNS)

Triple = tuple[np.ndarray, np.ndarray, np.ndarray]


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


_GATES = {rules.LVQ21: _open_gate, rules.LFM: _mistake_gate, rules.RSLVQ: _logistic_gate, rules.RSLVQ_PHI: _phi_gate}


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
