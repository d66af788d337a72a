"""The life-long study's samples: views of objects, each of which may be in several categories."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lvqflow.core.preprocessing import Whites

COLOUR, SHAPE = GROUPS = ("colour", "shape")
MAX_CATEGORIES = 200
_COMMA = re.compile("[,\N{FULLWIDTH COMMA}\N{IDEOGRAPHIC COMMA}]")


@dataclass(frozen=True)
class ViewRows:
    """What each view shows. The arrays have a row for each view."""

    path: np.ndarray
    object: np.ndarray
    training: np.ndarray  # false for the views of test objects
    T: np.ndarray  # (views, categories): +1, -1, or 0 for unknown
    categories: list[str]
    groups: list[str]  # per category, one of GROUPS
    notes: list[str]

    def in_group(self, group: str) -> np.ndarray:
        """Per category, whether it belongs to the group."""
        return np.array(self.groups) == group

    def objects(self, training: bool) -> np.ndarray:
        """The sorted names of the training objects, or of the test objects."""
        return np.unique(self.object[self.training == training])


class ViewFile(NamedTuple):
    file: str
    digest: str
    mask: str  # empty if it has none
    mask_digest: str
    whites: Whites


@dataclass(frozen=True)
class Views:
    rows: ViewRows
    file: np.ndarray  # relative to the working directory
    digest: np.ndarray  # of each file's content
    mask: np.ndarray
    mask_digest: np.ndarray

    def key(self, row: int) -> str:
        """Equal for views whose files have the same content."""
        return f"{self.digest[row]}{self.mask_digest[row]}"

    def files(self, row: int, whites: Whites) -> ViewFile:
        """By absolute paths, for workers in other folders."""
        file, mask = (str(Path(path).absolute()) if path else "" for path in (self.file[row], self.mask[row]))
        return ViewFile(file, str(self.digest[row]), mask, str(self.mask_digest[row]), whites)


def category_name(text: str) -> str:
    """Categories are column headers, so case and extra spaces do not count."""
    return " ".join(text.split()).lower()


def category_names(given: str | Iterable[str] | None) -> list[str]:
    """Sorted, from text with commas, or from a list of such texts."""
    if given is None:
        return []
    text = given if isinstance(given, str) else ",".join(map(str, given))
    return sorted({category_name(name) for name in _COMMA.split(text)} - {""})
