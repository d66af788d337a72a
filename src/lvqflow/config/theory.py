"""The config's section `theory`."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import BeforeValidator, Field

from lvqflow.config.entries import ByName
from lvqflow.core.problems import Problem
from lvqflow.core.settings import empty_if_null
from lvqflow.theory.rules import RULES
from lvqflow.theory.settings import Scenario, Survey

_SCENARIOS = {"A": {}, "B": {"p_plus": 0.7}, "C": {"separation": 1.5, "p_plus": 0.7, "v_plus": 0.5, "v_minus": 2.0}}
ScenarioOrNull = Annotated[Scenario, BeforeValidator(empty_if_null, json_schema_input_type=Scenario | None)]


class TheoryStudy(Survey):
    scenarios: ByName[ScenarioOrNull] = Field(default=_SCENARIOS, validate_default=True, description="the clusters")

    def survey(self) -> Survey:
        """The settings that all scenarios share."""
        return Survey.model_validate(self.model_dump(exclude={"scenarios"}))

    def problems(self) -> Iterator[Problem]:
        for name, scenario in self.scenarios.items():
            place = ("scenarios", name)
            for rule in (RULES[rule_name] for rule_name in self.rules):
                if scenario.eta == 0 and not rule.has_small_eta_limit:
                    remedy = f"Use eta > 0, or leave {rule.name} out of theory.rules."
                    yield Problem(f"{rule.title} has no small-eta limit. {remedy}", place)
            if self.runs and scenario.eta > self.dimensions * min(1, scenario.v_soft):
                yield Problem(
                    "a simulated step would pass its example. Lower eta, or raise v_soft or dimensions.", place
                )
