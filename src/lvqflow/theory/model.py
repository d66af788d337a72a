"""The two clusters, the seven order parameters, and the errors that follow from them.

Axes of length two run over the signs (+, -). A state is (R++, R+-, R-+, R--, Q++, Q+-, Q--).
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from lvqflow.core.errors import InputError, suggest
from lvqflow.theory.rules import RULES, Rule
from lvqflow.theory.settings import Scenario

SIGNS = np.array([1.0, -1.0])
ORDER_PARAMETERS = ("R_pp", "R_pm", "R_mp", "R_mm", "Q_pp", "Q_pm", "Q_mm")
STANDARD_START = (0, 0, 0, 0, 1e-4, 0, 1e-4)


@dataclass(frozen=True)
class Clusters:
    separation: float  # lambda
    p_plus: float
    v_plus: float
    v_minus: float

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            Scenario.check_argument(name, value)

    @property
    def priors(self) -> np.ndarray:
        return np.array([self.p_plus, 1 - self.p_plus])

    @property
    def variances(self) -> np.ndarray:
        return np.array([self.v_plus, self.v_minus])

    def margin(self, r: np.ndarray, theta: float, D: float) -> tuple[np.ndarray, np.ndarray]:
        """Per class, the mean and deviation of x = |xi - w-|^2 - |xi - w+|^2."""
        return 2 * self.separation * r - theta, 2 * np.sqrt(self.variances * max(D, 1e-300))

    def error(self, r: np.ndarray, theta: float, D: float) -> float:
        """The generalisation error, from the three quantities of `boundary`."""
        m, s = self.margin(r, theta, D)
        return float(self.priors @ ndtr(-SIGNS * m / s))

    def best_linear_error(self) -> float:
        d, (p, q), (v, u) = self.separation / math.sqrt(2), self.priors, self.variances
        # The thresholds at which both classes are equally likely.
        constant = d**2 * (1 / v - 1 / u) - 2 * math.log(p / q) - math.log(u / v)
        roots = np.roots([1 / v - 1 / u, -2 * d * (1 / v + 1 / u), constant])
        b = roots[np.isreal(roots)].real
        return float(min(p, q, *(p * ndtr((b - d) / math.sqrt(v)) + q * ndtr(-(b + d) / math.sqrt(u)))))


@dataclass(frozen=True)
class Learning:
    rule: Rule
    eta: float  # 0 is the small-eta limit
    v_soft: float | None = None

    def __post_init__(self) -> None:
        Scenario.check_argument("eta", self.eta)
        if self.rule.soft or self.v_soft is not None:
            Scenario.check_argument("v_soft", self.v_soft)
        if self.eta == 0 and not self.rule.has_small_eta_limit:
            raise InputError(
                f"{self.rule.title} has no small-eta limit: its prototypes meet in finite time. Use eta > 0."
            )

    @property
    def softness(self) -> float:
        """v_soft, for a rule that takes it."""
        assert self.v_soft is not None
        return self.v_soft

    def taus(self, times: np.ndarray) -> np.ndarray:
        """The equations' time, tau = eta * alpha. In the small-eta limit, `times` are given as tau."""
        if self.eta == 0:
            return times
        return times * self.eta


def rule_named(name: str) -> Rule:
    if name not in RULES:
        raise InputError(f"There is no rule {name!r}. {suggest(name, RULES)}")
    return RULES[name]


def matrices(state: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """R and Q."""
    return state[:4].reshape(2, 2), state[[4, 5, 5, 6]].reshape(2, 2)


def state_of(R: np.ndarray, Q: np.ndarray) -> np.ndarray:
    return np.array([R[0, 0], R[0, 1], R[1, 0], R[1, 1], Q[0, 0], Q[0, 1], Q[1, 1]])


def boundary(state: np.ndarray) -> tuple[np.ndarray, float, float]:
    """All that decisions depend on: r = (w+ - w-) . B per class, theta = Q++ - Q-- and D = |w+ - w-|^2."""
    return state[0:2] - state[2:4], state[4] - state[6], state[4] - 2 * state[5] + state[6]


def check_start(rule: Rule, start: np.ndarray) -> None:
    if start.shape != (7,) or not np.isfinite(start).all():
        raise InputError(f"start must be seven numbers: {', '.join(ORDER_PARAMETERS)}.")
    R, Q = matrices(start)
    if np.linalg.eigvalsh(Q - R @ R.T).min() < -1e-12:
        raise InputError("No two prototypes have this start: Q - R R^T must be positive semidefinite.")
    if rule.needs_a_border and boundary(start)[2] <= 0:
        raise InputError(f"The start is singular: {rule.name} is undefined where both prototypes coincide. Part them.")
