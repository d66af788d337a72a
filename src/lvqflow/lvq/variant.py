"""A variant of LVQ, whichever solver trains it: its rule, its kind of metric, and whether it standardises."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

from lvqflow.core.compiled import Compiled
from lvqflow.lvq.decisions import Decision, Mixture, NearestPrototype
from lvqflow.lvq.metrics import Euclidean, MetricStart
from lvqflow.lvq.rules import CostFunction

_GENTLE_STEEPNESS = 5.0


@dataclass(frozen=True)
class Rule:
    """A function as in rules.py, with a parameter that has no unit, and the cost that it descends if it has one."""

    strengths: Compiled
    parameter: float = 0
    cost: CostFunction | None = None
    ignores_size: ClassVar[bool] = True  # it does the same if all distances are doubled
    drifts: ClassVar[bool] = True  # where classes overlap, more steps carry the prototypes ever further out

    def at_scale(self, total_variance: float) -> Self:
        """The rule for data of this total variance."""
        return self

    def rate_factor(self) -> float:
        return 1

    def decision(self, gain: float = 1) -> Decision:
        """For distances that are `gain` times smaller than in training."""
        return NearestPrototype()

    def gentler(self) -> Self | None:
        """A rule with which the batch solver should begin, if there is one."""
        return None


class SigmoidRule(Rule):
    """One whose parameter is a sigmoid's steepness."""

    def gentler(self) -> Self | None:
        """A steep sigmoid has local minima close to the start, so a gentle one leads past them."""
        return replace(self, parameter=_GENTLE_STEEPNESS) if self.parameter > _GENTLE_STEEPNESS else None


class GaussianRule(Rule):
    """One whose parameter is the variance of Gaussians."""

    ignores_size = drifts = False

    def rate_factor(self) -> float:
        """The strengths carry 1 / variance, which the rate cancels."""
        return self.parameter

    def decision(self, gain: float = 1) -> Decision:
        return Mixture(float(self.parameter) / gain)


class SoftRule(GaussianRule):
    """Its variance is given as a share of the data's total variance."""

    def at_scale(self, total_variance: float) -> Self:
        if total_variance == 0:  # all samples are alike
            return self
        return replace(self, parameter=self.parameter * total_variance)


@dataclass(frozen=True)
class Variant:
    rule: Rule
    standardise: bool
    start_metric: MetricStart = Euclidean.start

    def learns_metric(self) -> bool:
        return self.start_metric != Euclidean.start
