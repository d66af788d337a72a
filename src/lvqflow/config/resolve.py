"""From the user's config to checked and complete settings."""

import json
from collections.abc import Mapping
from typing import Annotated

from pydantic import Field, JsonValue, ValidationError, field_validator, model_validator

from lvqflow.config.classification import ClassificationStudy
from lvqflow.config.comparison import ComparisonStudy
from lvqflow.config.dask import Dask
from lvqflow.config.expression import ExpressionStudy
from lvqflow.config.lifelong import LifelongStudy
from lvqflow.config.theory import TheoryStudy
from lvqflow.core.bounds import NotNegative, Text
from lvqflow.core.errors import InputError, problem_list
from lvqflow.core.plugins import load_plugins
from lvqflow.core.problems import Problem, invalid, problems_in
from lvqflow.core.settings import Settings, empty_if_null

STUDIES = ("expression", "classification", "lifelong", "theory")
DEMO_STUDIES = ("expression", "lifelong", "theory")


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
