"""The two clusters, the seven order parameters and the error that follows from them, and their simulation.

Axes of length two run over the signs (+, -). A state is (R++, R+-, R-+, R--, Q++, Q+-, Q--).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from lvqflow.core.errors import InputError, suggest
from lvqflow.lvq import rules
from lvqflow.lvq.online_loops import present
from lvqflow.theory.settings import RULES, AnalysedRule, Scenario

SIGNS = np.array([1.0, -1.0])
ORDER_PARAMETERS = ("R_pp", "R_pm", "R_mp", "R_mm", "Q_pp", "Q_pm", "Q_mm")
STANDARD_START = (0, 0, 0, 0, 1e-4, 0, 1e-4)
_NO_WINDOW = 1.0
# A step at most doubles a prototype, so one that stops at this length cannot overflow within a chunk.
_CHUNK_STEPS, _STOP_LENGTH = 100, 1e40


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
    rule: AnalysedRule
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


def rule_named(name: str) -> AnalysedRule:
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


def check_start(rule: AnalysedRule, start: np.ndarray) -> None:
    if start.shape != (7,) or not np.isfinite(start).all():
        raise InputError(f"start must be seven numbers: {', '.join(ORDER_PARAMETERS)}.")
    R, Q = matrices(start)
    if np.linalg.eigvalsh(Q - R @ R.T).min() < -1e-12:
        raise InputError("No two prototypes have this start: Q - R R^T must be positive semidefinite.")
    if rule.needs_a_border and boundary(start)[2] <= 0:
        raise InputError(f"The start is singular: {rule.name} is undefined where both prototypes coincide. Part them.")


def simulate(
    clusters: Clusters, learnings: Sequence[Learning], steps: Sequence[int], dimensions: int, rng: np.random.Generator
) -> np.ndarray:
    """One run, in which all rules see the same examples. The states, indexed [rule, step], at increasing steps."""
    # The centres lie on the first two axes, and the prototypes start on the next two.
    prototypes = np.zeros((len(learnings), 2, dimensions))
    prototypes[:, [0, 1], [2, 3]] = np.sqrt(STANDARD_START[4])
    states, done = np.empty((len(learnings), len(steps), 7)), 0
    for column, goal in enumerate(steps):
        for first in range(done, goal, _CHUNK_STEPS):
            X, y = _examples(clusters, min(_CHUNK_STEPS, goal - first), dimensions, rng)
            for learning, W in zip(learnings, prototypes, strict=True):
                if np.abs(W).max() < _STOP_LENGTH:
                    _learn(W, learning, X, y)
        states[:, column] = [state_of(W[:, :2], W @ W.T) for W in prototypes]
        done = goal
    return states


def _learn(W: np.ndarray, learning: Learning, X: np.ndarray, y: np.ndarray) -> None:
    rule = getattr(rules, learning.rule.name)
    parameter = float(learning.softness) if learning.rule.soft else _NO_WINDOW
    rates = np.full(len(X), learning.eta / X.shape[1])
    present(W, np.arange(2), rule, parameter, X, y, np.arange(len(X)), rates, None)


def _examples(
    clusters: Clusters, count: int, dimensions: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Class 0 is +, and class 1 is -."""
    y = (rng.random(count) >= clusters.p_plus).astype(np.int64)
    X = rng.standard_normal((count, dimensions)) * np.sqrt(clusters.variances)[y, None]
    X[np.arange(count), y] += clusters.separation
    return X, y
