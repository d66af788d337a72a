"""The whole config, with its sections `lifelong` and `theory`, checked and completed."""

import json
from collections.abc import Iterator, Mapping
from typing import Annotated

from pydantic import BeforeValidator, Field, JsonValue, ValidationError, field_validator, model_validator

from lvqflow.config.comparison import ClassificationStudy, ComparisonStudy, ExpressionStudy
from lvqflow.config.dask import Dask
from lvqflow.config.entries import ByName, Dataset, Entries
from lvqflow.core.bounds import NotNegative, Text, in_words
from lvqflow.core.errors import InputError, Problem, invalid, problem_list, problems_in
from lvqflow.core.plugins import load_plugins
from lvqflow.core.settings import Settings, empty_if_null
from lvqflow.data.layouts import OBJECT_LAYOUTS, AnyObjectLayout
from lvqflow.lifelong import AnyLearner
from lvqflow.lifelong.base import StreamSettings
from lvqflow.theory.settings import RULES, Scenario, Survey
from lvqflow.vision.objects import AnyViewExtractor
from lvqflow.vision.objects.parts import ColourAndParts, PartSelection

_PAPER_COLOURS = ["red", "green", "blue", "yellow", "white"]
_SCENARIOS = {"A": {}, "B": {"p_plus": 0.7}, "C": {"separation": 1.5, "p_plus": 0.7, "v_plus": 0.5, "v_minus": 2.0}}
ScenarioOrNull = Annotated[Scenario, BeforeValidator(empty_if_null, json_schema_input_type=Scenario | None)]

STUDIES = ("expression", "classification", "lifelong", "theory")
DEMO_STUDIES = ("expression", "lifelong", "theory")


class ObjectDataset(Dataset):
    layouts = OBJECT_LAYOUTS

    layout: AnyObjectLayout


class LifelongStudy(StreamSettings):
    datasets: ByName[ObjectDataset] = Field(
        default={"demo": {"layout": "demo"}}, validate_default=True, description="the objects"
    )
    colours: Annotated[list[Text], Field(description="every other category counts as shape")] = _PAPER_COLOURS
    features: Annotated[AnyViewExtractor, in_words("a preset, or {preset: ..., setting: value}")] = Field(
        default=ColourAndParts.preset, validate_default=True, description="those of each view"
    )
    parts: PartSelection = PartSelection()
    learners: Entries[AnyLearner] = Field(
        default=["clvq", "clvq_star", "slp"], validate_default=True, description="all get the same orders"
    )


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


class Config(Settings):
    """The config of lvqflow. A study that it does not name is not run, unless it names none."""

    seed: Annotated[int, Field(ge=0, le=2**32 - 1, description="for splits, training, simulations and demo data")] = 0
    photographs: Annotated[bool, Field(description="false keeps crops, patches and faces out of the report")] = True
    plugins: Annotated[list[Text], Field(description="Python files that register components of your own")] = []
    cache_gigabytes: Annotated[NotNegative, Field(description="the most that the image cache may hold")] = 10
    dask: Dask = Dask()
    expression: ExpressionStudy | None = None
    classification: ClassificationStudy | None = None
    lifelong: LifelongStudy | None = None
    theory: TheoryStudy | None = None

    def comparisons(self) -> dict[str, ComparisonStudy]:
        """The studies that compare classifiers, by their keys."""
        studies = {"expression": self.expression, "classification": self.classification}
        return {key: study for key, study in studies.items() if study}

    def as_config(self) -> dict[str, JsonValue]:
        return {key: value for key, value in self.model_dump().items() if value is not None}

    def for_results(self) -> dict[str, JsonValue]:
        """The config without what changes no result."""
        return {key: value for key, value in self.as_config().items() if key not in ("cache_gigabytes", "dask")}

    @field_validator("plugins")
    @classmethod
    def _loaded(cls, files: list[str]) -> list[str]:
        """Fields are read in their order, so the studies can name what the plugins register."""
        try:
            load_plugins(files)
        except InputError as error:
            raise invalid(Problem(str(error))) from error
        return files

    @model_validator(mode="before")
    @classmethod
    def _with_studies(cls, given: dict[str, object]) -> dict[str, object]:
        named = [study for study in STUDIES if study in given]
        return given | {study: empty_if_null(given.get(study)) for study in named or DEMO_STUDIES}


def resolve(config: Mapping[str, object]) -> Config:
    """This also runs the config's plugins."""
    try:
        given = json.loads(json.dumps(config, default=str))  # keys and dates become text
    except (TypeError, ValueError) as error:
        raise InputError(f"The config has a key that is not text ({error}). Put it in quotes.") from error
    try:
        return Config.model_validate(given)
    except ValidationError as error:
        raise problem_list([str(problem) for problem in problems_in(error.errors())]) from None
