"""The theory's public functions: the generalisation error over time, and after infinitely many examples."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import root

from lvqflow.core.errors import InputError
from lvqflow.theory.dynamics import gate, trajectory
from lvqflow.theory.model import SIGNS, STANDARD_START, Clusters, Learning, boundary, check_start, rule_named


def learning_curve(
    rule: str,
    times: ArrayLike,
    *,
    separation: float,
    p_plus: float,
    v_plus: float,
    v_minus: float,
    eta: float,
    v_soft: float | None = None,
    start: ArrayLike = STANDARD_START,
) -> np.ndarray:
    """The generalisation error of on-line LVQ in infinitely many dimensions.

    Parameters
    ----------
    rule : {"lvq1", "lvq21", "lfm", "rslvq", "rslvq_phi"}
    times : array-like
        Examples per dimension (alpha), in any order. `inf` gives the asymptote.
    separation : float
        The distance of each centre from the origin (lambda).
    p_plus, v_plus, v_minus : float
        The prior of class +, and each class's variance per component.
    eta : float
        The learning rate. 0 is the small-eta limit, in which `times` are eta * alpha.
    v_soft : float, optional
        RSLVQ's softness.
    start : array-like
        The order parameters (R++, R+-, R-+, R--, Q++, Q+-, Q--) at time 0.

    Returns
    -------
    ndarray
        The errors, in the shape of `times`.

    Examples
    --------
    >>> from lvqflow import theory
    >>> theory.learning_curve("lvq1", [1, 50], separation=1, p_plus=0.5, v_plus=1, v_minus=1, eta=0.5).round(3)
    array([0.342, 0.252])
    """
    clusters, learning = Clusters(separation, p_plus, v_plus, v_minus), Learning(rule_named(rule), eta, v_soft)
    first, taus = np.asarray(start, dtype=float), learning.taus(np.asarray(times, dtype=float))
    check_start(learning.rule, first)
    if not (taus >= 0).all():
        raise InputError("times must be 0 or more.")
    if boundary(first)[2] <= 0 and not taus.all():
        raise InputError("The start is singular: at time 0 both prototypes coincide, so there is no error yet.")
    finite, errors = np.isfinite(taus), np.empty(taus.shape)
    errors[finite] = [clusters.error(*boundary(state)) for state in trajectory(clusters, learning, first, taus[finite])]
    if not finite.all():
        errors[~finite] = asymptotic_error(clusters, learning, first)
    return errors


def best_linear_error(*, separation: float, p_plus: float, v_plus: float, v_minus: float) -> float:
    """The least error of any plane, and so of any two prototypes. It is the Bayes error if the variances are equal.

    Parameters
    ----------
    separation, p_plus, v_plus, v_minus : float
        As for `learning_curve`.

    Examples
    --------
    >>> from lvqflow import theory
    >>> round(theory.best_linear_error(separation=1, p_plus=0.5, v_plus=1, v_minus=1), 3)
    0.24
    """
    return Clusters(separation, p_plus, v_plus, v_minus).best_linear_error()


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
