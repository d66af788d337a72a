"""What the theory study can be asked for, and what it gives. The public functions share these bounds."""

import math
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from lvqflow.core.bounds import Count, Distinct, NotNegative, Positive, in_words, one_of
from lvqflow.core.component import Cost
from lvqflow.core.settings import Settings

Prior = Annotated[float, Field(gt=0, lt=1)]
Runs = Annotated[
    Annotated[int, Field(ge=2, le=100_000)] | Annotated[int, Field(ge=0, le=0)],
    in_words("2 to 100000, or 0 for no simulation"),
]


Row = dict[str, bool | int | float | str]  # by the columns of its result table; one without a value is left out


@dataclass(frozen=True)
class AnalysedRule:
    name: str  # also of its function in lvq/rules.py
    title: str
    soft: bool = False  # it takes v_soft
    linear: bool = False  # its equations have a closed solution, which grows without bound
    needs_a_border: bool = False  # it is undefined where both prototypes coincide
    has_small_eta_limit: bool = True
    settled_at: float | None = None  # the time that gives its asymptote; else the stationary conditions do


LVQ1 = AnalysedRule("lvq1", "LVQ1", needs_a_border=True, settled_at=1e6)
LVQ21 = AnalysedRule("lvq21", "LVQ2.1", linear=True, settled_at=math.inf)
LFM = AnalysedRule("lfm", "LFM", needs_a_border=True, has_small_eta_limit=False)
RSLVQ = AnalysedRule("rslvq", "RSLVQ", soft=True)
RSLVQ_PHI = AnalysedRule("rslvq_phi", "RSLVQ (Phi)", soft=True)
RULES = {rule.name: rule for rule in (LVQ1, LVQ21, LFM, RSLVQ, RSLVQ_PHI)}
RuleName = Annotated[str, one_of(RULES)]


class Scenario(Settings):
    """Two clusters, and how they are learned."""

    separation: Annotated[Positive, Field(description="each centre's distance from the origin, lambda")] = 1.0
    p_plus: Annotated[Prior, Field(description="the prior of class +")] = 0.5
    v_plus: Annotated[Positive, Field(description="the variance of class +, per component")] = 1.0
    v_minus: Annotated[Positive, Field(description="that of class -")] = 1.0
    eta: Annotated[NotNegative, Field(description="the learning rate; 0 is the small-eta limit")] = 0.5
    v_soft: Annotated[Positive, Field(description="RSLVQ's softness")] = 0.5


class Survey(Settings):
    """What is solved and simulated for every scenario."""

    rules: Annotated[Distinct[RuleName], Field(min_length=1, description="the rules to compare")] = list(RULES)
    alpha: Annotated[Positive, Field(le=100_000, description="the last time, in examples per dimension")] = 50
    points: Annotated[Count, Field(le=10_000, description="the number of times up to it")] = 50
    dimensions: Annotated[int, Field(ge=4, le=100_000, description="of the simulations")] = 100
    runs: Annotated[Runs, Field(description="the number of simulations")] = 100
    softness: Annotated[list[Positive], Field(description="the scan over `v_soft`")] = [0.1, 0.3, 1, 3, 10, 30]
    priors: Annotated[list[Prior], Field(description="the scan over `p_plus`")] = [0.5, 0.6, 0.7, 0.8, 0.9]

    def cost(self) -> Cost:
        """Of one scenario."""
        return Cost(self.runs * self.points / 1000, self.runs * self.alpha * self.dimensions**2 / 2e8)


@dataclass(frozen=True)
class ScenarioResult:
    name: str
    scenario: Scenario
    best_linear_error: float
    curves: list[Row]
    softness: list[Row]
    priors: list[Row]
