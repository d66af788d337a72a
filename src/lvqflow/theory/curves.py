"""The theory's public functions."""

import numpy as np
from numpy.typing import ArrayLike

from lvqflow.core.errors import InputError
from lvqflow.theory.asymptote import asymptotic_error
from lvqflow.theory.dynamics import trajectory
from lvqflow.theory.model import STANDARD_START, Clusters, Learning, boundary, check_start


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
    rule : "lvq1", "lvq21", "lfm", "rslvq" or "rslvq_phi"
    times : examples per dimension (alpha), in any order; `inf` gives the asymptote
    separation : the distance of each centre from the origin (lambda)
    p_plus, v_plus, v_minus : the prior of class +, and each class's variance per component
    eta : the learning rate; 0 is the small-eta limit, in which `times` are eta * alpha
    v_soft : RSLVQ's softness
    start : the order parameters (R++, R+-, R-+, R--, Q++, Q+-, Q--) at time 0

    Returns
    -------
    The errors, in the shape of `times`.
    """
    clusters, learning = Clusters(separation, p_plus, v_plus, v_minus), Learning(rule, eta, v_soft)
    first, taus = np.asarray(start, dtype=float), np.asarray(times, dtype=float) * (eta or 1)
    check_start(rule, first)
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
    """The least error of any plane, and so of any two prototypes. It is the Bayes error if the variances are equal."""
    return Clusters(separation, p_plus, v_plus, v_minus).best_linear_error()
