"""The file of registered faces. Its pixels may not fit into memory, so they are written and read in parts."""

from dataclasses import dataclass

import numpy as np

from lvqflow.core.preprocessing import Registration
from lvqflow.core.samples import Rows
from lvqflow.store import work_files

PIXELS = "pixels"


@dataclass(frozen=True)
class Crops:
    rows: Rows
    digest: np.ndarray  # of each crop's pixels
    registration: Registration
    eyes_given: bool


def read_pixels(path: str, rows: np.ndarray | list[int]) -> np.ndarray:
    """The crops of these rows, in any order."""
    increasing, positions = np.unique(rows, return_inverse=True)
    with work_files.opened(path, Crops) as file:
        return file.array(PIXELS, increasing)[positions]
