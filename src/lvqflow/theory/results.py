"""What the theory study finds for one scenario."""

from dataclasses import dataclass

from lvqflow.theory.settings import Scenario

Row = dict[str, bool | int | float | str]  # by the columns of its result table; one without a value is left out


@dataclass(frozen=True)
class ScenarioResult:
    name: str
    scenario: Scenario
    best_linear_error: float
    curves: list[Row]
    softness: list[Row]
    priors: list[Row]
