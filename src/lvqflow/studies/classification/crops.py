"""The file of registered or resized images. They may not fit into memory, so they are written and read in parts."""

from dataclasses import dataclass

import numpy as np

from lvqflow.core.preprocessing import Cropping
from lvqflow.core.samples import Rows
from lvqflow.store import work_files

PIXELS = "pixels"


@dataclass(frozen=True)
class Crops:
    rows: Rows  # their digests are those of the crops' pixels
    cropping: Cropping
    eyes_given: bool
    sample: np.ndarray  # each one's row among the samples, which include the rejected
    eyes: np.ndarray  # (rows, 2, 2): where they are in its image, or NaN


def read_pixels(path: str, rows: np.ndarray | list[int]) -> np.ndarray:
    with work_files.opened(path, Crops) as file:
        return file.array(PIXELS, rows)
