"""The theory's public functions."""

import numpy as np
from numpy.typing import ArrayLike

from lvqflow.core.errors import InputError
from lvqflow.theory.asymptote import asymptotic_error
from lvqflow.theory.dynamics import trajectory
from lvqflow.theory.model import STANDARD_START, Clusters, Learning, boundary, check_start, rule_named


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
