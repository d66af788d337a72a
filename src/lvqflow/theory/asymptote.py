"""The generalisation error after infinitely many examples."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.optimize import root

from lvqflow.core.errors import InputError
from lvqflow.theory.averages import gate
from lvqflow.theory.dynamics import trajectory
from lvqflow.theory.model import SIGNS, STANDARD_START, Clusters, Learning, boundary


def asymptotic_error(clusters: Clusters, learning: Learning, start: np.ndarray) -> float:
    if learning.rule.settled_at is not None:
        [settled] = trajectory(clusters, learning, start, np.array([learning.rule.settled_at]))
        return clusters.error(*boundary(settled))
    learning = _at_a_convenient_scale(learning)
    for r, theta, D in _guesses(clusters, learning):
        with np.errstate(all="ignore"):  # a bad guess shows in the residual
            unknowns = [np.log(r), theta / np.sqrt(D), np.log(D)]
            solution = root(_residuals, unknowns, (clusters, learning), tol=1e-13)
        if np.abs(solution.fun).max() < 1e-8:
            return clusters.error(*_boundary_of(solution.x))
    raise InputError(f"No asymptote was found for {learning.rule.name} on {clusters}. Ask for finite times instead.")


def _at_a_convenient_scale(learning: Learning) -> Learning:
    """A soft rule's asymptote depends on eta / v_soft^2 alone, and LFM's on neither."""
    if not learning.rule.soft:
        return replace(learning, eta=1, v_soft=None)
    ratio = learning.eta / learning.softness**2
    if ratio < 1:
        return replace(learning, eta=ratio, v_soft=1)
    return replace(learning, eta=1, v_soft=ratio**-0.5)


def _guesses(clusters: Clusters, learning: Learning) -> Iterator[tuple[float, float, float]]:
    if learning.rule.soft:  # exact for equal variances and small eta
        r = learning.softness * clusters.separation / (clusters.priors @ clusters.variances)
        yield r, -2 * learning.softness * (SIGNS @ np.log(clusters.priors)), 2 * r**2 + learning.eta
    for tau in (1e2, 1e4, 1e6):
        r, theta, D = boundary(trajectory(clusters, learning, np.array(STANDARD_START), np.array([tau]))[0])
        yield SIGNS @ r / 2, theta, D


def _boundary_of(unknowns: np.ndarray) -> tuple[np.ndarray, float, float]:
    r, D = np.exp(unknowns[[0, 2]])
    return SIGNS * r, unknowns[1] * np.sqrt(D), D


def _residuals(unknowns: np.ndarray, clusters: Clusters, learning: Learning) -> np.ndarray:
    """The stationary conditions, as log ratios. They fix the boundary only: w+ + w- stays partly free."""
    r, theta, D = _boundary_of(unknowns)
    p, v = clusters.priors, clusters.variances
    U, V, W = gate(learning, *clusters.margin(r, theta, D))
    Z = p * v @ V
    left = [p[0] * U[0], clusters.separation * p[0] * U[0], D]
    right = [p[1] * U[1], 2 * r[0] * Z, 2 * r[0] ** 2 + learning.eta * (p * v @ W) / (2 * Z)]
    return np.log(left) - np.log(right)
