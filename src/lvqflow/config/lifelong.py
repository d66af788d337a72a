"""The config's section `lifelong`."""

from typing import Annotated

from pydantic import Field

from lvqflow.config.entries import ByName, Dataset, Entries
from lvqflow.core.bounds import Text
from lvqflow.core.wording import in_words
from lvqflow.extractors.colour_parts import ColourAndParts, PartSelection
from lvqflow.extractors.view_registry import AnyViewExtractor
from lvqflow.lifelong import AnyLearner
from lvqflow.lifelong.base import Schedule
from lvqflow.sources import OBJECT_SOURCES, AnyObjectSource

_PAPER_COLOURS = ["red", "green", "blue", "yellow", "white"]


class ObjectDataset(Dataset):
    layouts = OBJECT_SOURCES

    source: AnyObjectSource


class LifelongStudy(Schedule):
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
