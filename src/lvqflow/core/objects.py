"""The life-long study's samples: views of objects, each of which may be in several categories."""

from dataclasses import dataclass

import numpy as np

COLOUR, SHAPE = GROUPS = ("colour", "shape")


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


@dataclass(frozen=True)
class Views:
    rows: ViewRows
    file: np.ndarray  # relative to the working directory
    digest: np.ndarray  # of each file's content
